package main

import (
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/stat"

	"github.com/attune/attune/problem"
)

// An experiment is a set of spaces, scored after some numbers of runs.
type experiment struct {
	name, title string
	families    []family
	// noise is the standard deviation of a run, as a share of its cost.
	noise float64
	stops []int
}

// A score is a mean share of the best, in percent, with its standard error.
type score struct{ mean, err float64 }

func (s score) String() string { return fmt.Sprintf("%.1f ± %.1f", s.mean, s.err) }

func noisy(s *space, noise float64, rng *rand.Rand) program {
	return func(input int, c problem.Configuration) float64 {
		return s.cost(input, c) * (1 + noise*rng.NormFloat64())
	}
}

// replay returns a tuner's score at each stop, for the true cost of what it
// recommends. The seeds count from first.
func (e *experiment) replay(t tuner, f family, first, seeds int) ([]score, error) {
	shares := make([][]float64, len(e.stops))
	for seed := first; seed < first+seeds; seed++ {
		rng := rand.New(rand.NewPCG(uint64(seed), 3))
		s := f.make(rng)
		search, err := t.start(s, uint64(seed))
		if err != nil {
			return nil, err
		}
		runs, run := 0, noisy(s, e.noise, rng)
		for i, stop := range e.stops {
			for ; runs < stop; runs++ {
				if err := search.step(run); err != nil {
					return nil, err
				}
			}
			shares[i] = append(shares[i], 100*recommended(s, search))
		}
	}
	scores := make([]score, len(e.stops))
	for i := range scores {
		mean, deviation := stat.MeanStdDev(shares[i], nil)
		scores[i] = score{mean, deviation / math.Sqrt(float64(seeds))}
	}
	return scores, nil
}

// recommended returns the mean share, over the inputs, of a search's recommendations.
func recommended(s *space, search search) (mean float64) {
	for input := range s.least {
		if c, ok := search.recommend(input); ok {
			mean += s.share(input, c) / float64(len(s.least))
		}
	}
	return mean
}

// meanOf returns the mean of the spaces' scores at each stop.
func meanOf(bySpace [][]score) []score {
	means := make([]score, len(bySpace[0]))
	for _, scores := range bySpace {
		for i, s := range scores {
			means[i].mean += s.mean / float64(len(bySpace))
			means[i].err = math.Hypot(means[i].err, s.err/float64(len(bySpace)))
		}
	}
	return means
}
