package runs

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/attune/attune/db"
	"github.com/attune/attune/internal/lists"
	"github.com/attune/attune/internal/source/benchmarks"
	"github.com/attune/attune/internal/source/program/spec"
	"github.com/attune/attune/problem"
)

// Limits on a tool's output.
const (
	maxNames = 256
	maxCells = 50_000_000
)

// takeOutput fills the table from what a benchmark tool wrote.
func (t *Table) takeOutput(o *benchmarks.Output) error {
	if t.Input != "" || t.Status != "" {
		return fmt.Errorf("--input and --status are for a table, and this is the output of %s", o.Tool)
	}
	t.tool = o.Tool
	for _, note := range o.Notes {
		t.notef("%s", note)
	}
	for i, run := range o.Runs {
		t.places = append(t.places, int32(i+1))
		t.cells[statusColumn] = append(t.cells[statusColumn], run.Status.String())
		t.cells[messageColumn] = append(t.cells[messageColumn], textCell(run.Message))
	}
	if err := cmp.Or(t.takeMetrics(o), t.takeNames(o)); err != nil {
		return err
	}
	t.notef("this is the output of %s, and its runs are judged by %q", t.tool, t.Fitness)
	return nil
}

func (t *Table) takeMetrics(o *benchmarks.Output) error {
	if len(o.Units) == 0 {
		return fmt.Errorf("no run has a result, and the first says: %v %s", o.Runs[0].Status, o.Runs[0].Message)
	}
	t.Fitness = cmp.Or(t.Fitness, o.Fitness)
	if t.Fitness == "" {
		return fmt.Errorf("it does not say whether more or less is better: name one of %q with --fitness, and give --goal", o.Metrics())
	}
	t.unit, t.Maximise = o.Units[t.Fitness], t.Maximise || benchmarks.IsRate(t.Fitness)
	for key, name := range map[string]string{fitnessKey: t.Fitness, accuracyKey: t.Accuracy} {
		if name == "" {
			continue
		}
		if _, ok := o.Units[name]; !ok {
			return fmt.Errorf("no finished run has the metric %q%s", name, spec.Suggest(name, o.Metrics()))
		}
		t.cells[key] = make([]string, len(o.Runs))
		for row, run := range o.Runs {
			if x, ok := run.Metrics[name]; ok {
				t.cells[key][row] = strconv.FormatFloat(x, 'g', 15, 64) // without the rounding from changing its unit
			}
		}
	}
	return nil
}

// takeNames makes a column of each name: an attribute or a parameter as the
// user says, and else as the tool has it.
func (t *Table) takeNames(o *benchmarks.Output) error {
	attributes, parameters := t.Attributes, t.Parameters
	t.Attributes, t.Parameters = nil, nil
	var keys, found []string
	for row, run := range o.Runs {
		for _, name := range run.Names {
			if strings.HasPrefix(name.Key, "attune:") || strings.Contains(name.Key, "\x00") {
				return fmt.Errorf("the name %q is kept for Attune's own use", name.Key)
			}
			if t.cells[name.Key] == nil {
				if len(keys) == maxNames || len(keys)*len(o.Runs) > maxCells {
					return fmt.Errorf("more than the limit of %d names, or of %d values", maxNames, maxCells)
				}
				keys, found = append(keys, name.Key), append(found, name.Key, name.Family)
				t.cells[name.Key] = make([]string, len(o.Runs))
				t.addName(name, attributes, parameters)
			}
			t.cells[name.Key][row] = name.Text
		}
	}
	if missing := lists.Without(slices.Concat(attributes, parameters), found...); len(missing) > 0 {
		return fmt.Errorf("no run has the name %q%s", missing[0], spec.Suggest(missing[0], keys))
	}
	if len(t.Parameters) == 0 {
		return errors.New("every name is an attribute, so there is nothing to choose")
	}
	return nil
}

func (t *Table) addName(name benchmarks.Name, attributes, parameters []string) {
	isAttribute := slices.Contains(attributes, name.Key) || slices.Contains(attributes, name.Family)
	isParameter := slices.Contains(parameters, name.Key)
	t.incidental[name.Key] = name.Role != benchmarks.Own && !isAttribute && !isParameter
	if isAttribute || name.Role == benchmarks.Circumstance && !isParameter {
		t.Attributes = append(t.Attributes, name.Key)
	} else {
		t.Parameters = append(t.Parameters, name.Key)
	}
}

// dropConstants takes out the incidental columns that have one value, but for a
// last parameter, and returns them.
func (t *Table) dropConstants() *db.Constants {
	drop := func(names *[]string, least int) (constants problem.Values) {
		for _, name := range slices.Backward(slices.Clone(*names)) {
			if !t.incidental[name] || len(*names) == least {
				continue
			}
			if texts := slices.Compact(lists.Without(t.cells[name], "")); len(texts) <= 1 {
				constants = constants.WithEnum(name, strings.Join(texts, ""))
				*names = lists.Without(*names, name)
			}
		}
		return constants
	}
	return &db.Constants{Attributes: drop(&t.Attributes, 0), Parameters: drop(&t.Parameters, 1)}
}

// restoreConstants gives the stored rows back the columns that dropConstants
// took. The table adds those that it lacks to the names.
func (t *Table) restoreConstants(old *Table, constants problem.Values, names *[]string) {
	for name, v := range constants.All() {
		old.cells[name] = slices.Repeat([]string{v.Enum()}, len(old.places))
		if _, ok := t.cells[name]; !ok {
			*names = append(*names, name)
			t.incidental[name] = true
		}
	}
}
