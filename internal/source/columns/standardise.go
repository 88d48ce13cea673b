package columns

import (
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// timeUnits holds the seconds of each unit. Micro is written with the micro sign or with mu.
var timeUnits = map[string]float64{
	"ps": 1e-12, "ns": 1e-9, "us": 1e-6, "µs": 1e-6, "μs": 1e-6, "ms": 1e-3, "s": 1, "min": 60, "h": 3600,
	"nsec": 1e-9, "usec": 1e-6, "msec": 1e-3, "sec": 1, "secs": 1, "seconds": 1,
}

// cutTimeUnit splits a time such as "1,204.5 us" or "1m2.5s" into a number and
// the seconds of its unit. For any other cell those are 0.
func cutTimeUnit(cell string) (number string, seconds float64) {
	number = strings.TrimRightFunc(cell, unicode.IsLetter)
	unit := cell[len(number):]
	number, seconds = strings.TrimSpace(number), timeUnits[unit]
	if seconds == 0 {
		return cell, 0
	}
	if isNumber(number) {
		return number, seconds
	}
	if d, err := time.ParseDuration(cell); err == nil {
		return strconv.FormatInt(d.Nanoseconds(), 10), 1e-9
	}
	return cell, 0
}

// standardise rewrites the numbers of each column, and refuses text where it does not belong.
func (r *tableReader) standardise() ([]Cells, error) {
	all, scales := make([]census, len(r.requests)), make([][]float64, len(r.requests))
	for i, request := range r.requests {
		all[i].name = request.Name
		if request.Use == AsNumber {
			var err error
			scales[i], err = r.cutUnits(&all[i], r.cells[i])
			if err != nil {
				return nil, err
			}
		}
		if request.Use != AsText {
			all[i].count(r.lines, r.cells[i])
		}
	}
	columns, marks := make([]Cells, len(all)), neededMarks(all)
	for i, cells := range r.cells {
		columns[i].Texts = cells
		if scales[i] != nil {
			columns[i].Unit = "s"
		}
		var err error
		switch c, use := &all[i], r.requests[i].Use; {
		case c.text.count > 0:
			err = r.checkText(c, use, cells)
		case use == AsChoice:
			r.standardiseChoices(c, cells, all)
		case use != AsText:
			err = r.standardiseNumbers(c, cells, marks, scales[i])
		}
		if err != nil {
			return nil, err
		}
	}
	return columns, nil
}

// cutUnits leaves bare numbers in a column of times, and returns the seconds of
// each one's unit. It returns nil for a column without units.
func (r *tableReader) cutUnits(c *census, cells []string) (scales []float64, err error) {
	var timed, bare tally
	for row, cell := range cells {
		number, seconds := cutTimeUnit(cell)
		if seconds == 0 {
			if isNumber(cell) {
				bare.add(r.lines[row], cell)
			}
			continue
		}
		if scales == nil {
			scales = make([]float64, len(cells))
		}
		timed.add(r.lines[row], cell)
		cells[row], scales[row] = number, seconds
	}
	if timed.count > 0 && bare.count > 0 {
		return nil, fmt.Errorf("%s has a unit, but %.40q on line %d has none: give one to every time", c.at(timed), bare.cell, bare.line)
	}
	return scales, nil
}

// checkText refuses or notes the text in a column.
func (r *tableReader) checkText(c *census, use Use, cells []string) error {
	mostlyNumbers := c.numbers.count >= c.text.count
	switch {
	case use == AsNumber:
		return fmt.Errorf("%s is not a number: mend it, or leave it empty", c.at(c.text))
	case use == AsProperty && mostlyNumbers && !areFewNames(c, cells),
		use != AsProperty && c.isNumeric() && hasLooseDigits(c.text.cell):
		return c.strayText()
	}
	r.noteText(c)
	return nil
}

// areFewNames reports whether a column of numbers and text is a short list such as
// 3090, 4090 and A100. A slip of the pen does not recur, and a unit makes no name.
func areFewNames(c *census, cells []string) bool {
	const mostNames = 12
	counts := map[string]int{}
	for _, cell := range cells {
		counts[cell]++
		if len(counts) > mostNames {
			return false
		}
	}
	isQuantity := numberWithUnit().MatchString(c.text.cell) && strings.Count(c.text.cell, ".") < 2
	return counts[c.text.cell] > 1 && !isQuantity
}

// standardiseNumbers rewrites a column of numbers and gaps, times in seconds.
func (r *tableReader) standardiseNumbers(c *census, cells []string, marks map[mark]bool, scales []float64) error {
	decimal, err := r.decimalMark(c, marks)
	if err != nil {
		return err
	}
	for row, cell := range cells {
		if isMissing(cell) {
			continue
		}
		cells[row] = standard(cell, decimal)
		x, err := strconv.ParseFloat(cells[row], 64)
		if err != nil {
			return fmt.Errorf("%s is too large for a float64", c.at(tally{line: r.lines[row], cell: cell}))
		}
		if scales != nil {
			cells[row] = strconv.FormatFloat(x*scales[row], 'g', 15, 64) // without the product's rounding
		}
	}
	return nil
}

// standardiseChoices undoes only what the file's locale or pandas did to a column
// of numbers and gaps. Choices such as "16,16", "128,128" and "(5)" stay as they are.
func (r *tableReader) standardiseChoices(c *census, cells []string, all []census) {
	var needPoint, needComma int // columns
	for i := range all {
		needPoint += min(1, all[i].needPoint.count)
		needComma += min(1, all[i].needComma.count)
	}
	commaLocale := needPoint == 0 && (needComma > 1 || needComma == 1 && r.body.separator != ",")
	decimal := point
	if commaLocale {
		decimal = comma
	} else if c.needComma.count > 0 || c.depend.count == c.numbers.count {
		return
	}
	wholeWithGaps := c.missing.count > 0 // pandas then writes 6 as 6.0
	for row, cell := range cells {
		if isMissing(cell) {
			continue
		}
		if !strings.HasPrefix(cell, "(") && !strings.HasSuffix(cell, "-") {
			cells[row] = standard(cell, decimal)
		}
		wholeWithGaps = wholeWithGaps && strings.HasSuffix(cells[row], ".0")
	}
	if wholeWithGaps {
		for row, cell := range cells {
			cells[row] = strings.TrimSuffix(cell, ".0")
		}
	}
}

// standard returns a number as strconv reads it, and as it is if strconv does already.
func standard(cell string, decimal mark) string {
	if isStandard(cell) && (decimal == point || !strings.Contains(cell, ".")) {
		return cell
	}
	text, _ := plain(cell, decimal)
	return text
}

// isStandard reports whether strconv reads a cell as the decimal number that people would.
func isStandard(cell string) bool {
	if isPlain(cell, point) && len(cell) < 300 { // which is quick, and fits a float64
		return true
	}
	_, err := strconv.ParseFloat(cell, 64)
	return err == nil && !strings.ContainsAny(cell, "xX_aA") // a is in NaN
}
