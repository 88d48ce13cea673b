package table

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/attune/attune/internal/measure/race"
	"github.com/attune/attune/internal/measure/worker"
	"github.com/attune/attune/internal/run/finite"
	"github.com/attune/attune/internal/table/rank"
	"github.com/attune/attune/problem"
	"github.com/attune/attune/validate"
)

// usualNoise is assumed of times that were not repeated, as the shipped ones.
const usualNoise = 0.02

// Cost returns the typical cost of a result: +Inf if it does not apply, and
// NaN if there is none.
func (s *Space) Cost(r *worker.Result) float64 {
	switch {
	case r == nil:
		return math.NaN()
	case r.Status == problem.NotApplicable:
		return math.Inf(1)
	case len(r.Fitness) == 0:
		return math.NaN()
	}
	return s.typical(r.Fitness)
}

func (s *Space) scale() rank.Scale { return worker.ScaleOf(s.Problem.Fitness) }

func (s *Space) typical(fitness []float64) float64 {
	if worker.Levels(s.Problem) {
		return race.BetterHalf(fitness)
	}
	var buffer [16]float64
	costs := buffer[:0]
	for _, x := range fitness {
		costs = append(costs, s.scale().Cost(x))
	}
	return race.Typical(costs)
}

// accuracy returns the mean accuracy of a result, or NaN.
func accuracy(r *worker.Result) float64 {
	if r == nil {
		return math.NaN()
	}
	return stat.Mean(r.Accuracy, nil)
}

// Rank returns a result in the form in which results are compared.
func (s *Space) Rank(r *worker.Result) rank.Result {
	if r == nil || r.Status != problem.OK || len(r.Fitness) == 0 {
		return rank.Result{Cost: math.Inf(1)}
	}
	ranked := rank.Result{Cost: s.Cost(r)}
	if goal := s.Problem.Accuracy; goal != nil {
		ranked.Shortfall = rank.Shortfall(accuracy(r), goal.Threshold)
	}
	return ranked
}

// Good reports whether a result is measured, right and accurate enough.
func (s *Space) Good(r *worker.Result) bool {
	ranked := s.Rank(r)
	return finite.Is(ranked.Cost) && ranked.Shortfall == 0
}

// Best returns the cost of o's best result, or +Inf if nothing ran.
func (s *Space) Best(o *Observation) float64 {
	best := s.Rank(nil)
	for _, r := range o.Results {
		if ranked := s.Rank(r); rank.Compare(ranked, best) < 0 {
			best = ranked
		}
	}
	return best.Cost
}

// Slowdowns holds each configuration's cost on an input, over the best one's.
type Slowdowns map[*Configuration]float64

// Slowdowns returns those on o, and for all that were left out there, those on
// its smaller version. A configuration that was left out is never taken for the best.
func (s *Space) Slowdowns(o *Observation, smaller Slowdowns) Slowdowns {
	const leftOut = 1.05
	all := Slowdowns{}
	for c, slowdown := range smaller {
		all[c] = max(slowdown, leftOut)
	}
	best := s.Best(o)
	for c, r := range o.Results {
		all[c] = math.Inf(1)
		if cost := s.Cost(r); !math.IsNaN(cost) && finite.Is(best) {
			all[c] = max(1, 1/validate.Share(best, cost))
		}
	}
	return all
}

// Noise returns by what share two runs of one configuration on one input
// typically differ. It is 0 for an exact fitness.
func (h *History) Noise() float64 {
	var gaps []float64
	for _, o := range h.Training {
		for _, r := range o.Results {
			if r.Status == problem.OK && len(r.Fitness) >= 2 {
				a, b := h.Space.scale().Cost(r.Fitness[0]), h.Space.scale().Cost(r.Fitness[1])
				gaps = append(gaps, 1-validate.Share(min(a, b), max(a, b)))
			}
		}
	}
	switch {
	case len(gaps) > 0:
		slices.Sort(gaps)
		return gaps[len(gaps)/2]
	case h.Space.Timed:
		return usualNoise
	}
	return 0
}

// Tolerance returns the slowdown on one input that says nothing of a
// configuration. Noise beyond the usual is left for many inputs to average out.
func (h *History) Tolerance() float64 { return 1 + min(h.Noise(), usualNoise) }
