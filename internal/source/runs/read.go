// Package runs is the table of runs: a CSV file with a row for each run of a
// configuration on an input. It reads one into an import, writes any stored
// problem as one, and learns from one in which most pairs never ran.
package runs

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/attune/attune/db"
	"github.com/attune/attune/internal/source/columns"
	"github.com/attune/attune/problem"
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

// maxMagnitude is the largest fitness that learners take. Programs write larger
// ones to say that a run failed.
const maxMagnitude = 1e100

// A reader turns a file's columns into an import. An optional field may be nil.
type reader struct {
	Layout
	lines []int32
	notes []string

	attributes, costs, parameters []*columns.Field
	fitness, accuracy, status     *columns.Field
	input, group, role, fold      *columns.Field
	revision, message             *columns.Field

	spec     problem.Spec
	settings []func(row int) problem.Value // for each of spec.Parameters
	statuses []problem.Status              // of each row
	inputs   [][]int32                     // the rows of each, in the order of the file
}

// Read reads a table as the named problem. The notes, which the user should be
// shown, say what was skipped or assumed. Errors name the file and the line.
func Read(name, path string, layout Layout) (im db.Import, notes []string, err error) {
	r := &reader{Layout: layout, spec: problem.Spec{Name: name}}
	if notes, err = r.readColumns(path); err != nil {
		return db.Import{}, nil, err
	}
	for _, step := range []func() error{
		r.readOutcomes, r.checkOurColumns, r.groupRows, r.checkInputs, r.describeAttributes, r.describeParameters, r.setDefault, r.spec.Validate,
	} {
		if err := step(); err != nil {
			return db.Import{}, nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	for _, note := range r.notes {
		notes = append(notes, path+": "+note)
	}
	return db.Import{Spec: r.spec, Settings: db.Settings{Table: true}, Records: r.records}, notes, nil
}

func (r *reader) notef(format string, args ...any) {
	r.notes = append(r.notes, fmt.Sprintf(format, args...))
}

func (r *reader) readColumns(path string) (notes []string, err error) {
	var requests []columns.Request
	var targets []**columns.Field
	// ask wants the column that the user named, or else ours if the file has it.
	ask := func(target **columns.Field, use columns.Use, named, ours string) {
		if name := cmp.Or(named, ours); name != "" {
			requests, targets = append(requests, columns.Request{Name: name, Use: use, Optional: named == ""}), append(targets, target)
		}
	}
	r.attributes, r.costs = make([]*columns.Field, len(r.Attributes)), make([]*columns.Field, len(r.Attributes))
	r.parameters = make([]*columns.Field, len(r.Parameters))
	ask(&r.fitness, columns.AsNumber, r.Fitness, "")
	ask(&r.accuracy, columns.AsNumber, r.Accuracy, "")
	for i, name := range r.Attributes {
		ask(&r.attributes[i], columns.AsProperty, name, "")
		ask(&r.costs[i], columns.AsNumber, "", costPrefix+name)
	}
	for i, name := range r.Parameters {
		ask(&r.parameters[i], columns.AsChoice, name, "")
	}
	ask(&r.input, columns.AsText, r.Input, inputColumn)
	ask(&r.status, columns.AsText, r.Status, statusColumn)
	ask(&r.group, columns.AsText, "", groupColumn)
	ask(&r.role, columns.AsText, "", roleColumn)
	ask(&r.message, columns.AsText, "", messageColumn)
	ask(&r.fold, columns.AsNumber, "", foldColumn)
	ask(&r.revision, columns.AsNumber, "", revisionColumn)
	table, err := columns.ReadTable(path, requests)
	if err != nil {
		return nil, err
	}
	for i, f := range table.Fields {
		*targets[i] = f
	}
	r.lines = table.Lines
	return table.Notes, nil
}

// checkOurColumns refuses what Write would never put into its own columns.
func (r *reader) checkOurColumns() error {
	type rule struct {
		field *columns.Field
		want  string
		holds func(problem.Value) bool
	}
	isWhole := func(v problem.Value) bool { return v.Float() == math.Trunc(v.Float()) && math.Abs(v.Float()) <= 1<<53 }
	rules := []rule{
		{r.role, trainingRole + " or " + validationRole, func(v problem.Value) bool {
			return strings.EqualFold(v.Enum(), trainingRole) || strings.EqualFold(v.Enum(), validationRole)
		}},
		{r.fold, "a whole number from 0", func(v problem.Value) bool { return isWhole(v) && v.Float() >= 0 }},
		{r.revision, "a whole number", isWhole},
	}
	for _, f := range r.costs {
		rules = append(rules, rule{f, "a finite number from 0", func(v problem.Value) bool { return v.Float() >= 0 && v.Float() <= maxMagnitude }})
	}
	for _, rule := range slices.DeleteFunc(rules, func(x rule) bool { return x.field == nil }) {
		for row := range r.rows {
			if v := rule.field.At(int(row)); v.Kind() != 0 && !rule.holds(v) {
				return fmt.Errorf("line %d, column %q: %.40q is not %s", r.lines[row], rule.field.Name, plainText(v), rule.want)
			}
		}
	}
	return nil
}

// at returns the value of an optional field.
func at(f *columns.Field, row int) problem.Value {
	if f == nil {
		return problem.Value{}
	}
	return f.At(row)
}

func finite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

// known returns v, unless it is an infinity.
func known(v problem.Value) problem.Value {
	if finite(v.Float()) {
		return v
	}
	return problem.Value{}
}

// records yields each input with its runs.
func (r *reader) records(yield func(db.Record) bool) {
	var record db.Record
	for i, rows := range r.inputs {
		first := int(rows[0])
		record = db.Record{
			Input: problem.Input{Name: at(r.input, first).Enum(), Source: at(r.group, first).Enum()},
			Fold:  int(at(r.fold, first).Int()), Readings: record.Readings[:0], Results: record.Results[:0],
		}
		if r.input == nil {
			record.Seed = uint64(i) // only to tell it from the others
		}
		if strings.EqualFold(at(r.role, first).Enum(), validationRole) {
			record.Role = problem.Validation
		}
		for k, f := range r.attributes {
			if v, cost := known(f.At(first)), at(r.costs[k], first).Float(); v.Kind() != 0 || cost != 0 {
				record.Readings = append(record.Readings, db.Reading{Attribute: f.Name, Value: v, Cost: cost})
			}
		}
		for _, row := range rows {
			// An input with very many runs would not fit in memory at once.
			if len(record.Results) == resultsPerRecord {
				if !yield(record) {
					return
				}
				record.Readings, record.Results = record.Readings[:0], record.Results[:0]
			}
			record.Results = append(record.Results, r.result(int(row)))
		}
		if !yield(record) {
			return
		}
	}
}

const resultsPerRecord = 4096

func (r *reader) result(row int) db.Result {
	result := db.Result{
		Configuration: r.configuration(row), Status: r.statuses[row], Fitness: r.fitness.At(row).Float(),
		Revision: int(at(r.revision, row).Int()), Message: at(r.message, row).Enum(),
	}
	if v := known(at(r.accuracy, row)); v.Kind() != 0 {
		result.Accuracy = new(v.Float())
	}
	return result
}

func (r *reader) configuration(row int) (c problem.Configuration) {
	for i, setting := range r.settings {
		c = c.With(r.spec.Parameters[i].Name, setting(row))
	}
	return c
}
