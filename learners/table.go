// Package learners turns a table of measurements into a model. It holds the
// learners, cross-validation, and the choice among them.
//
// Learning reads no clock, and gives the same model for the same table and seed
// on any number of cores.
package learners

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/attune/attune/internal/lists"
	"github.com/attune/attune/internal/run/finite"
	"github.com/attune/attune/model"
)

// Table is what learners learn from: every configuration's fitness on every input.
type Table struct {
	Problem        string
	Attributes     []model.Attribute
	Parameters     []model.Parameter
	Configurations []model.Configuration
	Rows           []Row

	// Relative makes the loss on an input 1 - best/ours, so that small and
	// large inputs count alike. Otherwise it is ours - best.
	Relative bool
	// StepCost is the price, in fitness units, of one step of a prediction
	// (see [model.Model.Trace]): about a nanosecond where fitness is a time.
	StepCost float64
	// Needs lists for each column the indexes in Row.Costs that must be paid
	// to know it. Each is paid once, however many columns need it. If Needs is
	// nil, column i needs cost i.
	Needs [][]int
	// Goal is set if the problem has variable accuracy.
	Goal *Goal
	// Terms, if set, lists for each configuration the terms of which its
	// fitness is a weighted sum, a constant aside. The analytical learner needs them.
	Terms [][]model.Term

	// Constraints, if set, lists those of each configuration. Every model keeps them.
	Constraints [][]model.Constraint
	// FirstOnly says that the model's users run its first answer, and cannot try
	// a ranking in turn. A configuration that failed or did not apply on some rows
	// then comes first only where it is known to run, or no other is.
	FirstOnly bool
	// Recurring says that the rows' own inputs will be asked about again. With
	// its default candidates, [Select] then gives each its best configuration.
	Recurring bool
}

// Forbids reports whether configuration k breaks a constraint on an input with these values.
func (t *Table) Forbids(k int, values []float64) bool {
	return t.Constraints != nil && model.Forbids(t.Constraints[k], values)
}

// Goal is a problem's demand on accuracy.
type Goal struct {
	Threshold    float64 // a result is good if its accuracy is at least this
	Satisfaction float64 // share of inputs that need a good result; 0 means 0.95
	Lambda       float64 // weight of the accuracy penalty; 0 means 0.5
}

// Row is one input. Its slices are only read.
type Row struct {
	Group     string  // rows of one group stay in one fold; empty means a group of its own
	Weight    float64 // 0 means 1
	TrainOnly bool    // in every training fold, and never scored

	Values []float64 // for each column; NaN if missing
	Costs  []float64 // of attributes, in fitness units (see Table.Needs); nil if all are free

	// Fitness has a value for each configuration, and lower is better. +Inf
	// means not applicable, so that a ranking falls through to its next entry.
	// NaN means not measured: it is estimated from similar rows. A row with no
	// finite fitness is left out.
	Fitness   []float64
	Censored  []bool    // the run was cut off, and Fitness is a lower bound; may be nil
	Failed    []bool    // the run failed, and Fitness is a penalty; may be nil
	Estimated []bool    // it never ran, so Fitness is no sign that it can; may be nil
	Accuracy  []float64 // for each configuration, if the table has a Goal; NaN if unknown
}

// Outcome is what a model does on a row.
type Outcome struct {
	Configuration int     // the ranking's first applicable entry, or its first if none is
	Overhead      float64 // attribute and prediction costs, in fitness units
	Refused       bool    // the table is FirstOnly, and the first entry does not apply
}

// Evaluate runs a model, which must have t's attributes and configurations, on a row.
func (t *Table) Evaluate(m *model.Model, row *Row) Outcome {
	paid := make([]bool, len(row.Costs))
	var overhead float64
	ranking, steps := m.Trace(func(column int) float64 {
		if row.Costs != nil {
			for _, k := range t.needs(column) {
				if !paid[k] {
					paid[k] = true
					overhead += row.Costs[k]
				}
			}
		}
		return row.Values[column]
	})
	order := m.Rankings[max(ranking, 0)]
	return Outcome{
		Configuration: row.firstApplicable(order),
		Overhead:      overhead + float64(steps)*t.StepCost,
		Refused:       ranking < 0 || t.FirstOnly && !row.applicable(order[0]),
	}
}

// WithoutCosts returns a copy of t in which attributes and prediction are free.
func (t *Table) WithoutCosts() *Table {
	free := *t
	free.StepCost, free.Needs, free.Rows = 0, nil, slices.Clone(t.Rows)
	for i := range free.Rows {
		free.Rows[i].Costs = nil
	}
	return &free
}

func (t *Table) needs(column int) []int {
	if t.Needs == nil {
		return []int{column}
	}
	return t.Needs[column]
}

// costCount returns the number of entries of Row.Costs that columns refer to.
func (t *Table) costCount() int {
	count := 0
	for column := range t.Attributes {
		for _, k := range t.needs(column) {
			count = max(count, k+1)
		}
	}
	return count
}

// loss returns what is lost by spending ours where best would do.
func (t *Table) loss(ours, best float64) float64 {
	switch {
	case ours <= best:
		return 0
	case t.Relative:
		return 1 - best/ours
	}
	return ours - best
}

// blank returns a model with t's vocabulary, and no rankings or form.
func (t *Table) blank() *model.Model {
	return &model.Model{Problem: t.Problem, Attributes: t.Attributes, Parameters: t.Parameters, Configurations: t.Configurations}
}

func (r *Row) applicable(c int) bool { return !math.IsInf(r.Fitness[c], 1) }
func (r *Row) censored(c int) bool   { return r.Censored != nil && r.Censored[c] }
func (r *Row) failed(c int) bool     { return r.Failed != nil && r.Failed[c] }
func (r *Row) measured(c int) bool   { return finite.Is(r.Fitness[c]) }

func (r *Row) firstApplicable(ranking []int) int {
	for _, c := range ranking {
		if r.applicable(c) {
			return c
		}
	}
	return ranking[0]
}

// maxMagnitude bounds fitnesses, costs and weights, so that their sums and squares stay finite.
const maxMagnitude = 1e100

func isAmount(x float64) bool { return x >= 0 && x <= maxMagnitude }

// Validate returns an error that names the first fault in t. Every function
// that learns calls it.
func (t *Table) Validate() error {
	m := t.blank()
	m.Constraints, m.Tree = t.Constraints, model.Tree{{}}
	order := lists.UpTo(len(t.Configurations))
	for k := range min(len(order), max(1, len(t.Constraints))) {
		m.Rankings = append(m.Rankings, slices.Concat(order[k:], order[:k]))
	}
	if err := m.Validate(); err != nil {
		return err
	}
	if err := t.validateSettings(); err != nil {
		return fmt.Errorf("table of %q: %w", t.Problem, err)
	}
	costs, usable := t.costCount(), false
	for i := range t.Rows {
		if err := t.validateRow(&t.Rows[i], costs); err != nil {
			return fmt.Errorf("table of %q: row %d: %w", t.Problem, i, err)
		}
		usable = usable || slices.ContainsFunc(t.Rows[i].Fitness, finite.Is)
	}
	if !usable {
		return fmt.Errorf("table of %q: no measurements to learn from", t.Problem)
	}
	return nil
}

func (t *Table) validateSettings() error {
	switch g := t.Goal; {
	case !isAmount(t.StepCost):
		return fmt.Errorf("the step cost is %v", t.StepCost)
	case t.Needs != nil && len(t.Needs) != len(t.Attributes):
		return fmt.Errorf("needs for %d of %d attributes", len(t.Needs), len(t.Attributes))
	case t.Terms != nil && len(t.Terms) != len(t.Configurations):
		return fmt.Errorf("terms for %d of %d configurations", len(t.Terms), len(t.Configurations))
	case g != nil && (!finite.Is(g.Threshold) || !isAmount(g.Lambda) || !isAmount(g.Satisfaction) || g.Satisfaction > 1):
		return errors.New("the goal needs a finite threshold, a satisfaction from 0 to 1, and a lambda of 0 or more")
	}
	for column, needs := range t.Needs {
		if len(needs) > 0 && slices.Min(needs) < 0 {
			return fmt.Errorf("attribute %s needs a cost with a negative index", t.Attributes[column].Label())
		}
	}
	for c, terms := range t.Terms {
		for _, term := range terms {
			if err := term.Validate(len(t.Attributes)); err != nil {
				return fmt.Errorf("a term of configuration %q: %w", t.Configurations[c].Text, err)
			}
		}
	}
	return nil
}

func (t *Table) validateRow(r *Row, costs int) error {
	k := len(t.Configurations)
	switch {
	case len(r.Values) != len(t.Attributes):
		return fmt.Errorf("%d values for %d attributes", len(r.Values), len(t.Attributes))
	case len(r.Fitness) != k:
		return fmt.Errorf("%d fitnesses for %d configurations", len(r.Fitness), k)
	case slices.ContainsFunc([][]bool{r.Censored, r.Failed, r.Estimated}, func(marks []bool) bool { return marks != nil && len(marks) != k }):
		return fmt.Errorf("want no marks of censored, failed or estimated runs, or %d", k)
	case t.Goal != nil && len(r.Accuracy) != k:
		return fmt.Errorf("%d accuracies for %d configurations", len(r.Accuracy), k)
	case r.Costs != nil && len(r.Costs) < costs:
		return fmt.Errorf("%d costs, want %d", len(r.Costs), costs)
	case !isAmount(r.Weight):
		return fmt.Errorf("the weight is %v", r.Weight)
	}
	for i, cost := range r.Costs {
		if !isAmount(cost) {
			return fmt.Errorf("cost %d is %v", i, cost)
		}
	}
	for j, x := range r.Values {
		n := t.Attributes[j].Categories()
		if math.IsInf(x, 0) || n > 0 && !math.IsNaN(x) && (x < 0 || x >= float64(n) || x != math.Trunc(x)) {
			return fmt.Errorf("attribute %s cannot be %v", t.Attributes[j].Label(), x)
		}
	}
	for c, f := range r.Fitness {
		if r.applicable(c) && math.Abs(f) > maxMagnitude || t.Relative && f < 0 {
			return fmt.Errorf("configuration %q cannot have the fitness %v", t.Configurations[c].Text, f)
		}
	}
	return nil
}
