package report

import (
	"cmp"
	"slices"
	"strings"
)

const (
	mostMistakes   = 10
	mostAttributes = 40
	// Up to this many inputs are listed one by one.
	fewInputs = 20
)

// A verdict sets the predictor's choice on an input beside the best.
type verdict struct {
	Input                      string
	Chosen, Best               chip
	ChosenFitness, BestFitness string
	Share                      float64
	Inaccurate                 bool
}

func (s *section) verdictOf(r row) verdict {
	return verdict{
		Input: r.Label, Chosen: s.chipOf(r.ours), Best: s.chipOf(r.oracle), Share: r.share(r.ours.cost), Inaccurate: r.fallsShort(),
		ChosenFitness: s.amount(s.fitness(r.ours.cost)), BestFitness: s.amount(s.fitness(r.oracle.cost)),
	}
}

// Mistakes returns the costliest mispredictions: those that miss the accuracy,
// then those that lose most, by the measure that the learners minimise.
func (s *section) Mistakes() []verdict {
	relative := !slices.ContainsFunc(s.Compared(), func(score Score) bool { return !score.Relative })
	lost := func(r row) float64 {
		if relative {
			return 1 - r.share(r.ours.cost)
		}
		return r.ours.cost - r.oracle.cost
	}
	rows := slices.DeleteFunc(slices.Clone(s.counted()), func(r row) bool { return !r.fallsShort() && lost(r) <= 0 })
	slices.SortStableFunc(rows, func(a, b row) int {
		switch {
		case a.fallsShort() == b.fallsShort():
			return cmp.Compare(lost(b), lost(a))
		case a.fallsShort():
			return -1
		}
		return 1
	})
	return mapped(rows[:min(len(rows), mostMistakes)], s.verdictOf)
}

// EachInput returns a verdict for every input, if they are few.
func (s *section) EachInput() []verdict {
	if rows := s.all(); len(rows) <= fewInputs {
		return mapped(rows, s.verdictOf)
	}
	return nil
}

// A price is what one of the model's columns costs.
type price struct {
	Name string
	// Median and Most are times, and Share is the median cost over the oracle's
	// time, if the fitness is one.
	Median, Most, Share string
	// Asked is the share of inputs on which the predictor computes it.
	Asked  float64
	median float64
}

// A priceList holds the columns that cost something, and names the others.
type priceList struct {
	Prices  []price
	Omitted int
	Free    string
}

// Prices returns nil for a problem without attributes.
func (s *section) Prices() *priceList {
	rows, attributes := spaced(s.scored, mostMapped), s.Model.Attributes
	if len(rows) == 0 || len(attributes) == 0 {
		return nil
	}
	asked := make([]float64, len(attributes))
	for _, r := range rows {
		seen := map[int]bool{}
		s.Model.Choose(func(column int) float64 { seen[column] = true; return r.Values[column] })
		for column := range seen {
			asked[column] += 1 / float64(len(rows))
		}
	}
	list := new(priceList)
	var free []string
	for column, a := range attributes {
		var costs, shares []float64
		for _, r := range rows {
			if r.Costs != nil {
				costs, shares = append(costs, r.Costs[column]), append(shares, r.Costs[column]/r.oracle.cost)
			}
		}
		if costs, shares = sortedFinite(costs), sortedFinite(shares); len(costs) == 0 || costs[len(costs)-1] == 0 {
			free = append(free, a.Label())
			continue
		}
		p := price{Name: a.Label(), median: costs[len(costs)/2], Most: seconds(costs[len(costs)-1]), Asked: asked[column], Share: "–"}
		if p.Median = seconds(p.median); s.IsTime() && len(shares) > 0 {
			p.Share = digits(100*shares[len(shares)/2], 2) + "%"
		}
		list.Prices = append(list.Prices, p)
	}
	slices.SortStableFunc(list.Prices, func(a, b price) int {
		return cmp.Or(cmp.Compare(b.Asked, a.Asked), cmp.Compare(b.median, a.median))
	})
	list.Omitted = max(0, len(list.Prices)-mostAttributes)
	list.Prices, list.Free = list.Prices[:len(list.Prices)-list.Omitted], strings.Join(free, ", ")
	return list
}
