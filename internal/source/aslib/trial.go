package aslib

import (
	"context"
	"math"
	"slices"

	"github.com/attune/attune/internal/table"
	"github.com/attune/attune/learners"
	"github.com/attune/attune/validate"
)

// Names returns the instance of each row.
func (s *Scenario) Names() []string { return s.names }

// costs returns a row's fitnesses, with +Inf for what was not measured.
func (s *Scenario) costs(row int) []float64 {
	costs := slices.Clone(s.Table.Rows[row].Fitness)
	for c := range costs {
		if math.IsNaN(costs[c]) {
			costs[c] = math.Inf(1)
		}
	}
	return costs
}

// Trial scores learning on the scenario's own folds, with a case for each row.
// The best single configuration is picked on all inputs, as ASlib does.
func (s *Scenario) Trial(ctx context.Context, o learners.Options, freeAttributes bool) (*validate.Trial, error) {
	table := s.Table
	if freeAttributes {
		table = table.WithoutCosts()
	}
	nested, err := learners.Nested(ctx, table, s.Folds, o)
	if err != nil {
		return nil, err
	}
	t := &validate.Trial{Maximise: s.scale.Maximise, Ours: validate.Strategy{Name: "two-level"}}
	for _, c := range table.Configurations {
		name := c.Text // of a problem that was imported from Go, and has no parameter
		if len(c.Settings) > 0 {
			name = c.Settings[0].Value
		}
		t.Algorithms = append(t.Algorithms, name)
	}
	single, _ := s.BestSingle()
	if single >= 0 {
		t.BestSingle.Name = t.Algorithms[single]
	}
	for i, outcome := range nested.Outcomes {
		costs := s.costs(i)
		t.Cases = append(t.Cases, validate.Case{Pick: costs, Score: costs})
		t.BestSingle.Choices = append(t.BestSingle.Choices, validate.Choice{Configuration: single})
		t.Ours.Choices = append(t.Ours.Choices, validate.Choice{Configuration: outcome.Configuration, Whole: s.scale.Cost(s.Score(i, outcome))})
	}
	return t, nil
}

// Bests returns the best configuration on each instance.
func (s *Scenario) Bests() (all []table.Best) {
	for i, name := range s.names {
		costs := s.costs(i)
		c := slices.Index(costs, slices.Min(costs))
		all = append(all, table.Best{Input: name, Configuration: s.Table.Configurations[c].Text, Fitness: s.scale.Fitness(costs[c])})
	}
	return all
}
