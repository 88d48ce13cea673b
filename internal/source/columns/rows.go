package columns

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// noSeparator is a character that no text holds.
const noSeparator = "\uffff"

var errTooWide = errors.New("more than the limit")

// A row is one record, its cells unquoted and trimmed.
type row struct {
	line  int
	cells []string
	after source // what follows it
}

func (r row) clone() row {
	r.cells = slices.Clone(r.cells)
	return r
}

// filled counts the cells that are not empty.
func (r row) filled() (n int) {
	for _, cell := range r.cells {
		if cell != "" {
			n++
		}
	}
	return n
}

// first returns the first cell that is not empty.
func (r row) first() string { return cmp.Or(r.cells...) }

// fits reports whether r has width cells, and at most empty ones after them.
func (r row) fits(width int) bool {
	return len(r.cells) >= width && cmp.Or(r.cells[width:]...) == ""
}

// A source is text to split into rows.
type source struct {
	rest      string
	line      int    // lines before rest
	separator string // empty for one value a line
	quotes    bool   // whether a value may be quoted
}

// rows yields the rows that are not blank. Each one's cells last until the next.
func (s source) rows() iter.Seq2[row, error] {
	return func(yield func(row, error) bool) {
		records := s.csvReader(s.rest)
		records.LazyQuotes = true // as in: 5" disk
		for strings.TrimLeft(s.rest, "\n") != "" {
			current, err := s.next(records)
			if err != nil {
				yield(row{}, err)
				return
			}
			isFence := len(current.cells) == 1 && strings.HasPrefix(current.cells[0], "```")
			if current.filled() > 0 && !isFence && !yield(current, nil) {
				return
			}
		}
	}
}

func (s *source) csvReader(text string) *csv.Reader {
	// With a line end at the end, a quote that stays open always holds one.
	r := csv.NewReader(io.MultiReader(strings.NewReader(text), strings.NewReader("\n")))
	r.Comma, _ = utf8.DecodeRuneInString(cmp.Or(s.separator, noSeparator))
	r.FieldsPerRecord, r.ReuseRecord, r.TrimLeadingSpace = -1, true, !unicode.IsSpace(r.Comma)
	return r
}

// next takes the next row from the source, where the records must stand too.
func (s *source) next(records *csv.Reader) (row, error) {
	text := strings.TrimLeft(s.rest, "\n")
	line := s.line + len(s.rest) - len(text) + 1
	first, _, _ := strings.Cut(text, "\n")
	if s.separator != "" && len(first) > maxColumns && strings.Count(first, s.separator) >= maxColumns {
		return row{}, fmt.Errorf("line %d: %w of %d columns", line, errTooWide, maxColumns)
	}
	if !s.quotes {
		s.rest, s.line = strings.TrimPrefix(text[len(first):], "\n"), line
		return row{line, []string{strings.TrimSpace(first)}, *s}, nil
	}
	start := records.InputOffset()
	cells, err := records.Read()
	taken := s.rest[:min(len(s.rest), int(records.InputOffset()-start))]
	if slices.ContainsFunc(cells, func(cell string) bool { return strings.Contains(cell, "\n") }) {
		// A stray quote must not swallow rows, so a value of several lines keeps to the standard.
		_, err = s.csvReader(taken).Read()
	}
	if err != nil {
		return row{}, fmt.Errorf(`line %d opens a quote that is not closed where its value ends; inside quotes, write a quote as ""`, line)
	}
	for i, cell := range cells {
		cells[i] = strings.TrimSpace(cell)
		if at := strings.Index(taken, cells[i]); at >= 0 {
			cells[i] = taken[at : at+len(cells[i])] // so that the file is not kept twice
		}
	}
	s.rest, s.line = s.rest[len(taken):], s.line+strings.Count(taken, "\n")
	return row{line, cells, *s}, nil
}

// sample returns the first rows, up to any error.
func (s source) sample() ([]row, error) {
	var rows []row
	for current, err := range s.rows() {
		if err != nil {
			return rows, err
		}
		rows = append(rows, current.clone())
		if len(rows) == sampleRows {
			break
		}
	}
	return rows, nil
}
