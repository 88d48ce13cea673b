package learners

import (
	"cmp"
	"math"
	"slices"
)

// fitnessAt returns the fitness that has the given loss against best.
func (t *Table) fitnessAt(loss, best float64) float64 {
	if t.Relative {
		return best / max(1-loss, 1e-9)
	}
	return best + loss
}

// estimateCensored replaces each lower bound by what its configuration loses on
// average in the finished runs that lose more than the bound does. Without such
// runs, the bound's distance from the best is doubled.
func (c *preparedTable) estimateCensored() {
	for k := range c.Configurations {
		var finished []float64
		var censored []*example
		for i := range c.examples {
			switch e := &c.examples[i]; {
			case !e.measured(k):
			case !e.censored(k):
				finished = append(finished, c.loss(e.Fitness[k], e.best))
			case k != e.label:
				censored = append(censored, e)
			}
		}
		if len(censored) == 0 {
			continue
		}
		slices.Sort(finished)
		tails := make([]float64, len(finished)+1)
		for i, loss := range slices.Backward(finished) {
			tails[i] = tails[i+1] + loss
		}
		for _, e := range censored {
			bound := max(e.Fitness[k], e.best)
			e.fitness[k] = bound + (bound - e.best)
			if i, _ := slices.BinarySearch(finished, c.loss(bound, e.best)); i < len(finished) {
				e.fitness[k] = max(bound, c.fitnessAt(tails[i]/float64(len(finished)-i), e.best))
			}
		}
	}
}

const (
	maxDonors  = 128 // rows of a configuration among which neighbours are sought
	neighbours = 3
)

// estimateUnmeasured gives a configuration that was not run on a row its mean
// loss on the nearest rows where it was, and its accuracy on the very nearest,
// so that it falls short about as often as where it ran. One that was never run
// gets the greatest loss in the table.
func (c *preparedTable) estimateUnmeasured() {
	if !slices.ContainsFunc(c.examples, func(e example) bool { return slices.ContainsFunc(e.Fitness, math.IsNaN) }) {
		return
	}
	values := make([][]float64, len(c.examples))
	donors := make([][]int32, len(c.Configurations))
	worst := 0.0
	for _, i := range shuffled(c.all(), newRandom(0, "donors")) {
		e := &c.examples[i]
		values[i] = e.Values
		for k := range donors {
			if e.measured(k) {
				worst = max(worst, c.loss(e.fitness[k], e.best))
				if len(donors[k]) < maxDonors {
					donors[k] = append(donors[k], i)
				}
			}
		}
	}
	points := normalize(c.Attributes, values)
	distances := make([]float64, len(points)) // from the row in measuredFrom
	measuredFrom := make([]int, len(points))
	for i := range c.examples {
		e := &c.examples[i]
		distance := func(donor int32) float64 {
			if measuredFrom[donor] != i+1 {
				measuredFrom[donor], distances[donor] = i+1, squaredDistance(points[i], points[donor])
			}
			return distances[donor]
		}
		for k, f := range e.Fitness {
			if !math.IsNaN(f) {
				continue
			}
			near := closest(donors[k], distance)
			e.fitness[k] = c.fitnessAt(c.meanLoss(near, k, cmp.Or(worst, 0.5)), e.best)
			if c.Goal != nil && len(near) > 0 && math.IsNaN(e.accuracy[k]) {
				e.accuracy[k] = c.examples[near[0]].Accuracy[k]
			}
		}
	}
}

// closest returns the few donors at the least distance.
func closest(donors []int32, distance func(int32) float64) []int32 {
	found := make([]int32, 0, neighbours+1)
	for _, donor := range donors {
		at, d := len(found), distance(donor)
		for at > 0 && d < distance(found[at-1]) {
			at--
		}
		found = slices.Insert(found, at, donor)
		found = found[:min(len(found), neighbours)]
	}
	return found
}

func (c *preparedTable) meanLoss(rows []int32, k int, otherwise float64) float64 {
	if len(rows) == 0 {
		return otherwise
	}
	total := 0.0
	for _, i := range rows {
		total += c.loss(c.examples[i].fitness[k], c.examples[i].best)
	}
	return total / float64(len(rows))
}
