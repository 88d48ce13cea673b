package table

import (
	"cmp"
	"slices"

	"github.com/attune/attune/internal/measure/worker"
	"github.com/attune/attune/internal/run/finite"
	"github.com/attune/attune/internal/table/rank"
	"github.com/attune/attune/model"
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

// Bests returns the best configuration on each training input.
func (h *History) Bests() []Best {
	var all []Best
	s := h.Space
	for _, o := range h.Training {
		ran := slices.DeleteFunc(h.Usable(o.Configurations()), func(c *Configuration) bool { return !finite.Is(s.Rank(o.Results[c]).Cost) })
		if len(ran) == 0 {
			continue
		}
		fitness := func(c *Configuration) float64 { return s.scale().Fitness(s.Cost(o.Results[c])) }
		best := slices.MinFunc(ran, func(a, b *Configuration) int { return rank.Compare(s.Rank(o.Results[a]), s.Rank(o.Results[b])) })
		b := Best{Input: worker.Label(o.Input), Configuration: best.text, Fitness: fitness(best), Short: !s.Good(o.Results[best])}
		if slices.Contains(ran, s.Default) {
			standard := fitness(s.Default)
			b.Default = &standard
		}
		all = append(all, b)
	}
	return all
}

// A Region is a decade of sizes, and the algorithms that a model chooses there.
type Region struct {
	From    int64   `json:"from"`
	Choices []Usage `json:"choices"`
}

// Usage is how often an algorithm is chosen.
type Usage struct {
	Algorithm string  `json:"algorithm"`
	Share     float64 `json:"share"`
}

// Regions returns what a model learned from h chooses on the training inputs,
// or nil if they have no sizes.
func (h *History) Regions(m *model.Model) []Region {
	t, entries := h.Tabulate()
	if !slices.ContainsFunc(entries, func(e Entry) bool { return e.Input.Size > 1 }) {
		return nil
	}
	var regions []Region
	configurations := h.Space.Ranked(m)
	for i, e := range entries {
		from := validate.DecadeOf(e.Input.Size)
		r, found := slices.BinarySearchFunc(regions, from, func(r Region, from int64) int { return cmp.Compare(r.From, from) })
		if !found {
			regions = slices.Insert(regions, r, Region{From: from})
		}
		name := configurations[t.Evaluate(m, &t.Rows[i]).Configuration].algorithm()
		choices := &regions[r].Choices
		u := slices.IndexFunc(*choices, func(u Usage) bool { return u.Algorithm == name })
		if u < 0 {
			u, *choices = len(*choices), append(*choices, Usage{Algorithm: name})
		}
		(*choices)[u].Share += e.weight
	}
	for _, r := range regions {
		total := 0.0
		for _, u := range r.Choices {
			total += u.Share
		}
		for i := range r.Choices {
			r.Choices[i].Share /= total
		}
		slices.SortStableFunc(r.Choices, func(a, b Usage) int { return cmp.Compare(b.Share, a.Share) })
	}
	return regions
}
