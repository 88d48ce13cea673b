// Package arff reads tables in the Attribute-Relation File Format.
package arff

import (
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/attune/attune/internal/source/textfile"
)

// Limits on one file.
const (
	maxBytes   = 256 << 20
	maxColumns = 10_000
	maxRows    = 5_000_000
	maxCells   = 50_000_000
	maxList    = 1_000_000 // values of one nominal column
)

// Kind is the type of a column.
type Kind int

// The kinds of column. Dates are kept as text.
const (
	Numeric Kind = iota
	Nominal
	Text
)

// Column is what ARFF calls an attribute.
type Column struct {
	Name string
	Kind Kind
	// Values holds a nominal column's values as declared, and a text column's
	// in the order of their first appearance.
	Values []string
}

// Table is the content of a file.
type Table struct {
	Columns []Column
	// Rows holds a cell for each column: the number, or an index into the
	// column's Values. A missing value is NaN.
	Rows [][]float64
	// Lines holds the line on which each row stands, counted from 1.
	Lines []int
}

// Index returns the position of the first column of that name in any letter case, or -1.
func (t *Table) Index(name string) int {
	if i := slices.IndexFunc(t.Columns, func(c Column) bool { return c.Name == name }); i >= 0 {
		return i
	}
	return slices.IndexFunc(t.Columns, func(c Column) bool { return strings.EqualFold(c.Name, name) })
}

// Text returns a cell as text, and "" if it is missing.
func (t *Table) Text(row, column int) string {
	v := t.Rows[row][column]
	switch {
	case math.IsNaN(v):
		return ""
	case t.Columns[column].Kind == Numeric:
		return strconv.FormatFloat(v, 'f', -1, 64)
	}
	return t.Columns[column].Values[int(v)]
}

// Read reads a file. Errors name the file and the line.
func Read(path string) (*Table, error) {
	text, err := textfile.Read(path, maxBytes)
	if err != nil {
		return nil, err
	}
	return parse(path, text)
}

type parser struct {
	table  Table
	index  []map[string]int // for each column, the inverse of Values
	names  map[string]bool
	inData bool
}

func parse(path, content string) (*Table, error) {
	p := parser{names: map[string]bool{}}
	for number, line := range statements(content) {
		var err error
		if p.inData {
			err = p.row(line, number)
		} else {
			err = p.declaration(line)
			if p.inData {
				err = p.reserve(content, number)
			}
		}
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", path, number, err)
		}
	}
	if !p.inData {
		return nil, fmt.Errorf("%s: no @data line: this is not a complete ARFF file", path)
	}
	return &p.table, nil
}

// statements yields the lines that are neither blank nor comments, with their numbers.
func statements(content string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		number := 0
		for line := range strings.Lines(content) {
			number++
			line = strings.TrimSpace(line)
			if line != "" && line[0] != '%' && !yield(number, line) {
				return
			}
		}
	}
}

// reserve makes room for the rows below the header, or refuses them before any is read.
func (p *parser) reserve(content string, header int) error {
	rows := 0
	for number := range statements(content) {
		if number > header {
			rows++
		}
		switch {
		case rows > maxRows:
			return fmt.Errorf("more than the limit of %d rows follow", maxRows)
		case rows*len(p.table.Columns) > maxCells:
			return fmt.Errorf("more than the limit of %d values follow", maxCells)
		}
	}
	p.table.Rows, p.table.Lines = slices.Grow(p.table.Rows, rows), slices.Grow(p.table.Lines, rows)
	return nil
}

func (p *parser) declaration(line string) error {
	s := scanner{line}
	keyword, err := s.token(blanks + ",")
	if err != nil {
		return err
	}
	switch strings.ToLower(keyword.text) {
	case "@relation":
		return nil
	case "@attribute":
		return p.column(&s)
	case "@data":
		if len(p.table.Columns) == 0 {
			return errors.New("@data comes before any @attribute")
		}
		s.rest = strings.TrimLeft(s.rest, blanks+",")
		if !s.done() {
			return fmt.Errorf("%.40q after @data: start the rows on the next line", s.rest)
		}
		p.inData = true
		return nil
	}
	return fmt.Errorf("expected @relation, @attribute or @data, found %.40q", line)
}

func (p *parser) column(s *scanner) error {
	if len(p.table.Columns) == maxColumns {
		return fmt.Errorf("more than the limit of %d attributes", maxColumns)
	}
	name, err := s.token(blanks + "{")
	if err != nil {
		return err
	}
	if name.text == "" {
		return errors.New("an @attribute has no name")
	}
	if p.names[name.text] {
		return fmt.Errorf("attribute %q is declared twice", name.text)
	}
	p.names[name.text] = true
	c, index := Column{Name: name.text}, map[string]int{}
	if s.accept('{') {
		values, err := s.list(",}")
		if err != nil {
			return err
		}
		if !s.accept('}') {
			return fmt.Errorf("attribute %q: no } ends its values", c.Name)
		}
		c.Kind = Nominal
		for _, v := range values {
			c.intern(index, v.text)
		}
	} else {
		kind, err := s.token(blanks)
		if err != nil {
			return err
		}
		switch strings.ToLower(kind.text) {
		case "numeric", "real", "integer":
		case "string", "date":
			c.Kind = Text
		default:
			return fmt.Errorf("attribute %q has type %.40q: want numeric, real, integer, string, date or {values}, and quotes around a name with spaces", c.Name, kind.text)
		}
	}
	p.table.Columns, p.index = append(p.table.Columns, c), append(p.index, index)
	return nil
}

func (c *Column) intern(index map[string]int, value string) int {
	i, ok := index[value]
	if !ok {
		i, value = len(c.Values), strings.Clone(value)
		index[value], c.Values = i, append(c.Values, value)
	}
	return i
}

func (p *parser) row(line string, number int) error {
	width := len(p.table.Columns)
	read := denseRow
	if line[0] == '{' {
		read = p.sparseRow
	}
	tokens, err := read(line, width)
	if err != nil {
		return err
	}
	row := make([]float64, width)
	for i, tok := range tokens {
		row[i], err = p.cell(i, tok)
		if err != nil {
			return fmt.Errorf("attribute %q: %w", p.table.Columns[i].Name, err)
		}
	}
	p.table.Rows, p.table.Lines = append(p.table.Rows, row), append(p.table.Lines, number)
	return nil
}

// denseRow splits a line at its commas, or else at its tabs or spaces.
func denseRow(line string, width int) ([]token, error) {
	s := scanner{line}
	tokens, err := s.list(",")
	if err == nil && len(tokens) == 1 && width > 1 {
		s, tokens = scanner{line}, nil
		for err == nil && !s.done() && len(tokens) <= maxColumns {
			var tok token
			tok, err = s.token(blanks)
			tokens = append(tokens, tok)
		}
	}
	switch {
	case err != nil:
		return nil, err
	case !s.done():
		return nil, fmt.Errorf("expected a comma before %.40q", s.rest)
	case len(tokens) != width:
		return nil, fmt.Errorf("%d values for %d attributes", len(tokens), width)
	}
	return tokens, nil
}

// sparseRow reads "{index value, ...}". What it leaves out is 0, or a nominal
// column's first value.
func (p *parser) sparseRow(line string, width int) ([]token, error) {
	tokens := make([]token, width)
	for i, c := range p.table.Columns {
		switch c.Kind {
		case Numeric:
			tokens[i].text = "0"
		case Nominal:
			tokens[i] = token{c.Values[0], true}
		}
	}
	s := scanner{line[1:]}
	for !s.accept('}') {
		position, err := s.token(blanks + ",}")
		if err != nil {
			return nil, err
		}
		i, err := strconv.Atoi(position.text)
		if err != nil || i < 0 || i >= width {
			return nil, fmt.Errorf("sparse row: expected } or an index below %d, found %.40q", width, position.text)
		}
		tokens[i], err = s.token(",}")
		if err != nil {
			return nil, err
		}
		s.accept(',')
	}
	if !s.done() {
		return nil, fmt.Errorf("%.40q after a sparse row", s.rest)
	}
	return tokens, nil
}

func (p *parser) cell(column int, tok token) (float64, error) {
	c := &p.table.Columns[column]
	if !tok.quoted && (tok.text == "?" || tok.text == "") {
		return math.NaN(), nil
	}
	switch c.Kind {
	case Text:
		return float64(c.intern(p.index[column], tok.text)), nil
	case Nominal:
		if i, ok := p.index[column][tok.text]; ok {
			return float64(i), nil
		}
		return 0, fmt.Errorf("%.40q is not one of its declared values", tok.text)
	}
	if tok.text == "?" || tok.text == "NA" { // as R writes it
		return math.NaN(), nil
	}
	v, err := strconv.ParseFloat(tok.text, 64)
	if err != nil {
		return 0, fmt.Errorf("%.40q is not a number", tok.text)
	}
	return v, nil
}
