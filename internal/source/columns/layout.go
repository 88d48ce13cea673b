package columns

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	sampleRows  = 1000 // rows from which the layout is told
	maxHeadings = 30   // rows of text above or below a table
)

// A layout says where a file's table is, and how it is split.
type layout struct {
	body   source // the rows of values
	width  int
	header []string // nil if there is none
}

// A shape is what the first rows look like under one separator.
type shape struct {
	source source
	rows   []row
	width  int
	start  int  // the first row of that width
	even   bool // whether all rows have it
}

// namedAsTable reports whether the file's name promises separators, quotes and a header.
func (r *reader) namedAsTable() bool {
	return slices.Contains([]string{".csv", ".tsv"}, strings.ToLower(filepath.Ext(r.path)))
}

func (r *reader) findLayout(content string) error {
	s, err := r.findShape(content)
	if err != nil {
		return err
	}
	if len(s.rows) == 0 {
		return errors.New("the file holds no values")
	}
	r.width = s.width
	rows := s.rows[s.start:]
	if i := slices.IndexFunc(rows, func(x row) bool { return len(x.cells) < s.width }); i >= 0 {
		rows = rows[:i] // a footer, or a fault that readCells will name
	}
	headings := s.start + r.countHeadings(rows)
	skipped := slices.Clone(s.rows[:headings])
	if headings > s.start {
		h := headings - 1
		for h > s.start && s.rows[h-1].after.line+1 == s.rows[h].line { // a blank line ends the titles
			h--
		}
		h += pickHeader(s.rows[h:headings])
		r.header, skipped = s.rows[h].cells, slices.Delete(skipped, h, h+1)
	}
	for i, above := range s.rows[:s.start] {
		// Values, or the only header, must not pass for a title.
		if isNumber(above.cells[0]) || r.header == nil && i == s.start-1 && above.filled() > 1 {
			return fmt.Errorf("line %d has %d fields, but line %d has %d: mend it, and put quotes around any value that holds %q",
				above.line, len(above.cells), rows[0].line, s.width, s.source.separator)
		}
	}
	r.noteSkipped(skipped, "above")
	r.body = s.source
	if headings > 0 {
		r.body = s.rows[headings-1].after
	}
	if r.header == nil && s.width > 1 {
		r.notef("no header is found: the values start on line %d", rows[0].line)
	}
	return nil
}

// wholeFile returns a file's rows and its possible separators, first those
// that values seldom hold.
func wholeFile(content string) (whole source, separators []string) {
	whole, separators = source{rest: content, quotes: true}, []string{"\t", ";", "|", ","}
	first, rest, _ := strings.Cut(content, "\n")
	if named, ok := strings.CutPrefix(strings.Trim(first, `" `), "sep="); ok && len(named) == 1 { // a hint for Excel
		whole.rest, whole.line, separators = rest, 1, []string{named}
	}
	return whole, separators
}

// findShape picks the separator.
func (r *reader) findShape(content string) (shape, error) {
	whole, separators := wholeFile(content)
	list, errList := r.asList(whole)
	var best shape
	for _, whole.separator = range separators {
		table, err := asTable(whole)
		if err != nil {
			return shape{}, err
		}
		// A later separator wins only by explaining rows that the earlier cannot.
		if table.width == 0 || best.width > 0 && (best.even || !table.even) {
			continue
		}
		separates := true
		if whole.separator == "," && errList == nil {
			separates, err = r.commasSeparate(list.rows, table)
			if err != nil {
				return shape{}, err
			}
		}
		if separates {
			best = table
		}
	}
	if best.width > 0 {
		return best, nil
	}
	if errList != nil {
		return shape{}, errList
	}
	return list, r.checkList(list.rows, separators)
}

// asList takes each line for one value. Quotes are text there, unless the
// file is named as a table or has them around every line.
func (r *reader) asList(s source) (shape, error) {
	s.quotes = false
	rows, err := s.sample()
	if r.namedAsTable() || !slices.ContainsFunc(rows, func(x row) bool { return x.cells[0][0] != '"' }) {
		s.quotes = true
		rows, err = s.sample()
	}
	return shape{source: s, rows: rows, width: 1}, err
}

// checkList refuses to take for a list what is rather a table with uneven rows.
func (r *reader) checkList(rows []row, separators []string) error {
	for _, separator := range separators {
		split := 0
		for _, x := range rows {
			if !isNumber(x.cells[0]) && slices.ContainsFunc(strings.Split(x.cells[0], separator), isNumber) {
				split++
			}
		}
		if 2*split <= len(rows) {
			continue
		}
		fields := func(x row) int { return strings.Count(x.cells[0], separator) + 1 }
		if i := slices.IndexFunc(rows, func(x row) bool { return fields(x) != fields(rows[0]) }); i > 0 {
			return fmt.Errorf("line %d has %d fields between %q, but line %d has %d: give every row the same number",
				rows[0].line, fields(rows[0]), separator, rows[i].line, fields(rows[i]))
		}
	}
	return nil
}

// asTable returns the zero shape unless the separator splits most rows alike.
func asTable(s source) (shape, error) {
	rows, err := s.sample() // a bad quote ends the sample here, and is met again when the rows are read
	if errors.Is(err, errTooWide) {
		return shape{}, err
	}
	counts, width := map[int]int{}, 0
	for _, x := range rows {
		if n := len(x.cells); n > 1 {
			counts[n]++
			if counts[n] > counts[width] {
				width = n
			}
		}
	}
	// A separator at the end of every row of values makes no column.
	for width > 1 && !slices.ContainsFunc(rows, func(x row) bool { return x.fits(width) && x.cells[width-1] != "" }) {
		width--
	}
	if width == 0 {
		return shape{}, nil
	}
	start, fitting, separated := slices.IndexFunc(rows, func(x row) bool { return x.fits(width) }), 0, 0
	for _, x := range rows[start:] {
		if x.fits(width) && len(x.cells) > 1 {
			fitting++
		}
		if len(x.cells) > 1 {
			separated++
		}
	}
	below := len(rows) - start
	if start > min(maxHeadings, 2*fitting-1) || 2*fitting < below || 2*separated <= below {
		return shape{}, nil
	}
	return shape{s, rows, width, start, fitting == len(rows)}, nil
}

// commasSeparate tells commas between fields from those within numbers
// ("12,5", "1,234") and within names ("Smith, John").
func (r *reader) commasSeparate(lines []row, table shape) (bool, error) {
	var numbers, whole, prose int
	var example row
	for _, x := range lines {
		switch line := x.cells[0]; {
		case !strings.Contains(line, ","):
			if isNumber(line) {
				whole++
			}
		case isNumber(line):
			numbers++
			if numbers == 1 {
				example = x
			}
		case strings.Count(line, ",") == strings.Count(line, ", ") && !slices.ContainsFunc(strings.Split(line, ", "), isNumber):
			prose++
		case numbers > 0 || x.line >= table.rows[table.start].line:
			return true, nil // a header, or values that only make sense apart
		}
	}
	switch {
	case numbers == 0:
		return r.namedAsTable() || prose == 0, nil
	case prose > 0:
		return true, nil
	case whole > 0 || !isNumber(lines[0].cells[0]):
		return false, nil
	}
	return false, fmt.Errorf("line %d: %q may be one number or several columns: add a first line that names each column",
		example.line, example.cells[0])
}

// countHeadings returns how many of the rows come before the values. A
// heading shows by text in a column of numbers.
func (r *reader) countHeadings(rows []row) int {
	numeric := numericColumns(rows, r.width)
	rows = rows[:min(len(rows), maxHeadings)]
	if len(numeric) == 0 {
		if r.width == 1 && !r.namedAsTable() {
			return 0
		}
		h := pickHeader(rows)
		r.notef("line %d is taken for the header: %.40q", rows[h].line, rows[h].first())
		return h + 1
	}
	count := 0
	for i, x := range rows {
		var numbers, texts, damaged int
		for _, column := range numeric {
			switch cell := x.cells[column]; {
			case isMissing(cell):
			case isNumber(cell):
				numbers++
			case hasLooseDigits(cell):
				damaged++
			default:
				texts++
			}
		}
		switch {
		case texts > 0 && numbers == 0, texts+damaged > 0 && count == 0:
			count = i + 1
			if numbers > 0 || texts == 0 {
				r.notef("line %d is taken for a heading, though it holds digits: %.40q", x.line, x.first())
			}
		case numbers > 0 && 2*x.filled() > r.width:
			return count
		}
	}
	return count
}

// hasLooseDigits tells a damaged number ("about 5", "5x") from a name ("p99", "run_2").
func hasLooseDigits(cell string) bool {
	return slices.ContainsFunc(strings.Fields(cell), func(word string) bool {
		first, _ := utf8.DecodeRuneInString(word)
		return !unicode.IsLetter(first) && strings.ContainsAny(word, "0123456789")
	})
}

// numericColumns lists the columns in which numbers outnumber the text below
// the first of them. Text above that may be headings.
func numericColumns(rows []row, width int) (columns []int) {
	for column := range width {
		var numbers, texts int
		for i, x := range rows {
			if cell := x.cells[column]; isNumber(cell) {
				numbers++
			} else if !isMissing(cell) && (numbers > 0 || i >= min(maxHeadings, len(rows)/2)) {
				texts++
			}
		}
		if numbers > texts {
			columns = append(columns, column)
		}
	}
	return columns
}

// pickHeader returns the first of the fullest rows: titles and names of groups
// leave gaps, and units come second.
func pickHeader(rows []row) (best int) {
	for i, x := range rows {
		if x.filled() > rows[best].filled() {
			best = i
		}
	}
	return best
}
