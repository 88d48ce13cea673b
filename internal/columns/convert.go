package columns

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/attune/attune/problem"
)

// A tally counts the cells of one sort, and remembers the row of the first.
type tally struct{ count, first int }

func (t *tally) add(row int) {
	if t.count++; t.count == 1 {
		t.first = row
	}
}

// A census sorts the cells of a column.
type census struct {
	name  string
	cells []string

	missing, text, numbers tally
	// Among the numbers: those that need a decimal point, those that need a
	// decimal comma, and those such as 1,234 whose value depends on it.
	needPoint, needComma, depend tally
}

func takeCensus(name string, cells []string) census {
	c := census{name: name, cells: cells}
	for i, cell := range cells {
		if isMissing(cell) {
			c.missing.add(i)
			continue
		}
		byPoint, okPoint := plain(cell, point)
		byComma, okComma := plain(cell, comma)
		switch {
		case !okPoint && !okComma:
			c.text.add(i)
			continue
		case !okComma:
			c.needPoint.add(i)
		case !okPoint:
			c.needComma.add(i)
		case byPoint != byComma:
			c.depend.add(i)
		}
		c.numbers.add(i)
	}
	return c
}

// isNumeric reports whether the column is one of numbers, a few strays aside.
func (c *census) isNumeric() bool {
	return c.numbers.count > c.text.count && c.text.count <= max(1, c.numbers.count/10)
}

// at names the first cell of a tally.
func (r *reader) at(c *census, t tally) string {
	return fmt.Sprintf("line %d, column %q: %.40q", r.lines[t.first], c.name, c.cells[t.first])
}

// convert gives each column its type.
func (r *reader) convert() ([]problem.Column, error) {
	var all []census
	marks := map[mark]bool{} // those that some column needs
	for i, name := range r.names() {
		c := takeCensus(name, r.cells[i])
		if all = append(all, c); c.isNumeric() {
			marks[point] = marks[point] || c.needPoint.count > 0
			marks[comma] = marks[comma] || c.needComma.count > 0
		}
	}
	var columns []problem.Column
	for i := range all {
		c := &all[i]
		switch {
		case c.missing.count == len(c.cells):
			r.notef("column %q is skipped: it has no values", c.name)
		case !c.isNumeric():
			columns = append(columns, r.text(c))
		case c.text.count > 0:
			return nil, fmt.Errorf("%s is not a number, unlike the rest of its column: mend it, or leave it empty", r.at(c, c.text))
		default:
			decimal, err := r.decimalMark(c, marks)
			if err != nil {
				return nil, err
			}
			column, err := r.numbers(c, decimal)
			if err != nil {
				return nil, err
			}
			columns = append(columns, column)
		}
	}
	if len(columns) == 0 {
		return nil, errors.New("every value is missing")
	}
	return columns, nil
}

// dressed matches a number with a unit or a currency, or numbers between spaces.
var dressed = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[-+]?\p{Sc}? ?[-+]?\d[\d.,]*( ?[\pL\p{Sc}%°/]{1,8}|( +[-+]?\d[\d.,]*)+)?$`)
})

func (r *reader) text(c *census) problem.Column {
	switch {
	case c.numbers.count >= c.text.count:
		r.notef("%s is not a number, so the column is read as text", r.at(c, c.text))
	case dressed().MatchString(c.cells[c.text.first]):
		r.notef("%s holds more than a number, so the column is read as text", r.at(c, c.text))
	}
	return problem.Column{Name: c.name, Strings: c.cells}
}

// decimalMark finds a column's mark from its own numbers, or else from the
// marks that the other columns need.
func (r *reader) decimalMark(c *census, marks map[mark]bool) (mark, error) {
	switch {
	case c.needPoint.count > 0 && c.needComma.count > 0:
		return 0, fmt.Errorf("%s has a decimal comma, but line %d has a decimal point: write them alike",
			r.at(c, c.needComma), r.lines[c.needPoint.first])
	case c.needComma.count > 0:
		return comma, nil
	case c.needPoint.count > 0 || c.depend.count == 0:
		return point, nil
	}
	hasComma := slices.ContainsFunc(c.cells, func(cell string) bool { return strings.ContainsAny(cell, ",，") })
	switch place := r.at(c, c.depend); {
	case marks[comma] && !marks[point]:
		r.notef("%s is read with a decimal comma, like the other columns", place)
		return comma, nil
	case marks[point] && !marks[comma]:
		if hasComma {
			r.notef("%s is read with a decimal point, like the other columns", place)
		}
		return point, nil
	case !hasComma && !marks[comma] && r.body.separator != ";":
		r.notef("%s is read as a fraction, not as thousands", place)
		return point, nil
	default:
		return 0, fmt.Errorf("%s may be a fraction or thousands: write numbers without separators of thousands, "+
			"or give one of the fractions a fourth digit", place)
	}
}

// exactInFloat is the size up to which a float64 holds every whole number.
const exactInFloat = 1 << 53

func (r *reader) numbers(c *census, decimal mark) (problem.Column, error) {
	ints, large := make([]int64, 0, c.numbers.count), false
	for _, cell := range c.cells {
		if isMissing(cell) {
			continue
		}
		text, _ := plain(cell, decimal)
		n, err := strconv.ParseInt(text, 10, 64)
		if err != nil {
			return r.floats(c, decimal)
		}
		ints, large = append(ints, n), large || n > exactInFloat || n < -exactInFloat
	}
	if c.missing.count > 0 {
		if !large {
			return r.floats(c, decimal)
		}
		r.notef("%s and all other gaps (%d in all) are left out, to keep large integers exact", r.at(c, c.missing), c.missing.count)
	}
	return problem.Column{Name: c.name, Ints: ints}, nil
}

func (r *reader) floats(c *census, decimal mark) (problem.Column, error) {
	floats := make([]float64, len(c.cells))
	var rounded, spoilt tally
	for i, cell := range c.cells {
		if isMissing(cell) {
			if floats[i] = math.NaN(); strings.HasPrefix(cell, "#") {
				spoilt.add(i)
			}
			continue
		}
		text, _ := plain(cell, decimal)
		x, err := strconv.ParseFloat(text, 64)
		if err != nil {
			return problem.Column{}, fmt.Errorf("%s is too large for a float64", r.at(c, tally{first: i}))
		}
		if floats[i] = x; math.Abs(x) > exactInFloat && isDigits(strings.TrimPrefix(text, "-")) {
			rounded.add(i)
		}
	}
	if rounded.count > 0 {
		r.notef("%s may be rounded: not all of the column fits an int64", r.at(c, rounded))
	}
	if spoilt.count > 0 {
		r.notef("%s is a spreadsheet's error, and is read as NaN", r.at(c, spoilt))
	}
	return problem.Column{Name: c.name, Floats: floats}, nil
}
