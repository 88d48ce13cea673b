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
	// Drifts says that the costs are times which rise and fall together from round to
	// round. They are then [Levelled], and compared by their [BetterHalf].
	Drifts bool
}

// A Round runs some contestants once each, in that order. It returns their costs, lower
// being better, and NaN for one that is out of the race.
type Round func(contestants []int) ([]float64, error)

// OneByOne returns the round that samples each contestant on its own.
func OneByOne(sample func(contestant int) (float64, error)) Round {
	return func(contestants []int) ([]float64, error) {
		costs := make([]float64, len(contestants))
		for turn, i := range contestants {
			cost, err := sample(i)
			if err != nil {
				return nil, err
			}
			costs[turn] = cost
		}
		return costs, nil
	}
}

// Run races the contestants 0 to n-1, and returns the samples of each in the
// order of the rounds. In the first round, contestant 0 starts.
func Run(n int, rules Rules, rng *rand.Rand, run Round) ([][]float64, error) {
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
		costs, err := run(left)
		if err != nil {
			return samples, err
		}
		var sampled []int
		for turn, i := range left {
			if !math.IsNaN(costs[turn]) {
				samples[i], sampled = append(samples[i], costs[turn]), append(sampled, i)
			}
		}
		if round >= len(rules.Margins) {
			break
		}
		left = rules.staying(sampled, samples, rules.Margins[round])
		if len(left) < 2 && round+1 >= rules.Least {
			break
		}
	}
	return samples, nil
}

// staying returns those of the contestants that go on to another round.
func (r Rules) staying(contestants []int, samples [][]float64, margin float64) []int {
	pinned := func(i int) bool { return r.Pinned != nil && r.Pinned(i) }
	typical := Typical
	if r.Drifts {
		samples, typical = Levelled(samples), BetterHalf
	}
	best := math.Inf(1)
	for _, i := range contestants {
		if !pinned(i) {
			best = min(best, typical(samples[i]))
		}
	}
	bar := best + (margin-1)*math.Abs(best)
	return slices.DeleteFunc(contestants, func(i int) bool {
		return !pinned(i) && (r.Kept == nil || !r.Kept(i)) && typical(samples[i]) > bar
	})
}

// Typical returns the mean of the best quarter of the samples, or +Inf if there
// are none. Disturbances mostly add to a time, so of samples that are not levelled
// this is about twice as repeatable as the median.
func Typical(samples []float64) float64 { return meanOfBest(samples, 4) }

// meanOfBest returns the mean of the least samples, one in so many.
func meanOfBest(samples []float64, oneIn int) float64 {
	if len(samples) == 0 {
		return math.Inf(1)
	}
	var buffer [16]float64
	sorted := append(buffer[:0], samples...)
	slices.Sort(sorted)
	better := sorted[:(len(sorted)+oneIn-1)/oneIn]
	sum := 0.0
	for _, x := range better {
		sum += x
	}
	return sum / float64(len(better))
}
