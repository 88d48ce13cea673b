package campaign

import (
	"cmp"
	"maps"
	"math"
	"slices"

	measure "github.com/attune/attune/internal/measure/worker"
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

// Bests returns the best configuration on each training input.
func (h *History) Bests() []Best {
	var all []Best
	s := h.Space
	for _, o := range h.Training {
		var best *measure.Result
		b := Best{Input: measure.Label(o.Input)}
		for _, text := range slices.Sorted(maps.Keys(o.Results)) {
			r := o.Results[text]
			if _, failed := h.failed[text]; failed || r.Status != problem.OK || !s.admits(text) {
				continue
			}
			fitness := measure.Cost(s.Problem.Fitness, s.cost(r))
			if text == s.standard {
				b.Default = &fitness
			}
			if best == nil || s.better(r, best) {
				best, b.Configuration, b.Fitness, b.Short = r, text, fitness, !s.good(r)
			}
		}
		if best != nil && !math.IsNaN(b.Fitness) {
			all = append(all, b)
		}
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
	t, entries := h.table()
	if !slices.ContainsFunc(entries, func(e tableEntry) bool { return e.Input.Size > 1 }) {
		return nil
	}
	var regions []Region
	for i, e := range entries {
		from := validate.DecadeOf(e.Input.Size)
		r, found := slices.BinarySearchFunc(regions, from, func(r Region, from int64) int { return cmp.Compare(r.From, from) })
		if !found {
			regions = slices.Insert(regions, r, Region{From: from})
		}
		name := algorithmOf(t.Configurations[t.Evaluate(m, &t.Rows[i]).Configuration].Text)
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
