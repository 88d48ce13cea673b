package report

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/attune/attune/internal/lists"
	"github.com/attune/attune/internal/output/phrase"
	"github.com/attune/attune/learners"
)

const (
	mostMistakes   = 10
	mostAttributes = 20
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
		Input: r.Label, Chosen: s.chipOf(r.ours.algorithm, r.ours.configuration), Best: s.chipOf(r.oracle.algorithm, r.oracle.configuration),
		Share: r.share(r.ours.cost), Inaccurate: r.fallsShort(),
		ChosenFitness: s.amount(s.fitness(r.ours.cost)), BestFitness: s.amount(s.fitness(r.oracle.cost)),
	}
}

// Mistakes returns the costliest mispredictions: those that miss the accuracy,
// then those that lose most, by the measure that the learners minimise.
func (s *section) Mistakes() []verdict {
	relative := !slices.ContainsFunc(s.Compared(), func(score learners.Score) bool { return !score.Relative })
	lost := func(r row) float64 {
		if relative {
			return 1 - r.share(r.ours.cost)
		}
		return r.ours.cost - r.oracle.cost
	}
	rows := lists.Filter(s.counted(), func(r row) bool { return r.fallsShort() || lost(r) > 0 })
	slices.SortStableFunc(rows, func(a, b row) int {
		switch {
		case a.fallsShort() == b.fallsShort():
			return cmp.Compare(lost(b), lost(a))
		case a.fallsShort():
			return -1
		}
		return 1
	})
	return lists.Map(rows[:min(len(rows), mostMistakes)], s.verdictOf)
}

// EachInput returns a verdict for every input, if they are few.
func (s *section) EachInput() []verdict {
	if rows := s.all(); len(rows) <= fewInputs {
		return lists.Map(rows, s.verdictOf)
	}
	return nil
}

// A price is what an attribute costs. Its texts have a figure for each level.
type price struct {
	Name string
	// Asked is the share of inputs on which the predictor computes it, Cost the
	// median time for that, and Share the median of that over the oracle's time.
	Asked, Cost, Share []string
	asked, cost        float64
}

// A priceList holds the attributes that cost something, and names the others.
type priceList struct {
	Prices  []price
	Omitted int
	Free    string
	// Levels names the figures of a price, if some price has several.
	Levels []string
}

// Prices returns nil for a problem without attributes.
func (s *section) Prices() *priceList {
	rows, attributes := spaced(s.all(), mostMapped), s.Model.Attributes
	if len(attributes) == 0 {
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
	rows = lists.Filter(rows, func(r row) bool { return r.Costs != nil })
	list := new(priceList)
	var free []string
	for _, columns := range columnsByName(attributes) {
		p := price{Name: attributes[columns[0]].Name}
		for _, column := range columns {
			cost, share := median(lists.Map(rows, func(r row) float64 { return r.Costs[column] })), "–"
			if s.IsTime() {
				share = phrase.Digits(100*median(lists.Map(rows, func(r row) float64 { return r.Costs[column] / r.oracle.cost })), 2) + "%"
			}
			p.Asked, p.Cost, p.Share = append(p.Asked, phrase.Percent(asked[column])), append(p.Cost, phrase.Seconds(cost)), append(p.Share, share)
			p.asked, p.cost = p.asked+asked[column], max(p.cost, cost)
		}
		if slices.ContainsFunc(rows, func(r row) bool { return r.Costs[columns[len(columns)-1]] > 0 }) {
			list.Prices = append(list.Prices, p)
		} else {
			free = append(free, p.Name)
		}
	}
	slices.SortStableFunc(list.Prices, func(a, b price) int { return cmp.Or(cmp.Compare(b.asked, a.asked), cmp.Compare(b.cost, a.cost)) })
	list.Omitted = max(0, len(list.Prices)-mostAttributes)
	list.Prices, list.Free = list.Prices[:len(list.Prices)-list.Omitted], strings.Join(free, ", ")
	for _, p := range list.Prices {
		for len(p.Cost) > 1 && len(list.Levels) < len(p.Cost) {
			list.Levels = append(list.Levels, "level "+strconv.Itoa(len(list.Levels)+1))
		}
	}
	return list
}

// median returns that of the finite values, or 0.
func median(values []float64) float64 {
	values = sortedFinite(values)
	if len(values) > 0 {
		return values[len(values)/2]
	}
	return 0
}
