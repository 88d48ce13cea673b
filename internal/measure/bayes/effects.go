package bayes

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/attune/attune/internal/lists"
	"github.com/attune/attune/internal/measure/feasible"
	"github.com/attune/attune/internal/run/finite"
	"github.com/attune/attune/problem"
)

// An Effect is what one parameter does to the fitness.
type Effect struct {
	Parameter string
	// Share is its part of the variation that all the parameters cause, alone and
	// together.
	Share   float64
	Matters bool
	// Ordered says that the values are numbers, and that Levels is in their order.
	Ordered bool
	// Levels is empty if the parameter is not in effect in the best configuration.
	Levels []Level
}

// A Level is the fitness to expect at one value of a parameter, with the others
// as in the best configuration. The 95% interval is of the difference from that.
type Level struct {
	Value              problem.Value
	Fitness, Low, High float64
}

const (
	mostLevels = 16
	// effectCells is the number of configurations at which each parameter is varied.
	effectCells = 48
	// A parameter matters if it has leastShare of the variation, or if another
	// value surely loses leastLoss.
	leastShare, leastLoss = 0.02, 0.02
)

func (s *Search) effects(answers []answer, best feasible.Point) []Effect {
	cells := slices.Clone(s.summarise().measured)
	slices.SortStableFunc(cells, func(a, b *cell) int { return cmp.Compare(a.key, b.key) })
	rand.New(rand.NewPCG(s.seed, 1)).Shuffle(len(cells), func(i, j int) { cells[i], cells[j] = cells[j], cells[i] })
	cells = cells[:min(len(cells), effectCells)]
	var effects []Effect
	total := 0.0
	for i := range s.axes {
		a := &s.axes[i]
		if feasible.Count(a.Field) < 2 {
			continue
		}
		values := a.shown(best[i])
		e := Effect{Parameter: a.Name, Ordered: a.ordered(), Share: s.variation(cells, i, values)}
		if !math.IsNaN(best[i]) {
			e.Levels, e.Matters = s.levels(answers, best, i, values)
		}
		total += e.Share
		effects = append(effects, e)
	}
	for i := range effects {
		e := &effects[i]
		if total > 0 {
			e.Share /= total
		}
		e.Matters = e.Matters || e.Share >= leastShare && math.Sqrt(e.Share*total) > s.leastEffect()
	}
	slices.SortStableFunc(effects, func(a, b Effect) int { return cmp.Compare(b.Share, a.Share) })
	return effects
}

// leastEffect returns the standard deviation of the cost that a parameter must
// cause to be told from noise.
func (s *Search) leastEffect() float64 {
	m := s.summarise()
	if m.repeats == 0 {
		return assumedNoise / 2
	}
	return m.noise / 2
}

// shown returns up to mostLevels values, spread over the axis, with one among them.
func (a *axis) shown(with float64) []float64 {
	var values []float64
	if !math.IsNaN(with) {
		values = append(values, with)
	}
	count := int(min(feasible.Count(a.Field), mostLevels))
	for i := range count {
		switch {
		case feasible.Count(a.Field) <= mostLevels:
			values = append(values, feasible.Nth(a.Field, i))
		case i > 0:
			x := feasible.At(a.Field, float64(i-1)/float64(count-2))
			if a.Kind == problem.Float {
				x = min(max(finite.Round(x, 6), a.Min), a.Max)
			}
			values = append(values, x)
		}
	}
	slices.SortFunc(values, func(x, y float64) int { return cmp.Or(cmp.Compare(a.number(x), a.number(y)), cmp.Compare(x, y)) })
	return slices.Compact(values)
}

// variation returns the variance of the cost over the values of a parameter, as
// the mean over some cells.
func (s *Search) variation(cells []*cell, parameter int, values []float64) float64 {
	sum := 0.0
	costs := make([]float64, len(values))
	for _, c := range cells {
		if math.IsNaN(c.point[parameter]) || len(values) < 2 {
			continue
		}
		view := s.valueModel(1).In(c.context.x)
		for i, x := range values {
			p := slices.Clone(c.point)
			s.space.Set(p, parameter, x)
			costs[i] = view.Mean(p)
		}
		sum += stat.PopVariance(costs, nil)
	}
	return sum / float64(len(cells))
}

// levels returns those of the values that are allowed, and whether one is surely
// worse than the best's.
func (s *Search) levels(answers []answer, best feasible.Point, parameter int, values []float64) (levels []Level, worse bool) {
	m := s.summarise()
	answers = lists.Filter(answers, func(a answer) bool { return s.allows(a.in, best) })
	answers = answers[:min(len(answers), 8)]
	base := 0.0
	for _, a := range answers {
		cost, _ := s.cost(a.in, best)
		base += cost / float64(len(answers))
	}
	for _, x := range values {
		p := slices.Clone(best)
		s.space.Set(p, parameter, x)
		var loss, deviation, count float64
		for _, a := range answers {
			if !s.allows(a.in, p) {
				continue
			}
			from, exactFrom := s.cost(a.in, best)
			to, exactTo := s.cost(a.in, p)
			loss += to - from
			if !exactFrom || !exactTo {
				deviation += s.valueModel(1).In(a.in.x).Against(best).Deviation(p, 0)
			}
			count++
		}
		if count == 0 {
			continue
		}
		level := Level{Value: s.axes[parameter].Value(x)}
		level.Fitness, level.Low, level.High = m.interval(base+loss/count, deviation/count)
		levels = append(levels, level)
		worse = worse || (loss-m.quantile()*deviation)/count > leastLoss
	}
	return levels, worse
}
