package runs

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/attune/attune/db"
	"github.com/attune/attune/internal/lists"
	"github.com/attune/attune/internal/output/private"
	"github.com/attune/attune/internal/source/columns"
	"github.com/attune/attune/internal/source/written"
	"github.com/attune/attune/problem"
)

// addStored puts the rows of an earlier import before the table's own. Kinds,
// ranges and conditions are then found from both, as if they were one file.
func (t *Table) addStored(data *db.Dataset) error {
	if !data.Runs[0].Settings.Table {
		return errors.New("that is no table of runs")
	}
	old := storedTable(data)
	if err := cmp.Or(t.matchOutcome(old), t.matchColumns(old)); err != nil {
		return err
	}
	if constants := data.Runs[0].Settings.Written; constants != nil {
		t.restoreConstants(old, constants.Attributes, &t.Attributes)
		t.restoreConstants(old, constants.Parameters, &t.Parameters)
	} else if err := t.respell(old); err != nil {
		return err
	}
	if len(t.Default) == 0 {
		t.Default = old.Default
	}
	keys := slices.Concat(slices.Collect(maps.Keys(old.cells)), slices.Collect(maps.Keys(t.cells)))
	for _, key := range lists.Distinct(keys) {
		t.cells[key] = slices.Concat(old.column(key), t.column(key))
	}
	t.places = slices.Concat(old.places, t.places)
	return nil
}

// column returns a column's cells, which are empty if the table lacks it.
func (t *Table) column(key string) []string {
	if cells, ok := t.cells[key]; ok {
		return cells
	}
	return make([]string, len(t.places))
}

// storedTable returns an imported problem as Write writes it.
func storedTable(data *db.Dataset) *Table {
	w := newWriter(data)
	t := &Table{Layout: w.layout, unit: data.Spec.Fitness.Unit, cells: map[string][]string{}, places: make([]int32, len(data.Measurements))}
	keys := map[string]string{t.Fitness: fitnessKey}
	t.Fitness = data.Spec.Fitness.Name
	if a := data.Spec.Accuracy; a != nil {
		keys[t.Accuracy], t.Accuracy = accuracyKey, a.Name
	}
	emptyValue := columns.Cell("") // a gap that nothing explained, until now perhaps
	for i, name := range w.names {
		cells := make([]string, len(data.Measurements))
		for row := range cells {
			if cell := w.cells[i](&data.Measurements[row]); cell != emptyValue {
				cells[row] = cell
			}
		}
		t.cells[cmp.Or(keys[name], name)] = cells
	}
	return t
}

// matchOutcome checks that the runs are judged as the stored ones are.
func (t *Table) matchOutcome(old *Table) error {
	describe := func(x *Table) string {
		text := fmt.Sprintf("the least %q", x.Fitness)
		if x.Maximise {
			text = fmt.Sprintf("the greatest %q", x.Fitness)
		}
		text += " in " + cmp.Or(x.unit, "no stated unit")
		if x.Accuracy != "" {
			text += fmt.Sprintf(" with the accuracy %q", x.Accuracy)
		}
		if x.cells[inputColumn] != nil {
			text += " on named inputs"
		}
		return text
	}
	if stored, added := describe(old), describe(t); stored != added {
		return fmt.Errorf("the stored runs seek %s, and these %s", stored, added)
	}
	return nil
}

// matchColumns takes over the stored attributes and parameters. A table must
// name just those. A tool's output may have others, as its benchmarks differ.
func (t *Table) matchColumns(old *Table) error {
	attributes, parameters := lists.Without(t.Attributes, old.Attributes...), lists.Without(t.Parameters, old.Parameters...)
	same := len(attributes)+len(parameters) == 0 && len(t.Attributes) == len(old.Attributes) && len(t.Parameters) == len(old.Parameters)
	recast := slices.ContainsFunc(attributes, func(name string) bool { return slices.Contains(old.Parameters, name) && !t.incidental[name] })
	if recast || !same && t.tool == "" {
		return fmt.Errorf("the stored runs have the attributes %q and the parameters %q", old.Attributes, old.Parameters)
	}
	t.Attributes = slices.Concat(old.Attributes, lists.Without(attributes, old.Parameters...))
	t.Parameters = slices.Concat(old.Parameters, lists.Without(parameters, old.Attributes...))
	for _, name := range slices.Concat(old.Attributes, old.Parameters) {
		delete(t.incidental, name)
	}
	return nil
}

// respell gives the numbers and bools of an import that kept no spellings those
// of the table. One that may be a version or a code must show in a row of both.
func (t *Table) respell(old *Table) error {
	for _, name := range slices.Concat(old.Attributes, old.Parameters) {
		type run struct{ value, fitness string }
		ofRun, ofValue := map[run]string{}, map[string]string{}
		for row, cell := range t.cells[name] {
			ofRun[run{printed(cell), printed(t.cells[fitnessKey][row])}] = cell
			ofValue[printed(cell)] = cell
		}
		cells, proven := old.cells[name], map[string]bool{}
		for row, cell := range cells {
			spelling, shared := ofRun[run{printed(cell), printed(old.cells[fitnessKey][row])}]
			cells[row] = cmp.Or(spelling, ofValue[printed(cell)], cell)
			proven[cells[row]] = proven[cells[row]] || shared
		}
		for _, cell := range cells {
			if written.MayBeName(cell) && !proven[cell] {
				return fmt.Errorf("column %q has %s, and the stored %s may have been written so or not: import the earlier file again first",
					name, cell, printed(cell))
			}
		}
	}
	return nil
}

// printed returns what the number or the bool in a cell prints as, and any other cell as it is.
func printed(cell string) string {
	if x, err := strconv.ParseFloat(cell, 64); err == nil && math.Abs(x) < 1<<53 {
		return written.Text(problem.FloatValue(x))
	}
	if lower := strings.ToLower(cell); lower == "true" || lower == "false" {
		return lower
	}
	return cell
}

// dropRepeats skips the added rows that are stored. Each stored row stands for
// one of them, so that repeats with equal results are kept.
func (r *reader) dropRepeats() error {
	if r.places[0] != 0 {
		return nil
	}
	stored := map[[sha256.Size]byte]int{}
	var added, repeated int
	for row := range r.rows {
		switch key := r.identity(int(row)); {
		case r.places[row] == 0:
			stored[key]++
		case stored[key] > 0:
			stored[key]--
			r.statuses[row] = skipped
			repeated++
		default:
			added++
		}
	}
	r.notef("%d runs are added to the earlier import of %q, and %d were in it already", added, r.spec.Name, repeated)
	return nil
}

// identity is the same for rows that tell of the same run.
func (r *reader) identity(row int) [sha256.Size]byte {
	name := private.Name(r.input.At(row).Enum()) // as a merged import has it
	values := []problem.Value{problem.EnumValue(name), problem.IntValue(r.revision.At(row).Int()), known(r.accuracy.At(row))}
	if r.statuses[row] <= problem.CutOff {
		values = append(values, r.fitness.At(row))
	}
	for _, f := range r.attributes {
		values = append(values, known(f.At(row)))
	}
	return sha256.Sum256(fmt.Append(nil, r.statuses[row], values, r.configuration(row)))
}
