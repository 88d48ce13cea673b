package bayes

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/attune/attune/internal/run/finite"
	"github.com/attune/attune/problem"
)

// A scale turns a fitness into a cost, of which less is better, and on which
// effects and noise are about the same size everywhere: the logarithm, unless
// the fitness is ever zero or changes its sign.
type scale struct {
	goal float64 // 1 to minimise, −1 to maximise
	// sign is that of every fitness. If it is 0, the scale is linear up to about
	// unit, and logarithmic beyond.
	sign, unit float64
}

func newScale(goal problem.Goal, cells []*cell) scale {
	s := scale{goal: 1, unit: 1}
	if goal == problem.Maximise {
		s.goal = -1
	}
	least, most, logs, count := math.Inf(1), math.Inf(-1), 0.0, 0.0
	for _, c := range cells {
		for _, all := range [][]float64{c.fitnesses, c.bounds} {
			for _, x := range all {
				least, most = min(least, x), max(most, x)
			}
		}
	}
	if least > 0 || most < 0 {
		s.sign = math.Copysign(1, least)
		return s
	}
	for _, c := range cells {
		if len(c.fitnesses) > 0 && c.fitnesses[0] != 0 {
			logs += math.Log(math.Abs(c.fitnesses[0]))
			count++
		}
	}
	s.unit = math.Exp(logs / max(count, 1))
	return s
}

func (s scale) cost(fitness float64) float64 {
	if s.sign == 0 {
		return s.goal * math.Asinh(min(max(fitness/s.unit, -math.MaxFloat64), math.MaxFloat64))
	}
	return s.goal * s.sign * math.Log(s.sign*fitness)
}

func (s scale) fitness(cost float64) float64 {
	if s.sign == 0 {
		return s.unit * math.Sinh(s.goal*cost)
	}
	return s.sign * math.Exp(s.goal*s.sign*cost)
}

// assumedNoise is the standard deviation of a run's cost that the figures reckon
// with before any run was repeated.
const assumedNoise = 0.05

// A summary is what follows from the results without a model.
type summary struct {
	scale
	// measured holds the cells that have a cost.
	measured []*cell
	// several says that they are in more than one context.
	several bool
	// repeats counts the runs of this host that finished again, and noise is the
	// standard deviation of a run's cost among them.
	repeats int
	noise   float64
	// exact says that enough repeats have agreed, and none has not.
	exact bool
	// lossesSet says that the cells have their losses, and measured is in their order.
	lossesSet bool
}

// summarise returns the summary, having set each cell's cost.
func (s *Search) summarise() *summary {
	if s.summary != nil {
		return s.summary
	}
	m := &summary{scale: newScale(s.spec.Fitness.Goal, s.cells)}
	var costs []float64
	squares, coarse := 0.0, true
	for _, c := range s.cells {
		c.cost, c.good = math.NaN(), s.isGood(c)
		if len(c.fitnesses)+len(c.bounds) == 0 {
			continue
		}
		m.measured = append(m.measured, c)
		m.several = m.several || c.context != m.measured[0].context
		costs = costs[:0]
		for _, all := range [][]float64{c.fitnesses, c.bounds} {
			for _, x := range all {
				costs = append(costs, m.cost(x))
			}
		}
		c.cost = costs[0]
		if slices.Min(costs) < slices.Max(costs) {
			c.cost = stat.Mean(costs, nil)
		}
		if n := len(c.fitnesses); n > 1 && c.context.here {
			m.repeats += n - 1
			coarse = coarse && finite.Round(c.fitnesses[0], 3) == c.fitnesses[0]
			if slices.Min(c.fitnesses) < slices.Max(c.fitnesses) {
				squares += float64(n-1) * stat.Variance(costs[:n], nil)
			}
		}
	}
	// A number of few digits can come twice by chance, and a clock is never exact.
	m.exact = squares == 0 && (m.repeats >= leastRepeats || m.repeats > 0 && !s.timed() && (!coarse || m.repeats > 1))
	m.noise = math.Sqrt(squares / float64(max(m.repeats, 1)))
	for _, c := range m.measured {
		if len(c.fitnesses) == 0 {
			c.cost = beyond(c)
		}
	}
	s.summary = m
	s.guide.current, s.value.current, s.failure.current, s.accuracy.current = nil, nil, nil, nil
	return m
}

func (s *Search) timed() bool {
	return s.spec.Fitness == problem.Time || s.spec.Fitness == problem.CPUTime
}

// beyond returns the cost to expect of a cell that was cut off: the mean of the
// finished ones that are past its bound.
func beyond(c *cell) float64 {
	sum, count := 0.0, 0.0
	for _, other := range c.context.list {
		if len(other.fitnesses) > 0 && other.cost > c.cost {
			sum += other.cost
			count++
		}
	}
	if count == 0 {
		return c.cost
	}
	return sum / count
}

func (s *Search) isGood(c *cell) bool {
	if len(c.fitnesses) <= len(c.bounds) || c.failures > 0 || len(s.banned) > 0 && s.banned[c.key] {
		return false
	}
	a := s.spec.Accuracy
	if a == nil {
		return true
	}
	met := 0.0
	for _, x := range c.accuracies {
		if x >= a.Threshold {
			met++
		}
	}
	return met >= cmp.Or(a.Satisfaction, 0.95)*float64(len(c.accuracies))
}

// Exact reports whether repeats have shown the fitness to be free of noise.
func (s *Search) Exact() bool { return s.summarise().exact }

// deviation returns the standard deviation to reckon with for the mean of some
// runs. It errs on the high side while it rests on few repeats.
func (m *summary) deviation(runs int) float64 {
	return m.noise * math.Sqrt((1+1/float64(max(m.repeats, 1)))/float64(max(runs, 1)))
}
