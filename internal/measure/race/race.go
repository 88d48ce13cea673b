// Package race finds the best of several contestants from noisy samples. They
// take turns in shuffled order, clear losers leave early, and close ones are
// sampled again.
package race

import (
	"math"
	"math/rand/v2"
	"slices"
)

// Rules say how thorough a race is.
type Rules struct {
	// Margins has an entry for each round but the last. A contestant leaves
	// after a round if it is worse than the best by more than that factor.
	Margins []float64
	// Least is the number of rounds run even when one contestant is left.
	Least int
	// Pinned contestants run in every round, and never make others leave.
	Pinned func(contestant int) bool
	// Kept contestants run in every round too, but can make others leave.
	Kept func(contestant int) bool
}

// A Sampler returns one cost of a contestant, lower being better, or false if
// the contestant is out of the race.
type Sampler func(contestant int) (cost float64, ok bool, err error)

// Run races the contestants 0 to n-1, and returns the samples of each in the
// order of the rounds. In the first round, contestant 0 starts.
func Run(n int, rules Rules, rng *rand.Rand, sample Sampler) ([][]float64, error) {
	pinned := func(i int) bool { return rules.Pinned != nil && rules.Pinned(i) }
	samples := make([][]float64, n)
	left := make([]int, n)
	for i := range left {
		left[i] = i
	}
	for round := 0; len(left) > 0; round++ {
		turns := left
		if round == 0 {
			turns = left[1:]
		}
		rng.Shuffle(len(turns), func(i, j int) { turns[i], turns[j] = turns[j], turns[i] })
		var next []int
		best := math.Inf(1)
		for _, i := range left {
			cost, ok, err := sample(i)
			if err != nil {
				return samples, err
			}
			if !ok {
				continue
			}
			samples[i], next = append(samples[i], cost), append(next, i)
			if !pinned(i) {
				best = min(best, Typical(samples[i]))
			}
		}
		if round >= len(rules.Margins) {
			break
		}
		bar := best + (rules.Margins[round]-1)*math.Abs(best)
		left = slices.DeleteFunc(next, func(i int) bool {
			return !pinned(i) && (rules.Kept == nil || !rules.Kept(i)) && Typical(samples[i]) > bar
		})
		if len(left) < 2 && round+1 >= rules.Least {
			break
		}
	}
	return samples, nil
}

// Typical returns the mean of the best quarter of the samples, or +Inf if there
// are none. Disturbances only ever add to a time, so on a shared machine this
// is about twice as repeatable as the median.
func Typical(samples []float64) float64 {
	if len(samples) == 0 {
		return math.Inf(1)
	}
	var buffer [16]float64
	sorted := append(buffer[:0], samples...)
	slices.Sort(sorted)
	better := sorted[:(len(sorted)+3)/4]
	sum := 0.0
	for _, x := range better {
		sum += x
	}
	return sum / float64(len(better))
}
