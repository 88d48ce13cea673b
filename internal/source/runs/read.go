// Package runs is the table of runs, with a row for each run of a configuration
// on an input. It reads one from a CSV file or a benchmark tool's output, adds it
// to what is stored, writes any stored problem as one, and learns from one in
// which most pairs never ran.
package runs

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/attune/attune/internal/lists"
	"github.com/attune/attune/internal/source/benchmarks"
	"github.com/attune/attune/internal/source/columns"
	"github.com/attune/attune/internal/source/textfile"
)

// A Layout is package tune's TableLayout, which documents the fields.
type Layout struct {
	Attributes, Parameters []string
	Fitness                string
	Maximise               bool
	Accuracy               string
	Threshold              float64
	Satisfaction           float64
	Input, Status          string
	Default                map[string]string
}

// The columns that Write adds where it needs them, and that Read knows unasked.
const (
	inputColumn    = "attune:input"
	groupColumn    = "attune:group"
	roleColumn     = "attune:role"
	foldColumn     = "attune:fold"
	statusColumn   = "attune:status"
	revisionColumn = "attune:revision"
	messageColumn  = "attune:message"
	costPrefix     = "attune:cost:"

	trainingRole   = "training"
	validationRole = "validation"
)

// The keys of the fitness and the accuracy in a Table. No header has a zero byte.
const (
	fitnessKey  = "\x00fitness"
	accuracyKey = "\x00accuracy"
)

// ErrNoLayout is the error for a table whose columns are not named.
var ErrNoLayout = errors.New("a table needs --parameters and --fitness to name its columns; for an ASlib scenario, give its folder")

// A Table holds runs as cells, before their columns are given kinds.
type Table struct {
	Layout
	path  string
	tool  string // that wrote the file, if it is no CSV
	unit  string // of the fitness
	notes []string
	// cells holds the attributes, the parameters and our own columns by name.
	cells map[string][]string
	// incidental names the attributes and parameters that count only if they vary.
	incidental map[string]bool
	// places holds each row's line, or its number in a tool's output; 0 for a stored row.
	places []int32
}

// Read reads a CSV or TSV file, or what a benchmark tool wrote. Errors name the
// file and the line.
func Read(path string, layout Layout) (*Table, error) {
	text, err := textfile.Read(path, columns.MaxBytes)
	if err != nil {
		return nil, err
	}
	t := &Table{Layout: layout, path: path, cells: map[string][]string{}, incidental: map[string]bool{}}
	output, err := benchmarks.Parse(text)
	switch {
	case errors.Is(err, benchmarks.ErrUnknown) && (len(layout.Parameters) == 0 || layout.Fitness == ""):
		err = fmt.Errorf("%w, and %w", err, ErrNoLayout)
	case errors.Is(err, benchmarks.ErrUnknown):
		return t, t.readColumns(text)
	case err == nil:
		err = t.takeOutput(output)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return t, nil
}

func (t *Table) notef(format string, args ...any) {
	t.notes = append(t.notes, t.path+": "+fmt.Sprintf(format, args...))
}

// place says where a row comes from.
func (t *Table) place(row int) string {
	switch {
	case t.places[row] == 0:
		return "a stored row"
	case t.tool != "":
		return fmt.Sprint("result ", t.places[row])
	}
	return fmt.Sprint("line ", t.places[row])
}

// A column is one that a table may have, under a key of its cells.
type column struct {
	key   string
	named string // by the user; otherwise the column is optional, and has its key for a name
	use   columns.Use
}

func (c column) name() string { return cmp.Or(c.named, c.key) }

// columns lists all that the table may have, the fitness first.
func (t *Table) columns() []column {
	all := []column{{fitnessKey, t.Fitness, columns.AsNumber}, {accuracyKey, t.Accuracy, columns.AsNumber}}
	for _, name := range t.Attributes {
		all = append(all, column{name, name, columns.AsProperty}, column{costPrefix + name, "", columns.AsNumber})
	}
	for _, name := range t.Parameters {
		all = append(all, column{name, name, columns.AsChoice})
	}
	return append(all, []column{
		{inputColumn, t.Input, columns.AsText}, {statusColumn, t.Status, columns.AsText},
		{groupColumn, "", columns.AsText}, {roleColumn, "", columns.AsText}, {messageColumn, "", columns.AsText},
		{foldColumn, "", columns.AsNumber}, {revisionColumn, "", columns.AsNumber},
	}...)
}

func (t *Table) readColumns(text string) error {
	wanted := t.columns()
	file, err := columns.ParseTable(t.path, text, lists.Map(wanted, func(c column) columns.Request {
		return columns.Request{Name: c.name(), Use: c.use, Optional: c.named == ""}
	}))
	if err != nil {
		return err
	}
	for i, column := range file.Columns {
		if column.Texts != nil {
			t.cells[wanted[i].key] = column.Texts
		}
	}
	t.unit, t.places, t.notes = file.Columns[0].Unit, file.Lines, file.Notes
	return nil
}
