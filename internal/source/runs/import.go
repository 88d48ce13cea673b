package runs

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/attune/attune/db"
	"github.com/attune/attune/internal/lists"
	"github.com/attune/attune/internal/run/finite"
	"github.com/attune/attune/internal/source/columns"
	"github.com/attune/attune/internal/source/written"
	"github.com/attune/attune/problem"
)

// resultsPerRecord splits an input with so many runs that they would not fit in memory at once.
const resultsPerRecord = 4096

// A reader turns a table's cells into an import. An optional field may be nil.
type reader struct {
	*Table

	attributes, costs, parameters []*columns.Field
	fitness, accuracy, status     *columns.Field
	input, group, role, fold      *columns.Field
	revision, message             *columns.Field

	spec     problem.Spec
	settings []func(row int) problem.Value // for each of spec.Parameters
	statuses []problem.Status              // of each row
	inputs   [][]int32                     // the rows of each, in the order of the file
}

// Import returns the table as the named problem, together with the rows of an
// earlier import unless that is nil. The notes, which the user should be shown,
// say what was skipped or assumed. It uses up the table.
func (t *Table) Import(name string, earlier *db.Dataset) (im db.Import, notes []string, err error) {
	if earlier != nil {
		if err := t.addStored(earlier); err != nil {
			return db.Import{}, nil, fmt.Errorf("%s cannot be added to %q: %w; import it under another name, or with --replace", t.path, name, err)
		}
	}
	constants := t.dropConstants()
	r := &reader{Table: t, spec: problem.Spec{Name: name}}
	for _, step := range []func() error{
		r.readFields, r.readOutcomes, r.checkOurColumns, r.describeAttributes, r.describeParameters, r.dropRepeats,
		r.groupRows, r.checkInputs, r.setDefault, r.spec.Validate,
	} {
		if err := step(); err != nil {
			return db.Import{}, nil, fmt.Errorf("%s: %w", t.path, err)
		}
	}
	return db.Import{Spec: r.spec, Settings: db.Settings{Table: true, Written: constants}, Records: r.records}, t.notes, nil
}

// readFields gives each column its kind, and lets go of its cells.
func (r *reader) readFields() error {
	fields := map[string]*columns.Field{}
	for _, c := range r.columns() {
		cells, ok := r.cells[c.key]
		if !ok && c.key == c.named {
			return fmt.Errorf("a column is named twice among %q and %q", r.Attributes, r.Parameters)
		}
		if ok {
			delete(r.cells, c.key)
			f, note := columns.NewField(c.name(), c.use, cells)
			fields[c.key] = f
			if note != "" {
				r.notef("%s", note)
			}
		}
	}
	for _, name := range r.Attributes {
		r.attributes, r.costs = append(r.attributes, fields[name]), append(r.costs, fields[costPrefix+name])
	}
	r.parameters = lists.Map(r.Parameters, func(name string) *columns.Field { return fields[name] })
	r.fitness, r.accuracy, r.status = fields[fitnessKey], fields[accuracyKey], fields[statusColumn]
	r.input, r.group, r.role, r.fold = fields[inputColumn], fields[groupColumn], fields[roleColumn], fields[foldColumn]
	r.revision, r.message = fields[revisionColumn], fields[messageColumn]
	return nil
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
	for _, rule := range rules {
		for row := range r.rows {
			if v := rule.field.At(int(row)); v.Kind() != 0 && !rule.holds(v) {
				return fmt.Errorf("%s, column %q: %.40q is not %s", r.place(int(row)), rule.field.Name, written.Text(v), rule.want)
			}
		}
	}
	return nil
}

// known returns v, unless it is an infinity.
func known(v problem.Value) problem.Value {
	if finite.Is(v.Float()) {
		return v
	}
	return problem.Value{}
}

// records yields each input with its runs.
func (r *reader) records(yield func(db.Record) bool) {
	var results []db.Result
	for i, rows := range r.inputs {
		record := r.record(int(rows[0]))
		if r.input == nil {
			record.Seed = uint64(i) // only to tell it from the others
		}
		for part := range slices.Chunk(rows, resultsPerRecord) {
			results = results[:0]
			for _, row := range part {
				results = append(results, r.result(int(row)))
			}
			record.Results = results
			if !yield(record) {
				return
			}
			record.Readings = nil
		}
	}
}

// record describes a row's input. Its recipe keeps how the attributes were
// written, where they would print otherwise.
func (r *reader) record(row int) db.Record {
	record := db.Record{Input: problem.Input{Name: r.input.At(row).Enum(), Source: r.group.At(row).Enum()}, Fold: int(r.fold.At(row).Int())}
	if strings.EqualFold(r.role.At(row).Enum(), validationRole) {
		record.Role = problem.Validation
	}
	for k, f := range r.attributes {
		v, cost := known(f.At(row)), r.costs[k].At(row).Float()
		if v.Kind() != 0 || cost != 0 {
			record.Readings = append(record.Readings, db.Reading{Attribute: f.Name, Value: v, Cost: cost})
		}
		if spelling := f.Spelling(f.At(row)); spelling != "" {
			record.Recipe = record.Recipe.WithEnum(f.Name, spelling)
		}
	}
	return record
}

func (r *reader) result(row int) db.Result {
	result := db.Result{
		Configuration: r.configuration(row), Status: r.statuses[row], Fitness: r.fitness.At(row).Float(),
		Revision: int(r.revision.At(row).Int()), Message: r.message.At(row).Enum(),
	}
	if v := known(r.accuracy.At(row)); v.Kind() != 0 {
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
