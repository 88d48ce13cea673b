package columns

import (
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/attune/attune/internal/source/textfile"
	"github.com/attune/attune/problem"
)

// maxTableValues bounds the cells that ReadTable keeps. It does not count those
// of columns that nobody asked for.
const maxTableValues = 50_000_000

// A Use says what a column may hold.
type Use int

// The uses.
const (
	AsText     Use = iota
	AsNumber       // floats; text is refused
	AsProperty     // ints, floats, bools or text; text among more numbers is refused
	AsChoice       // the same, but a word among numbers, such as "auto", makes all of them text
)

// A Request asks for a column by its name in the header.
type Request struct {
	Name     string
	Use      Use
	Optional bool
}

// A Table is the columns of a file that were asked for.
type Table struct {
	// Fields has an entry for each request; nil for an optional one that the file lacks.
	Fields []*Field
	Lines  []int32 // of each row
	Notes  []string
}

// A Field is a column of a [Table]. Its Values are sorted, and it has no range.
type Field struct {
	problem.Field
	// Gap is the first cell that stood for a missing value.
	Gap string

	bits []uint64
	set  []bool
}

// At returns the value in a row, which is not set where it is missing. In a
// column of text only an empty cell is missing, since "none" is a fine name.
func (f *Field) At(row int) problem.Value {
	switch {
	case !f.set[row]:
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

// ReadTable reads the named columns of a CSV or TSV file. It keeps nine bytes
// of each cell, and goes through the text twice rather than keep more.
func ReadTable(path string, requests []Request) (*Table, error) {
	text, err := textfile.Read(path, maxBytes)
	if err != nil {
		return nil, err
	}
	return parseTable(path, text, requests)
}

func parseTable(path, text string, requests []Request) (*Table, error) {
	r := tableReader{reader: &reader{path: path}, requests: requests}
	fields, err := r.read(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return &Table{Fields: fields, Lines: r.lines, Notes: r.notes}, nil
}

type tableReader struct {
	*reader
	requests []Request
	columns  []int // of each request
}

func (r *tableReader) read(content string) (fields []*Field, err error) {
	if r.columns, err = r.findHeader(content, r.requests); err != nil {
		return nil, err
	}
	all, err := r.survey()
	if err != nil {
		return nil, err
	}
	fields, marks := make([]*Field, len(all)), neededMarks(all)
	fillers := make([]filler, len(all))
	for i, column := range r.columns {
		if column >= 0 {
			if fillers[i], err = r.filler(&all[i], r.requests[i].Use, marks); err != nil {
				return nil, err
			}
			fields[i] = fillers[i].Field
		}
	}
	for row, x := range r.kept() {
		for i, column := range r.columns {
			if column >= 0 && !fillers[i].fill(row, x.cells[column]) {
				return nil, fmt.Errorf("%s is too large for a float64", all[i].at(tally{line: x.line, cell: x.cells[column]}))
			}
		}
	}
	for i := range fillers {
		fillers[i].sortValues()
		if r.requests[i].Use == AsChoice && all[i].missing.count > 0 {
			fillers[i].restoreInts()
		}
	}
	return fields, nil
}

// survey decides which rows hold values, and takes a census of each column.
func (r *tableReader) survey() ([]census, error) {
	all := make([]census, len(r.requests))
	for i := range all {
		all[i].name = r.requests[i].Name
	}
	var remarks tally
	present := len(slices.DeleteFunc(slices.Clone(r.columns), func(column int) bool { return column < 0 }))
	for x, err := range r.body.rows() {
		switch {
		case err != nil:
			return nil, err
		case slices.Equal(x.cells, r.header): // files joined end to end
			continue
		case x.filled() == 1 && !isNumber(x.first()), len(r.lines) == 0 && r.isUnits(x):
			remarks.add(x.line, x.first())
			continue
		case !x.fits(r.width):
			return nil, r.misfit(x)
		case r.isSum(x):
			r.notef("line %d is skipped, as a row of totals", x.line)
			continue
		case (len(r.lines)+1)*present > maxTableValues:
			return nil, fmt.Errorf("line %d: more than the limit of %d values", x.line, maxTableValues)
		}
		for i, column := range r.columns {
			if column >= 0 && r.requests[i].Use != AsText {
				all[i].add(x.line, x.cells[column])
			}
		}
		r.lines = append(r.lines, int32(x.line))
	}
	if remarks.count > 0 {
		r.notef("lines of mere text are skipped (%d in all), the first on line %d: %.40q", remarks.count, remarks.line, remarks.cell)
	}
	if len(r.lines) == 0 {
		return nil, errors.New("there is a header, but no values")
	}
	return all, nil
}

// isUnits reports whether a row has no number, and text where one must be.
func (r *tableReader) isUnits(x row) bool {
	for i, column := range r.columns {
		if r.requests[i].Use == AsNumber && column >= 0 && column < len(x.cells) && !isMissing(x.cells[column]) {
			return !slices.ContainsFunc(x.cells, isNumber)
		}
	}
	return false
}

// isSum tells totals from a run of something that is called "sum": the label
// has not come before in its column, and no row of values follows.
func (r *tableReader) isSum(x row) bool {
	if len(r.lines) == 0 || !x.isTotals() {
		return false
	}
	for later := range x.after.rows() {
		if later.filled() > 1 {
			return false
		}
	}
	column := slices.Index(x.cells, x.first())
	for _, earlier := range r.kept() {
		if earlier.cells[column] == x.cells[column] {
			return false
		}
	}
	return true
}

// kept yields the rows that the survey has kept so far, with their numbers.
func (r *tableReader) kept() iter.Seq2[int, row] {
	return func(yield func(int, row) bool) {
		n := 0
		for x := range r.body.rows() {
			if n == len(r.lines) {
				return
			}
			if x.line == int(r.lines[n]) {
				if !yield(n, x) {
					return
				}
				n++
			}
		}
	}
}
