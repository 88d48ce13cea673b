package columns

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/attune/attune/internal/source/written"
	"github.com/attune/attune/problem"
)

// MaxTexts bounds the distinct texts of an attribute or a parameter. Numbers
// that are more varied are quantities, however they are written.
const MaxTexts = 1024

// A Field is a column's values. Its Values are sorted, and it has no range.
type Field struct {
	problem.Field
	// Gap is the first cell that stood for a missing value.
	Gap string

	bits      []uint64
	set       []bool
	spellings map[problem.Value]string // of the values that print otherwise
}

// At returns the value in a row. It is not set where it is missing, or if f is nil.
func (f *Field) At(row int) problem.Value {
	switch {
	case f == nil || !f.set[row]:
		return problem.Value{}
	case f.Kind == problem.Int:
		return problem.IntValue(int64(f.bits[row]))
	case f.Kind == problem.Float:
		return problem.FloatValue(math.Float64frombits(f.bits[row]))
	case f.Kind == problem.Bool:
		return problem.BoolValue(f.bits[row] != 0)
	}
	return problem.EnumValue(f.Values[f.bits[row]])
}

// Key returns a number that two rows share, if both are set, just when their values are equal.
func (f *Field) Key(row int) (key uint64, set bool) { return f.bits[row], f.set[row] }

// Spelling returns how a value was written, or "" if that is how it prints.
func (f *Field) Spelling(v problem.Value) string { return f.spellings[v] }

// NewField gives a column its kind, so that cells which are written differently
// stay distinct, and a choice prints as it is written. The note may be empty.
func NewField(name string, use Use, cells []string) (f *Field, note string) {
	f = &Field{Field: problem.Field{Name: name}, bits: make([]uint64, len(cells)), set: make([]bool, len(cells))}
	isEmpty := func(cell string) bool { return cell == "" }
	switch use {
	case AsText:
		f.fillTexts(cells, isEmpty)
		return f, ""
	case AsNumber:
		f.fill(problem.Float, cells)
		return f, ""
	}
	s := surveyOf(cells)
	switch {
	case s.words > 0, s.bools > 0 && s.numbers+s.nones > 0, use == AsChoice && s.gaps == len(cells):
		f.fillTexts(cells, isEmpty) // "none" is a fine name
		return f, ""
	case use == AsChoice && s.nones > 0 && s.nones < s.gaps:
		f.fillTexts(cells, isEmpty)
		return f, fmt.Sprintf(`in column %q, "None" is taken for a value, unlike the other gaps, so the column is read as text`, name)
	case use == AsProperty && s.gaps > 0:
		note = fmt.Sprintf("in column %q, %q is read as missing (%d cells in all)", name, s.gap, s.gaps)
	}
	f.Gap = strings.Clone(s.gap)
	if s.marked {
		f.fillTexts(cells, isMissing)
		return f, note
	}
	f.fill(s.kind(), cells)
	if len(s.texts) > MaxTexts {
		return f, note
	}
	distinct := f.keepSpellings(s.texts)
	switch {
	case use == AsChoice && len(f.spellings) > 0:
		f.fillTexts(cells, isMissing)
	case !distinct || written.AreNames(slices.Collect(maps.Keys(s.texts))):
		note = fmt.Sprintf("column %q is read as text, since its values would merge or change as numbers: see %q",
			name, slices.Min(slices.Collect(maps.Values(f.spellings))))
		f.fillTexts(cells, isMissing)
	}
	return f, note
}

// A survey sorts the standardised cells of a column.
type survey struct {
	gaps, nones, bools, numbers, fractions, words int
	gap                                           string         // the first
	marked                                        bool           // whether a number or a bool is marked as text
	texts                                         map[string]int // a row of each value, until there are more than MaxTexts
}

func surveyOf(cells []string) survey {
	s := survey{texts: map[string]int{}}
	for row, cell := range cells {
		if isMissing(cell) {
			if s.gaps == 0 {
				s.gap = cell
			}
			if isNone(cell) {
				s.nones++
			}
			s.gaps++
			continue
		}
		text := unmark(cell)
		s.marked = s.marked || text != cell
		if len(s.texts) <= MaxTexts {
			s.texts[text] = row
		}
		if _, ok := parseBool(text); ok {
			s.bools++
		} else if isStandard(text) {
			s.numbers++
			if _, err := strconv.ParseInt(text, 10, 64); err != nil {
				s.fractions++
			}
		} else {
			s.words++
		}
	}
	return s
}

func (s *survey) kind() problem.Kind {
	switch {
	case s.bools > 0:
		return problem.Bool
	case s.fractions > 0:
		return problem.Float
	}
	return problem.Int
}

// fill reads cells that are gaps or of the kind.
func (f *Field) fill(kind problem.Kind, cells []string) {
	f.Kind = kind
	for row, cell := range cells {
		f.set[row] = !isMissing(cell)
		switch {
		case !f.set[row]:
		case kind == problem.Bool:
			yes, _ := parseBool(cell)
			f.bits[row] = uint64(problem.BoolValue(yes).Int())
		case kind == problem.Int:
			n, _ := strconv.ParseInt(cell, 10, 64)
			f.bits[row] = uint64(n)
		default:
			x, _ := strconv.ParseFloat(cell, 64)
			f.bits[row] = math.Float64bits(cmp.Or(x, 0)) // makes -0 into 0
		}
	}
}

// keepSpellings notes the texts that their values do not print as, once they
// have been through a float64. It reports whether all have different values.
func (f *Field) keepSpellings(rows map[string]int) (distinct bool) {
	f.spellings = map[problem.Value]string{}
	values := map[problem.Value]bool{}
	for text, row := range rows {
		v := f.At(row)
		values[v] = true
		if written.Text(f.Value(f.Number(v))) != text {
			f.spellings[v] = max(strings.Clone(text), f.spellings[v])
		}
	}
	return len(values) == len(rows)
}

// fillTexts reads the cells as text, numbered in its own order.
func (f *Field) fillTexts(cells []string, isGap func(string) bool) {
	codes := map[string]uint64{}
	for row, cell := range cells {
		f.set[row] = !isGap(cell)
		if f.set[row] {
			codes[unmark(cell)] = 0
		}
	}
	f.Kind, f.Values, f.spellings = problem.Enum, slices.Sorted(maps.Keys(codes)), nil
	for code, text := range f.Values {
		f.Values[code], codes[text] = strings.Clone(text), uint64(code) // which lets go of the file
	}
	for row, cell := range cells {
		f.bits[row] = codes[unmark(cell)]
	}
}
