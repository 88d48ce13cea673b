package columns

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/attune/attune/problem"
)

// A tally counts the cells of one sort, and remembers the first.
type tally struct {
	count int
	line  int32
	cell  string
}

func (t *tally) add(line int32, cell string) {
	t.count++
	if t.count == 1 {
		t.line, t.cell = line, cell
	}
}

// A census sorts the cells of a column.
type census struct {
	name string

	missing, text, numbers tally
	// Among the numbers: those that need a decimal point, those that need a
	// decimal comma, and those such as 1,234 whose value depends on it.
	needPoint, needComma, depend tally
	hasComma                     bool
}

func (c *census) count(lines []int32, cells []string) {
	for row, cell := range cells {
		c.add(lines[row], cell)
	}
}

func (c *census) add(line int32, cell string) {
	if isMissing(cell) {
		c.missing.add(line, cell)
		return
	}
	byPoint, okPoint := plain(cell, point)
	byComma, okComma := plain(cell, comma)
	switch {
	case !okPoint && !okComma:
		c.text.add(line, cell)
		return
	case !okComma:
		c.needPoint.add(line, cell)
	case !okPoint:
		c.needComma.add(line, cell)
	case byPoint != byComma:
		c.depend.add(line, cell)
		c.hasComma = c.hasComma || strings.ContainsAny(cell, ",，")
	}
	c.numbers.add(line, cell)
}

// isNumeric reports whether the column is one of numbers, a few strays aside.
func (c *census) isNumeric() bool {
	return c.numbers.count > c.text.count && c.text.count <= max(1, c.numbers.count/10)
}

// at names the first cell of a tally.
func (c *census) at(t tally) string {
	return fmt.Sprintf("line %d, column %q: %.40q", t.line, c.name, t.cell)
}

func (c *census) strayText() error {
	return fmt.Errorf("%s is not a number, unlike the rest of its column: mend it, or leave it empty", c.at(c.text))
}

// neededMarks returns the decimal marks that some column of numbers needs.
func neededMarks(all []census) map[mark]bool {
	marks := map[mark]bool{}
	for i := range all {
		if c := &all[i]; c.isNumeric() {
			marks[point] = marks[point] || c.needPoint.count > 0
			marks[comma] = marks[comma] || c.needComma.count > 0
		}
	}
	return marks
}

// convert gives each column its type.
func (r *reader) convert() ([]problem.Column, error) {
	all := make([]census, r.width)
	for i, name := range r.names() {
		all[i].name = name
		all[i].count(r.lines, r.cells[i])
	}
	marks := neededMarks(all)
	var columns []problem.Column
	for i, cells := range r.cells {
		c := &all[i]
		switch {
		case c.missing.count == len(cells):
			r.notef("column %q is skipped: it has no values", c.name)
		case !c.isNumeric():
			r.noteText(c)
			columns = append(columns, problem.Column{Name: c.name, Strings: cells})
		case c.text.count > 0:
			return nil, c.strayText()
		default:
			decimal, err := r.decimalMark(c, marks)
			if err != nil {
				return nil, err
			}
			column, err := r.numbers(c, cells, decimal)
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

// numberWithUnit matches a number with a unit or a currency, or numbers between spaces.
var numberWithUnit = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[-+]?\p{Sc}? ?[-+]?\d[\d.,]*( ?[\pL\p{Sc}%°/]{1,8}|( +[-+]?\d[\d.,]*)+)?$`)
})

// noteText says why a column that may be meant as numbers is read as text.
func (r *reader) noteText(c *census) {
	switch {
	case c.numbers.count >= c.text.count:
		r.notef("%s is not a number, so the column is read as text", c.at(c.text))
	case numberWithUnit().MatchString(c.text.cell):
		r.notef("%s holds more than a number, so the column is read as text", c.at(c.text))
	}
}

// decimalMark finds a column's mark from its own numbers, or else from the
// marks that the other columns need.
func (r *reader) decimalMark(c *census, marks map[mark]bool) (mark, error) {
	switch {
	case c.needPoint.count > 0 && c.needComma.count > 0:
		return 0, fmt.Errorf("%s has a decimal comma, but line %d has a decimal point: write them alike",
			c.at(c.needComma), c.needPoint.line)
	case c.needComma.count > 0:
		return comma, nil
	case c.needPoint.count > 0 || c.depend.count == 0:
		return point, nil
	}
	switch place := c.at(c.depend); {
	case marks[comma] && !marks[point]:
		r.notef("%s is read with a decimal comma, like the other columns", place)
		return comma, nil
	case marks[point] && !marks[comma]:
		if c.hasComma {
			r.notef("%s is read with a comma for thousands, since the other columns have decimal points", place)
		}
		return point, nil
	case !c.hasComma && !marks[comma] && r.body.separator != ";":
		r.notef("%s is read as a fraction, not as thousands", place)
		return point, nil
	default:
		return 0, fmt.Errorf("%s may be a fraction or thousands: write numbers without separators of thousands, "+
			"or give one of the fractions a fourth digit", place)
	}
}

// exactInFloat is the size up to which a float64 holds every whole number.
const exactInFloat = 1 << 53

func (r *reader) numbers(c *census, cells []string, decimal mark) (problem.Column, error) {
	ints, large := make([]int64, 0, c.numbers.count), false
	for _, cell := range cells {
		if isMissing(cell) {
			continue
		}
		text, _ := plain(cell, decimal)
		n, err := strconv.ParseInt(text, 10, 64)
		if err != nil {
			return r.floats(c, cells, decimal)
		}
		ints, large = append(ints, n), large || n > exactInFloat || n < -exactInFloat
	}
	if c.missing.count > 0 {
		if !large {
			return r.floats(c, cells, decimal)
		}
		r.notef("%s and all other gaps (%d in all) are left out, to keep large integers exact", c.at(c.missing), c.missing.count)
	}
	return problem.Column{Name: c.name, Ints: ints}, nil
}

func (r *reader) floats(c *census, cells []string, decimal mark) (problem.Column, error) {
	floats := make([]float64, len(cells))
	var rounded, cellErrors tally
	for i, cell := range cells {
		if isMissing(cell) {
			floats[i] = math.NaN()
			if strings.HasPrefix(cell, "#") {
				cellErrors.add(r.lines[i], cell)
			}
			continue
		}
		text, _ := plain(cell, decimal)
		x, err := strconv.ParseFloat(text, 64)
		if err != nil {
			return problem.Column{}, fmt.Errorf("%s is too large for a float64", c.at(tally{line: r.lines[i], cell: cell}))
		}
		floats[i] = x
		if math.Abs(x) > exactInFloat && isDigits(strings.TrimPrefix(text, "-")) {
			rounded.add(r.lines[i], cell)
		}
	}
	if rounded.count > 0 {
		r.notef("%s may be rounded: not all of the column fits an int64", c.at(rounded))
	}
	if cellErrors.count > 0 {
		r.notef("%s is a spreadsheet's error, and is read as NaN", c.at(cellErrors))
	}
	return problem.Column{Name: c.name, Floats: floats}, nil
}
