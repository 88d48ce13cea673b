package columns

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
)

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
func (r row) first() string {
	if i := slices.IndexFunc(r.cells, func(cell string) bool { return cell != "" }); i >= 0 {
		return r.cells[i]
	}
	return ""
}

// fits reports whether r has width cells, and at most empty ones after them.
func (r row) fits(width int) bool {
	return len(r.cells) >= width && row{cells: r.cells[width:]}.filled() == 0
}

// A source is text to split into rows. encoding/csv will not do: it either
// refuses a stray quote, or lets an unclosed one swallow the rest of the file.
type source struct {
	rest      string
	line      int    // lines before rest
	separator string // empty for one value a line
	quotes    bool   // whether a value may be quoted
}

// rows yields the rows that are not blank. Each one's cells last until the next.
func (s source) rows() iter.Seq2[row, error] {
	return func(yield func(row, error) bool) {
		var cells []string
		for s.rest != "" {
			line, more := s.line+1, true
			for cells = cells[:0]; more; {
				cell, err := s.cell()
				if err == nil && len(cells) == maxColumns {
					err = fmt.Errorf("line %d: %w of %d columns", line, errTooWide, maxColumns)
				}
				if err != nil {
					yield(row{}, err)
					return
				}
				cells, more = append(cells, strings.TrimSpace(cell)), s.rest != "" && s.rest[0] != '\n'
				s.rest = s.rest[min(1, len(s.rest)):]
			}
			s.line++
			current := row{line, cells, s}
			isFence := len(cells) == 1 && strings.HasPrefix(cells[0], "```")
			if current.filled() > 0 && !isFence && !yield(current, nil) {
				return
			}
		}
	}
}

// cell takes one cell, and leaves the separator or line end after it.
func (s *source) cell() (string, error) {
	if start := strings.TrimLeft(s.rest, " "); s.quotes && strings.HasPrefix(start, `"`) {
		text, after, closed := cutQuoted(start)
		after = strings.TrimLeft(after, " ")
		breaks := strings.Count(text, "\n")
		if closed && s.cellEnd(after) == 0 {
			s.rest, s.line = after, s.line+breaks
			return strings.ReplaceAll(text, `""`, `"`), nil
		}
		if !closed || breaks > 0 {
			return "", fmt.Errorf("line %d opens a quote that is not closed where its value ends", s.line+1)
		}
		// Otherwise the quotes are part of the text, as in: "Hi" he said
	}
	end := s.cellEnd(s.rest)
	cell := s.rest[:end]
	s.rest = s.rest[end:]
	return cell, nil
}

func (s *source) cellEnd(text string) int {
	for i := range len(text) {
		if text[i] == '\n' || s.separator != "" && text[i] == s.separator[0] {
			return i
		}
	}
	return len(text)
}

// cutQuoted splits s, which starts with a quote, at the first one that is not doubled.
func cutQuoted(s string) (text, after string, closed bool) {
	for i := 1; i < len(s); i++ {
		if s[i] != '"' {
			continue
		}
		if !strings.HasPrefix(s[i+1:], `"`) {
			return s[1:i], s[i+1:], true
		}
		i++
	}
	return "", "", false
}

// sample returns the first rows, up to any error.
func (s source) sample() ([]row, error) {
	var rows []row
	for current, err := range s.rows() {
		if err != nil {
			return rows, err
		}
		if rows = append(rows, current.clone()); len(rows) == sampleRows {
			break
		}
	}
	return rows, nil
}
