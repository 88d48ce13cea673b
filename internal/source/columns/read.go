// Package columns reads a user's real keys from a CSV or TSV file or a list,
// and keeps them in a folder for the measuring processes.
package columns

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/attune/attune/internal/source/textfile"
	"github.com/attune/attune/problem"
)

// Limits on one file.
const (
	MaxBytes   = 256 << 20
	maxValues  = 20_000_000
	maxColumns = 10_000
)

// Read returns the columns of a file, each in its original order. A column of
// whole numbers has Ints; one with any fraction or gap has Floats, with NaN for
// the gaps; any other has Strings.
//
// The notes, which the user should be shown, say what was skipped or assumed.
// A file that could be read in two ways is an error that names the line.
func Read(path string) (columns []problem.Column, notes []string, err error) {
	text, err := textfile.Read(path, MaxBytes)
	if err != nil {
		return nil, nil, err
	}
	return parse(path, text)
}

// A reader holds what is known of one file.
type reader struct {
	layout
	path  string
	notes []string
	cells [][]string // by column
	lines []int32    // of each row
}

func (r *reader) notef(format string, args ...any) {
	r.notes = append(r.notes, r.path+": "+fmt.Sprintf(format, args...))
}

func parse(path, text string) ([]problem.Column, []string, error) {
	r := &reader{path: path}
	columns, err := r.read(text)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", path, err)
	}
	return columns, r.notes, nil
}

func (r *reader) read(content string) ([]problem.Column, error) {
	if err := r.findLayout(content); err != nil {
		return nil, err
	}
	if err := r.readCells(); err != nil {
		return nil, err
	}
	if len(r.lines) == 0 {
		return nil, errors.New("there is a header, but no values")
	}
	var last row
	for _, cells := range r.cells {
		last.cells = append(last.cells, cells[len(cells)-1])
	}
	r.dropTotals(last)
	return r.convert()
}

// readCells reads the rows below the headings.
func (r *reader) readCells() error {
	room := min(strings.Count(r.body.rest, "\n")+1, maxValues/r.width)
	r.cells, r.lines = make([][]string, r.width), make([]int32, 0, room)
	for i := range r.cells {
		r.cells[i] = make([]string, 0, room)
	}
	var footer []row // lines of one text, which only the end of the file may hold
	for current, err := range r.body.rows() {
		switch {
		case err != nil:
			return err
		case r.width > 1 && len(current.cells) == 1 && !isNumber(current.cells[0]) && len(footer) < maxHeadings:
			footer = append(footer, current.clone())
			continue
		case len(footer) > 0:
			return r.misfit(footer[0])
		case !current.fits(r.width):
			return r.misfit(current)
		case (len(r.lines)+1)*r.width > maxValues:
			return fmt.Errorf("line %d: more than the limit of %d values", current.line, maxValues)
		}
		for i := range r.cells {
			r.cells[i] = append(r.cells[i], current.cells[i])
		}
		r.lines = append(r.lines, int32(current.line))
	}
	r.noteSkipped(footer, "below")
	return nil
}

func (r *reader) misfit(odd row) error {
	return fmt.Errorf("line %d has %d fields where the table has %d: mend it, and put quotes around any value that holds %q",
		odd.line, len(odd.cells), r.width, r.body.separator)
}

func (r *reader) noteSkipped(rows []row, where string) {
	for _, skipped := range rows {
		r.notef("line %d is skipped, as text %s the table: %.40q", skipped.line, where, skipped.first())
	}
}

func isTotalsLabel(cell string) bool {
	return slices.Contains([]string{"total", "grand total", "sum", "summe"}, strings.TrimRight(strings.ToLower(cell), ":s"))
}

// dropTotals removes the last row if it is the sum that a spreadsheet puts below its numbers.
func (r *reader) dropTotals(last row) {
	n := len(r.lines) - 1
	if n == 0 || !isTotalsLabel(last.first()) || !slices.ContainsFunc(last.cells, isNumber) {
		return
	}
	r.notef("line %d is skipped, as a row of totals", r.lines[n])
	r.lines = r.lines[:n]
	for i, cells := range r.cells {
		r.cells[i] = cells[:min(n, len(cells))]
	}
}

// names returns a distinct name for each column.
func (r *reader) names() []string {
	names, seen := make([]string, r.width), map[string]bool{}
	for i := range names {
		fallback := fmt.Sprint("column ", i+1)
		if r.width == 1 {
			fallback = strings.TrimSuffix(filepath.Base(r.path), filepath.Ext(r.path))
		}
		if r.header != nil {
			names[i] = strings.Clone(r.header[i])
		}
		names[i] = cmp.Or(names[i], fallback)
		for seen[names[i]] {
			names[i] = fmt.Sprintf("%s (%d)", names[i], i+1)
		}
		seen[names[i]] = true
	}
	return names
}
