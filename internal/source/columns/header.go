package columns

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// folded is a name without what people vary: case, accents composed or not,
// and spaces for underscores.
func folded(name string) string {
	return strings.Join(strings.Fields(strings.ReplaceAll(strings.ToLower(norm.NFKC.String(name)), "_", " ")), " ")
}

// matches returns the columns of a header that have a name: exactly, or else folded.
func matches(header []string, name string) (columns []int) {
	for _, form := range []func(string) string{strings.Clone, folded} {
		want := form(name)
		for i, cell := range header {
			if form(unmark(cell)) == want {
				columns = append(columns, i)
			}
		}
		if len(columns) > 0 {
			break
		}
	}
	return columns
}

// findHeader takes for the header the row, and the separator, that show most of
// the names which a table must have. It returns the column of each request, or -1.
func (r *reader) findHeader(content string, requests []Request) ([]int, error) {
	whole, separators := wholeFile(content)
	var header row
	var above []row
	var failure error
	most := -1
	for _, whole.separator = range separators {
		var seen []row
		for x, err := range whole.rows() {
			if errors.Is(err, errTooWide) {
				return nil, err
			}
			if err != nil || len(seen) > maxHeadings {
				failure = err
				break
			}
			x = x.clone()
			if found := countNamed(x.cells, requests); found > most || found == most && x.filled() > header.filled() {
				header, above, most = x, seen, found
			}
			seen = append(seen, x)
		}
	}
	switch {
	case most <= 0 && failure != nil:
		return nil, failure
	case most < 0:
		return nil, errors.New("the file holds no values")
	}
	r.noteSkipped(above, "above")
	r.body, r.header, r.width = header.after, header.cells, len(header.cells)
	for r.header[r.width-1] == "" {
		r.width--
	}
	return r.locate(header.line, requests)
}

func countNamed(cells []string, requests []Request) (n int) {
	names := map[string]bool{}
	for _, cell := range cells {
		names[folded(unmark(cell))] = true
	}
	for _, request := range requests {
		if !request.Optional && names[folded(request.Name)] {
			n++
		}
	}
	return n
}

func (r *reader) locate(line int, requests []Request) (columns []int, err error) {
	const shown = 40
	header := r.header[:r.width]
	for _, request := range requests {
		switch found := matches(header, request.Name); {
		case len(found) > 1:
			return nil, fmt.Errorf("line %d: columns %d and %d are both called %q: rename one", line, found[0]+1, found[1]+1, request.Name)
		case len(found) == 1 && slices.Contains(columns, found[0]):
			return nil, fmt.Errorf("column %q is asked for twice", request.Name)
		case len(found) == 1:
			columns = append(columns, found[0])
		case request.Optional:
			columns = append(columns, -1)
		default:
			return nil, fmt.Errorf("there is no column %q: line %d, taken for the header, has %.60q (columns are separated by commas, semicolons, tabs or bars)",
				request.Name, line, header[:min(len(header), shown)])
		}
	}
	return columns, nil
}
