package runs

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/attune/attune/db"
	"github.com/attune/attune/internal/lists"
	"github.com/attune/attune/internal/run/finite"
	"github.com/attune/attune/internal/source/columns"
	"github.com/attune/attune/internal/source/written"
	"github.com/attune/attune/problem"
)

// A writer holds the columns of a table, each with the way to its cell in a row.
type writer struct {
	data   *db.Dataset
	layout Layout
	names  []string
	cells  []func(m *db.Measurement) string
}

// Write writes a row for each measurement, input by input, and returns the
// layout with which [Read] reads it back. A sampled attribute has a column
// name@level for each level.
func Write(w io.Writer, data *db.Dataset) (Layout, error) {
	t := newWriter(data)
	out := csv.NewWriter(w)
	row := lists.Map(t.names, columns.Cell)
	if err := out.Write(row); err != nil {
		return Layout{}, err
	}
	for _, group := range byInput(data) {
		for _, m := range group {
			for i, cell := range t.cells {
				row[i] = cell(&data.Measurements[m])
			}
			if err := out.Write(row); err != nil {
				return Layout{}, err
			}
		}
	}
	out.Flush()
	return t.layout, out.Error()
}

func newWriter(data *db.Dataset) *writer {
	t := &writer{data: data}
	t.addAttributes()
	t.addConfiguration()
	t.addOutcome()
	t.addInput()
	return t
}

// byInput returns the indexes of each input's measurements.
func byInput(data *db.Dataset) [][]int32 {
	groups := make([][]int32, len(data.Inputs))
	for i, m := range data.Measurements {
		groups[m.Input] = append(groups[m.Input], int32(i))
	}
	return groups
}

// add adds a column, and returns the name that it got: another may have had its own.
func (t *writer) add(name string, cell func(*db.Measurement) string) string {
	for base, n := name, 2; slices.Contains(t.names, name); n++ {
		name = fmt.Sprintf("%s (%d)", base, n)
	}
	t.names, t.cells = append(t.names, name), append(t.cells, cell)
	return name
}

// addIfUsed adds a column unless it would hold the usual cell throughout.
func (t *writer) addIfUsed(name, usual string, cell func(*db.Measurement) string) {
	for i := range t.data.Measurements {
		if cell(&t.data.Measurements[i]) != usual {
			t.add(name, cell)
			return
		}
	}
}

func valueCell(v problem.Value) string {
	switch v.Kind() {
	case 0:
		return ""
	case problem.Enum:
		return columns.Cell(v.Enum())
	}
	return written.Text(v)
}

func numberCell(x float64) string {
	if !finite.Is(x) {
		return ""
	}
	return strconv.FormatFloat(x, 'g', -1, 64)
}

// textCell is for columns in which an empty text means none.
func textCell(text string) string {
	if text == "" {
		return ""
	}
	return columns.Cell(text)
}

func (t *writer) input(m *db.Measurement) *db.Input { return &t.data.Inputs[m.Input] }

func (t *writer) addAttributes() {
	for k, r := range t.data.Spec.Readings() {
		a := t.data.Spec.Attributes[r.Attribute]
		name := a.Name
		if r.Level > 0 {
			name += "@" + strconv.Itoa(r.Level)
		}
		t.layout.Attributes = append(t.layout.Attributes, t.add(name, func(m *db.Measurement) string {
			in := t.input(m)
			if spelling := in.Recipe.Enum(a.Name); t.data.Imported && spelling != "" {
				return spelling
			}
			return valueCell(a.Value(in.Values[k]))
		}))
	}
}

func (t *writer) addConfiguration() {
	start, hasDefault := defaultOf(t.data)
	if hasDefault {
		t.layout.Default = map[string]string{}
	}
	for _, p := range t.data.Spec.Parameters {
		name := t.add(p.Name, func(m *db.Measurement) string { return valueCell(t.data.Configurations[m.Configuration].Get(p.Name)) })
		t.layout.Parameters = append(t.layout.Parameters, name)
		if hasDefault && p.InEffect(t.data.Configurations[start]) {
			t.layout.Default[name] = written.Text(p.Start())
		}
	}
}

// defaultOf returns the index of the default configuration, if one is named and has run.
func defaultOf(data *db.Dataset) (int, bool) {
	i := slices.IndexFunc(data.Configurations, data.Spec.Complete(problem.Configuration{}).Equal)
	return i, i >= 0 && slices.ContainsFunc(data.Spec.Parameters, func(p problem.Parameter) bool { return p.Default.Kind() != 0 })
}

func (t *writer) addOutcome() {
	spec := &t.data.Spec
	t.layout.Fitness = t.add(spec.Fitness.Name, func(m *db.Measurement) string { return numberCell(m.Fitness) })
	t.layout.Maximise = spec.Fitness.Goal == problem.Maximise
	if a := spec.Accuracy; a != nil {
		t.layout.Accuracy = t.add(cmp.Or(a.Name, "accuracy"), func(m *db.Measurement) string { return numberCell(m.Accuracy) })
		t.layout.Threshold, t.layout.Satisfaction = a.Threshold, a.Satisfaction
	}
	t.addIfUsed(statusColumn, problem.OK.String(), func(m *db.Measurement) string { return m.Status.String() })
	t.addIfUsed(revisionColumn, "0", func(m *db.Measurement) string { return strconv.Itoa(m.Revision) })
	t.addIfUsed(messageColumn, "", func(m *db.Measurement) string { return textCell(m.Message) })
}

func (t *writer) addInput() {
	data := t.data
	names, groups, seen := make([]string, len(data.Inputs)), make([]string, len(data.Inputs)), map[string]bool{}
	for i, in := range data.Inputs {
		name, group := in.Name, in.Source
		if !data.Imported && name == "" {
			// An input and its smaller scouts share their seed, and so their fold.
			name, group = describeInput(in.Input), cmp.Or(group, fmt.Sprint("seed ", in.Seed))
		}
		for base, n := name, 2; name != "" && seen[name]; n++ {
			name = fmt.Sprintf("%s (%d)", base, n)
		}
		names[i], groups[i], seen[name] = textCell(name), textCell(group), true
	}
	t.addIfUsed(inputColumn, "", func(m *db.Measurement) string { return names[m.Input] })
	t.addIfUsed(groupColumn, "", func(m *db.Measurement) string { return groups[m.Input] })
	t.addIfUsed(foldColumn, "0", func(m *db.Measurement) string { return strconv.Itoa(t.input(m).Fold) })
	t.addIfUsed(roleColumn, trainingRole, func(m *db.Measurement) string {
		if t.input(m).Role == problem.Validation {
			return validationRole
		}
		return trainingRole
	})
	for k, name := range t.layout.Attributes {
		t.addIfUsed(costPrefix+name, "0", func(m *db.Measurement) string { return numberCell(t.input(m).Costs[k]) })
	}
}

func describeInput(in problem.Input) string {
	text := fmt.Sprintf("size=%d seed=%d %v", in.Size, in.Seed, in.Recipe)
	if in.Column != "" {
		text += " column=" + in.Column
	}
	return strings.TrimSpace(text)
}
