package columns

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/attune/attune/problem"
)

// A filler converts the cells of one column.
type filler struct {
	*Field
	decimal mark
	codes   map[string]uint64 // of text, in the order of first sight
}

// filler settles a column's kind. One of ints may still turn out to hold floats.
func (r *tableReader) filler(c *census, use Use, marks map[mark]bool) (f filler, err error) {
	f.Field = &Field{
		Field: problem.Field{Name: c.name, Kind: problem.Int}, Gap: strings.Clone(c.missing.cell),
		bits: make([]uint64, len(r.lines)), set: make([]bool, len(r.lines)),
	}
	mostlyNumbers := c.text.count > 0 && c.numbers.count >= c.text.count
	switch {
	case use == AsText:
	case use == AsNumber && c.text.count > 0:
		return f, fmt.Errorf("%s is not a number: mend it, or leave it empty", c.at(c.text))
	case mostlyNumbers && (use == AsProperty || c.isNumeric() && hasLooseDigits(c.text.cell)):
		return f, c.strayText()
	case c.text.count > 0 && c.numbers.count == 0 && r.allBools(c.name):
		f.Kind = problem.Bool
		return f, nil
	case c.text.count > 0:
		r.noteText(c)
	case use == AsChoice && c.numbers.count == 0:
	case use == AsChoice && c.none.count > 0 && c.none.count < c.missing.count:
		r.notef("%s is taken for a value, unlike the column's other gaps, so the column is read as text", c.at(c.none))
	case use == AsChoice && c.oneDecimal.count > 0 && c.zeroAtEnd.count > 0:
		r.notef("%s may be a version, like %q, so the column is read as text", c.at(c.zeroAtEnd), c.oneDecimal.cell)
	default:
		if use == AsNumber {
			f.Kind = problem.Float
		}
		if use == AsChoice && c.zeroAtEnd.count > 0 {
			r.notef("%s is read as a number, and printed without its last zero; if the column holds versions, put an apostrophe before each", c.at(c.zeroAtEnd))
		}
		if use == AsProperty && c.missing.count > 0 {
			r.notef("%s is read as missing (%d cells in all)", c.at(c.missing), c.missing.count)
		}
		f.decimal, err = r.decimalMark(c, marks)
		return f, err
	}
	f.Kind, f.Gap, f.codes = problem.Enum, "", map[string]uint64{}
	return f, nil
}

func (r *tableReader) allBools(name string) bool {
	column := r.columns[slices.IndexFunc(r.requests, func(q Request) bool { return q.Name == name })]
	for _, x := range r.kept() {
		if _, ok := parseBool(x.cells[column]); !ok && (!isMissing(x.cells[column]) || isNone(x.cells[column])) {
			return false
		}
	}
	return true
}

// fill sets a row, and reports whether its number is within range.
func (f *filler) fill(row int, cell string) bool {
	if f.set[row] = cell != "" && (f.Kind == problem.Enum || !isMissing(cell)); !f.set[row] {
		return true
	}
	switch f.Kind {
	case problem.Bool:
		if yes, _ := parseBool(cell); yes {
			f.bits[row] = 1
		}
		return true
	case problem.Enum:
		text := unmark(cell)
		code, ok := f.codes[text]
		if !ok {
			code = uint64(len(f.codes))
			f.codes[strings.Clone(text)] = code
		}
		f.bits[row] = code
		return true
	}
	text, _ := plain(cell, f.decimal)
	if f.Kind == problem.Int {
		if n, err := strconv.ParseInt(text, 10, 64); err == nil {
			f.bits[row] = uint64(n)
			return true
		}
		f.Kind = problem.Float
		for i, n := range f.bits[:row] {
			f.bits[i] = math.Float64bits(float64(int64(n)))
		}
	}
	x, err := strconv.ParseFloat(text, 64)
	f.bits[row] = math.Float64bits(x + 0) // makes -0 into 0
	return err == nil
}

// restoreInts undoes what pandas does to a column of ints with gaps: it writes 6 as 6.0.
func (f *filler) restoreInts() {
	if f.Kind != problem.Float || slices.ContainsFunc(f.bits, func(bits uint64) bool {
		x := math.Float64frombits(bits)
		return x != math.Trunc(x) || math.Abs(x) > exactInFloat
	}) {
		return
	}
	f.Kind = problem.Int
	for row, bits := range f.bits {
		f.bits[row] = uint64(int64(math.Float64frombits(bits)))
	}
}

// sortValues numbers a column's texts in their own order, not in that of the rows.
func (f *filler) sortValues() {
	if len(f.codes) == 0 {
		return
	}
	f.Values = slices.Sorted(maps.Keys(f.codes))
	place := make([]uint64, len(f.Values))
	for i, text := range f.Values {
		place[f.codes[text]] = uint64(i)
	}
	for row, code := range f.bits {
		f.bits[row] = place[code]
	}
}
