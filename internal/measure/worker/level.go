package worker

import (
	"context"
	"math/rand/v2"

	"github.com/attune/attune/internal/measure/pause"
	"github.com/attune/attune/internal/measure/race"
	"github.com/attune/attune/internal/source/library"
	"github.com/attune/attune/problem"
)

// Levels reports whether a problem's races give [race.Levelled] times. That needs rounds
// so close together that only each contestant's first run on an input can be checked,
// which is left to palgo's own exact algorithms.
func Levels(p *problem.Problem) bool {
	return library.Has(p) && p.Fitness == problem.Time && p.Accuracy == nil && !p.External
}

// raceLevelled is the race of such a problem. The first round is the checked one, and
// each of the others is one request.
func (in *Input) raceLevelled(ctx context.Context, field []Contestant, results []*Result, runners []int, rules race.Rules, rng *rand.Rand, checked race.Round) error {
	rules.Drifts = true
	first, together := true, true
	_, err := race.Run(len(runners), rules, rng, func(contestants []int) ([]float64, error) {
		if first || !together {
			first = false
			return checked(contestants)
		}
		var order []Contestant
		for _, i := range contestants {
			order = append(order, field[runners[i]])
		}
		before := pause.SoFar()
		times, err := in.takeTurns(ctx, order, 1)
		if err != nil || pause.SoFar() != before {
			together = false // so that a failure which recurs is put down to its contestant
			return checked(contestants)
		}
		for turn, i := range contestants {
			r := results[runners[i]]
			r.Fitness, r.Accuracy = append(r.Fitness, times[0][turn]), append(r.Accuracy, r.Accuracy[0])
		}
		return times[0], in.ran(results)
	})
	var times [][]float64
	for _, i := range runners {
		times = append(times, results[i].Fitness)
	}
	for i, levelled := range race.Levelled(times) {
		results[runners[i]].Fitness = levelled
	}
	return err
}
