package table

import (
	"slices"

	"github.com/attune/attune/internal/measure/worker"
	"github.com/attune/attune/internal/run/finite"
	"github.com/attune/attune/internal/table/rank"
	"github.com/attune/attune/model"
	"github.com/attune/attune/problem"
	"github.com/attune/attune/validate"
)

// A Best is the best configuration that was measured on an input.
type Best struct {
	Input         string  `json:"input"`
	Configuration string  `json:"configuration"`
	Fitness       float64 `json:"fitness"`
	// Default is the fitness of the default configuration, if that ran.
	Default *float64 `json:"default,omitempty"`
	// Short says that no configuration met the accuracy threshold, and that
	// this is the most accurate.
	Short bool `json:"short,omitempty"`
}

// Bests returns the best configuration on each training input. Of a dear problem
// it is the search's recommendation, with the model's estimates.
func (h *History) Bests() []Best {
	var all []Best
	if !h.Dear() {
		for _, o := range h.Training {
			if c := h.bestMeasured(o); c != nil {
				all = append(all, h.bestOn(o, c))
			}
		}
		return all
	}
	m := h.modelOfStored()
	for i := 0; m.model != nil && i < len(m.inputs); i++ {
		c := h.recommended(i)
		if c == nil {
			continue
		}
		compared := []*Configuration{c}
		if standard := h.Space.Default; m.observations[i].Results[standard] != nil {
			compared = append(compared, standard)
		}
		if expected := h.Space.estimated(m.model, m.observations[i], compared); expected.Results[c].Status == problem.OK {
			all = append(all, h.bestOn(expected, c))
		}
	}
	return all
}

// bestMeasured returns the best configuration that ran on o and may be chosen, or nil.
func (h *History) bestMeasured(o *Observation) *Configuration {
	ran := slices.DeleteFunc(o.Configurations(), func(c *Configuration) bool {
		return !c.Admitted || h.RuledOut(c) || !finite.Is(h.Space.Rank(o.Results[c]).Cost)
	})
	if len(ran) == 0 {
		return nil
	}
	h.Space.sortByRank(ran, o)
	return ran[0]
}

func (s *Space) sortByRank(configurations []*Configuration, o *Observation) {
	slices.SortStableFunc(configurations, func(a, b *Configuration) int { return rank.Compare(s.Rank(o.Results[a]), s.Rank(o.Results[b])) })
}

func (h *History) bestOn(o *Observation, c *Configuration) Best {
	s := h.Space
	b := Best{Input: worker.Label(o.Input), Configuration: c.text, Fitness: s.scale().Fitness(s.Cost(o.Results[c])), Short: !s.Good(o.Results[c])}
	if cost := s.Rank(o.Results[s.Default]).Cost; finite.Is(cost) && !h.RuledOut(s.Default) {
		b.Default = new(s.scale().Fitness(cost))
	}
	return b
}

// Regions returns, by the start of each decade of size, the share of the training
// inputs on which a model learned from h chooses each algorithm. It returns nil if
// they have no sizes.
func (h *History) Regions(m *model.Model) map[int64]map[string]float64 {
	t, entries := h.Tabulate()
	if !slices.ContainsFunc(entries, func(e Entry) bool { return e.Input.Size > 1 }) {
		return nil
	}
	totals := map[int64]float64{}
	regions := map[int64]map[string]float64{}
	for _, e := range entries {
		from := validate.DecadeOf(e.Input.Size)
		totals[from] += e.weight
		regions[from] = map[string]float64{}
	}
	configurations := h.Space.Ranked(m)
	for i, e := range entries {
		from := validate.DecadeOf(e.Input.Size)
		name := configurations[t.Evaluate(m, &t.Rows[i]).Configuration].algorithm()
		regions[from][name] += e.weight / totals[from]
	}
	return regions
}
