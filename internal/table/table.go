package table

import (
	"slices"

	"github.com/attune/attune/internal/run/finite"
	"github.com/attune/attune/internal/table/rank"
	"github.com/attune/attune/internal/table/tabular"
	"github.com/attune/attune/learners"
	"github.com/attune/attune/problem"
)

const (
	// stepSeconds is what one step of a prediction takes.
	stepSeconds = 1e-9
	// A table has up to maxConfigurations that pay, or all of fewConfigurations.
	maxConfigurations = 28
	fewConfigurations = 5
	// A configuration pays if it adds more than the noise on one input in rareInputs.
	rareInputs = 100
)

// Paying returns the candidates that earn their place, in the order of what each
// adds to those before it.
func (h *History) Paying() []*Configuration { return h.paying(h.entries(), h.Candidates()) }

func (h *History) paying(entries []Entry, candidates []*Configuration) []*Configuration {
	tolerance := h.Tolerance()
	if len(entries) < LeastToLearn {
		tolerance = 1 // each input's winner is an answer
	}
	shares, weights := make([][]float64, len(candidates)), make([]float64, len(entries))
	for k, c := range candidates {
		shares[k] = make([]float64, len(entries))
		for i, e := range entries {
			if r := e.Results[c]; h.Space.Good(r) || r == nil && e.Slowdowns[c] > 0 {
				shares[k][i] = min(1, tolerance/e.Slowdowns[c])
			}
			weights[i] = e.weight
		}
	}
	var chosen []*Configuration
	for _, k := range rank.Shortlist(shares, weights, maxConfigurations, (tolerance-1)/rareInputs) {
		chosen = append(chosen, candidates[k])
	}
	return chosen
}

// columns returns the configurations of the table. Where results can fall short
// of an accuracy, a slow one may be needed though it never wins, so all stay.
func (h *History) columns(entries []Entry) []*Configuration {
	s, candidates := h.Space, h.Candidates()
	chosen := h.paying(entries, candidates)
	for _, c := range candidates {
		needed := s.Problem.Accuracy != nil || slices.Contains(s.fallbacks, c) || c == s.Default || len(candidates) <= fewConfigurations
		measured := slices.ContainsFunc(entries, func(e Entry) bool { return e.Results[c] != nil && e.Results[c].Status != problem.CutOff })
		if needed && measured && !slices.Contains(chosen, c) {
			chosen = append(chosen, c)
		}
	}
	return chosen
}

// Table returns what the learners learn from. Its configurations stand in the
// order of what each adds, and shipped inputs are marked as for training only.
func (h *History) Table() *learners.Table {
	t, _ := h.Tabulate()
	return t
}

// Tabulate returns the table, and the entry of each of its rows.
func (h *History) Tabulate() (*learners.Table, []Entry) {
	s := h.Space
	var entries []Entry
	var columns []*Configuration
	if h.Dear() {
		entries, columns = h.estimates()
	} else {
		entries = h.entries()
		columns = h.columns(entries)
	}
	t := s.tabulate(entries, columns)
	if !s.FallsThrough {
		tabular.Complete(t, s.Problem, ValuesOf(columns), func(values problem.Values) bool {
			c := s.Configuration(values)
			return c.Admitted && !h.RuledOut(c)
		})
	}
	return t, entries
}

func (s *Space) tabulate(entries []Entry, columns []*Configuration) *learners.Table {
	p := s.Problem
	t := &learners.Table{Problem: p.Name, Attributes: tabular.Columns(&p.Spec), Parameters: tabular.Parameters(&p.Spec)}
	for _, c := range columns {
		t.Configurations = append(t.Configurations, tabular.Configuration(c.Values))
		if p.Terms != nil {
			t.Terms = append(t.Terms, tabular.Terms(t.Attributes, p.Terms(c.Values)))
		}
	}
	if s.Timed {
		t.StepCost = stepSeconds
	}
	if a := p.Accuracy; a != nil {
		t.Goal = &learners.Goal{Threshold: a.Threshold, Satisfaction: a.Satisfaction}
	}
	for _, e := range entries {
		t.Rows = append(t.Rows, s.row(e, columns))
	}
	s.useRatios(t)
	return t
}

func (s *Space) row(e Entry, columns []*Configuration) learners.Row {
	row := learners.Row{Group: GroupOf(e.Input), Weight: e.weight, TrainOnly: e.shipped, Values: e.Values}
	if s.Timed {
		row.Costs = e.Costs
	}
	best := s.Best(e.Observation)
	for _, c := range columns {
		r := e.Results[c]
		row.Fitness = append(row.Fitness, e.estimate(s, c, best))
		row.Censored = append(row.Censored, r != nil && r.Status == problem.CutOff)
		if s.Problem.Accuracy != nil {
			row.Accuracy = append(row.Accuracy, accuracy(r))
		}
	}
	return row
}

// useRatios makes the losses shares of the best, as validation has them, if every
// fitness is positive. As differences, the inputs with the greatest fitness would
// decide alone.
func (s *Space) useRatios(t *learners.Table) {
	notPositive := func(cost float64) bool { return finite.Is(cost) && s.scale().Fitness(cost) <= 0 }
	t.Relative = !slices.ContainsFunc(t.Rows, func(r learners.Row) bool { return slices.ContainsFunc(r.Fitness, notPositive) })
	for _, r := range t.Rows {
		for i, cost := range r.Fitness {
			r.Fitness[i] = s.CostIn(t, cost)
		}
	}
}

// CostIn returns a cost as the table has it.
func (s *Space) CostIn(t *learners.Table, cost float64) float64 {
	if !finite.Is(cost) {
		return cost
	}
	scale := s.scale()
	return rank.Scale{Maximise: scale.Maximise, Relative: t.Relative}.Cost(scale.Fitness(cost))
}
