// Package rank holds the rules by which every part of the tuner compares
// results: what a fitness costs, which of two results is better, and which few
// configurations serve many inputs.
package rank

import (
	"cmp"
	"math"
)

// A Scale turns fitnesses into costs, of which less is better.
type Scale struct {
	Maximise bool
	// Relative says that every fitness is positive and that ratios count. One to
	// maximise is then inverted, and not negated.
	Relative bool
}

// Cost returns the cost of a fitness.
func (s Scale) Cost(fitness float64) float64 {
	switch {
	case !s.Maximise:
		return fitness
	case s.Relative:
		return 1 / fitness
	}
	return -fitness
}

// Fitness returns the fitness of a cost.
func (s Scale) Fitness(cost float64) float64 { return s.Cost(cost) }

// A Result is what a configuration did on an input.
type Result struct {
	// Cost is +Inf or NaN if it gave no result.
	Cost float64
	// Shortfall is by how much it misses the accuracy threshold; 0 if it does not.
	Shortfall float64
}

// Shortfall returns by how much an accuracy misses a threshold. One that is not
// known misses it by more than any other.
func Shortfall(accuracy, threshold float64) float64 {
	if math.IsNaN(accuracy) {
		return math.Inf(1)
	}
	return max(0, threshold-accuracy)
}

// Compare is negative if a is better than b. Any result beats none. Then the
// smaller shortfall wins, and then the smaller cost.
func Compare(a, b Result) int {
	ranA, ranB := a.Cost < math.Inf(1), b.Cost < math.Inf(1)
	switch {
	case ranA && ranB:
		return cmp.Or(cmp.Compare(a.Shortfall, b.Shortfall), cmp.Compare(a.Cost, b.Cost))
	case ranA:
		return -1
	case ranB:
		return 1
	}
	return 0
}

// Shortlist picks up to most candidates, each time the one that most raises the
// weighted mean, over the inputs, of the greatest merit picked. It ends when none
// raises that by more than leastGain. Merits are listed by candidate and then by
// input, and are not negative. Nil weights are all 1.
func Shortlist(merits [][]float64, weights []float64, most int, leastGain float64) []int {
	if len(merits) == 0 {
		return nil
	}
	var picked []int
	reached := make([]float64, len(merits[0]))
	for len(picked) < most {
		best, bestGain := -1, leastGain
		for c, merit := range merits {
			if gain := meanGain(merit, reached, weights); gain > bestGain {
				best, bestGain = c, gain
			}
		}
		if best < 0 {
			break
		}
		picked = append(picked, best)
		for i, merit := range merits[best] {
			reached[i] = max(reached[i], merit)
		}
	}
	return picked
}

func meanGain(merits, reached, weights []float64) float64 {
	var sum, total float64
	for i, merit := range merits {
		weight := 1.0
		if weights != nil {
			weight = weights[i]
		}
		sum += weight * max(0, merit-reached[i])
		total += weight
	}
	return sum / total
}
