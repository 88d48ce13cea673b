package aslib

import (
	"fmt"
	"math"
	"slices"

	"github.com/attune/attune/db"
	"github.com/attune/attune/internal/run/finite"
	"github.com/attune/attune/internal/source/runs"
	"github.com/attune/attune/internal/table/rank"
	"github.com/attune/attune/internal/table/tabular"
	"github.com/attune/attune/learners"
	"github.com/attune/attune/problem"
)

// A Scenario is a stored problem, ready to be learned from and scored.
type Scenario struct {
	// Table has a row for each input with a result. Lower is better in it, so
	// a maximised fitness is negated; the methods below undo that.
	Table *learners.Table
	// Folds has each row's fold, from 1.
	Folds []int

	names     []string
	scale     rank.Scale
	timeLimit float64
}

// FromDataset makes the table of any stored problem, without its code.
//
// Repeats are averaged, over each configuration's latest revision. A failed run
// counts as the worst fitness in the dataset. Attributes that need an optional
// step are left out, and a step's cost is paid once. Unless every input has a
// fold, ten are drawn, the same ones each time.
func FromDataset(data *db.Dataset) (*Scenario, error) {
	s := &Scenario{Table: runs.NewTable(&data.Spec, data.Configurations), timeLimit: data.TimeLimit}
	s.scale.Maximise = data.Spec.Fitness.Goal == problem.Maximise
	readings := s.describeAttributes(data)
	for i, row := range s.results(data) {
		if !slices.ContainsFunc(row.Fitness, finite.Is) {
			continue
		}
		in := &data.Inputs[i]
		row.Group = in.Source
		for _, cost := range in.StepCosts {
			if math.IsNaN(cost) {
				cost = 0
			}
			row.Costs = append(row.Costs, cost)
		}
		for _, k := range readings {
			row.Values, row.Costs = append(row.Values, in.Values[k]), append(row.Costs, in.Costs[k])
		}
		if !slices.ContainsFunc(row.Costs, func(cost float64) bool { return cost > 0 }) {
			row.Costs = nil
		}
		s.Table.Rows, s.Folds, s.names = append(s.Table.Rows, row), append(s.Folds, in.Fold), append(s.names, in.Name)
	}
	if len(s.Folds) == 0 {
		return nil, fmt.Errorf("problem %q has no measurements to learn from", data.Spec.Name)
	}
	if slices.Contains(s.Folds, 0) {
		s.Folds = tabular.DrawFolds(s.Table.Rows, 10)
	}
	if err := s.Table.Validate(); err != nil {
		return nil, err
	}
	return s, nil
}

// describeAttributes returns the index of each column among the spec's readings.
// A row's costs are those of the steps, and then each column's own.
func (s *Scenario) describeAttributes(data *db.Dataset) (readings []int) {
	steps := map[string][]int{}
	for i, step := range data.Steps {
		for _, name := range step.NeededBy {
			steps[name] = append(steps[name], i)
		}
	}
	for k, a := range tabular.Columns(&data.Spec) {
		if slices.ContainsFunc(steps[a.Name], func(i int) bool { return data.Steps[i].Optional }) {
			continue
		}
		s.Table.Attributes = append(s.Table.Attributes, a)
		s.Table.Needs = append(s.Table.Needs, append(slices.Clone(steps[a.Name]), len(data.Steps)+len(readings)))
		readings = append(readings, k)
	}
	return readings
}

// A cell gathers the repeats of one configuration on one input.
type cell struct {
	fitness, accuracy runs.Mean
	cutOff, refused   bool
}

// results returns for each input a row that holds only how the configurations did.
func (s *Scenario) results(data *db.Dataset) []learners.Row {
	width, worst := len(data.Configurations), math.Inf(-1)
	for _, m := range data.Measurements {
		if finite.Is(m.Fitness) {
			worst = max(worst, s.scale.Cost(m.Fitness))
		}
	}
	cells, isCurrent := make([]cell, len(data.Inputs)*width), runs.Current(data)
	for _, m := range data.Measurements {
		switch c := &cells[int(m.Input)*width+int(m.Configuration)]; {
		case !isCurrent(&m):
		case m.Status == problem.NotApplicable:
			c.refused = true
		case m.Status.Failed():
			c.fitness.Add(worst)
		default:
			c.fitness.Add(s.scale.Cost(m.Fitness))
			c.accuracy.Add(m.Accuracy)
			c.cutOff = c.cutOff || m.Status == problem.CutOff
		}
	}
	rows := make([]learners.Row, len(data.Inputs))
	for i, c := range cells {
		row, fitness := &rows[i/width], c.fitness.Value()
		if c.refused && math.IsNaN(fitness) {
			fitness = math.Inf(1)
		}
		row.Fitness = append(row.Fitness, fitness)
		// Under a time limit the penalty is the very score, and no bound to estimate beyond.
		if s.timeLimit == 0 {
			row.Censored = append(row.Censored, c.cutOff)
		}
		if s.Table.Goal != nil {
			row.Accuracy = append(row.Accuracy, c.accuracy.Value())
		}
	}
	return rows
}

// Score returns the fitness of an outcome on a row, its overhead included. A
// run that the overhead pushes past the time limit counts as a time-out. It is
// not finite if the configuration was not measured there, or does not apply.
func (s *Scenario) Score(row int, o learners.Outcome) float64 {
	fitness := s.Table.Rows[row].Fitness[o.Configuration]
	if s.timeLimit > 0 && o.Overhead > 0 && fitness+o.Overhead > s.timeLimit {
		return max(fitness, penalty*s.timeLimit)
	}
	return s.scale.Fitness(fitness + o.Overhead)
}

// BestSingle returns the configuration with the best mean fitness over all
// rows, as ASlib picks it, and that mean. It returns -1 and NaN if none has a
// fitness on every row.
func (s *Scenario) BestSingle() (configuration int, mean float64) {
	configuration, mean = -1, math.NaN()
	for c := range s.Table.Configurations {
		var sum float64
		for _, row := range s.Table.Rows {
			sum += row.Fitness[c]
		}
		if own := sum / float64(len(s.Table.Rows)); finite.Is(own) && (configuration < 0 || own < mean) {
			configuration, mean = c, own
		}
	}
	return configuration, s.scale.Fitness(mean)
}
