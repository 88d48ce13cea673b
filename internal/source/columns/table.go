package columns

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/attune/attune/internal/lists"
)

// maxTableValues bounds the cells that ParseTable keeps. It does not count those
// of columns that nobody asked for.
const maxTableValues = 50_000_000

// A Use says what a column may hold.
type Use int

// The uses.
const (
	AsText     Use = iota
	AsNumber       // floats, or times with their units; other text is refused
	AsProperty     // ints, floats, bools or text; text among more numbers is refused
	AsChoice       // the same, but text unless each value prints as it is written
)

// A Request asks for a column by its name in the header.
type Request struct {
	Name     string
	Use      Use
	Optional bool
}

// A Table is the columns of a file that were asked for.
type Table struct {
	Columns []Cells // for each request
	Lines   []int32 // of each row
	Notes   []string
}

// Cells are a column's texts, with numbers rewritten from the file's locale to
// what [NewField] reads.
type Cells struct {
	Texts []string // nil for an optional column that the file lacks
	Unit  string   // "s" if they were times
}

// ParseTable reads the named columns from the text of a CSV or TSV file.
func ParseTable(path, text string, requests []Request) (*Table, error) {
	r := tableReader{reader: &reader{path: path}, requests: requests}
	columns, err := r.read(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return &Table{Columns: columns, Lines: r.lines, Notes: r.notes}, nil
}

type tableReader struct {
	*reader  // whose cells are by request
	requests []Request
	columns  []int // of each request in the file, or -1
}

func (r *tableReader) read(content string) (_ []Cells, err error) {
	r.columns, err = r.findHeader(content, r.requests)
	if err != nil {
		return nil, err
	}
	if err := r.readRows(); err != nil {
		return nil, err
	}
	return r.standardise()
}

// readRows keeps the cells of the rows that hold values.
func (r *tableReader) readRows() error {
	r.cells = make([][]string, len(r.requests))
	var remarks tally
	var last row
	present := len(lists.Without(r.columns, -1))
	room := min(strings.Count(r.body.rest, "\n")+1, maxTableValues/max(1, present))
	r.lines = make([]int32, 0, room)
	for i, column := range r.columns {
		if column >= 0 {
			r.cells[i] = make([]string, 0, room)
		}
	}
	labels := map[string]int{} // such as "sum", which may also name what ran
	for x, err := range r.body.rows() {
		switch {
		case err != nil:
			return err
		case slices.Equal(x.cells, r.header): // files joined end to end
			continue
		case x.filled() == 1 && !isNumber(x.first()), len(r.lines) == 0 && r.isUnits(x):
			remarks.add(int32(x.line), x.first())
			continue
		case !x.fits(r.width):
			return r.misfit(x)
		case (len(r.lines)+1)*present > maxTableValues:
			return fmt.Errorf("line %d: more than the limit of %d values", x.line, maxTableValues)
		}
		for i, column := range r.columns {
			if column >= 0 {
				r.cells[i] = append(r.cells[i], x.cells[column])
			}
		}
		r.lines = append(r.lines, int32(x.line))
		last.cells = append(last.cells[:0], x.cells...)
		if isTotalsLabel(x.first()) {
			labels[x.first()]++
		}
	}
	if remarks.count > 0 {
		r.notef("lines of mere text are skipped (%d in all), the first on line %d: %.40q", remarks.count, remarks.line, remarks.cell)
	}
	if len(r.lines) == 0 {
		return errors.New("there is a header, but no values")
	}
	if labels[last.first()] == 1 {
		r.dropTotals(last)
	}
	return nil
}

// isUnits reports whether a row has no number, and text where one must be.
func (r *tableReader) isUnits(x row) bool {
	for i, column := range r.columns {
		if r.requests[i].Use == AsNumber && column >= 0 && column < len(x.cells) && !isMissing(x.cells[column]) {
			_, seconds := cutTimeUnit(x.cells[column])
			return seconds == 0 && !slices.ContainsFunc(x.cells, isNumber)
		}
	}
	return false
}
