package main

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/attune/attune/bench/internal/harness"
	"github.com/attune/attune/internal/measure/bayes"
	"github.com/attune/attune/internal/measure/feasible"
)

// timeChoices prints the time that Attune takes to choose a run.
func (r *report) timeChoices() {
	table := harness.Table{
		Title:  "Choosing the next run",
		Note:   "Milliseconds, over 30 runs that follow random ones. The first includes fitting the models from nothing.",
		Header: []string{"space", "after runs", "effort", "first", "mean of the rest", "longest of them"},
	}
	families := []family{madeUp[0], {"30 parameters", func(rng *rand.Rand) *space { return bowl(rng, 5, 25) }}, {"96 inputs", drifting}}
	for _, c := range []struct {
		runs          int
		effort, limit float64
	}{{200, 1, 50}, {5000, 1, 1000}, {5000, 0.01, 0}} {
		slowest := 0.0
		for _, f := range families {
			cell := fmt.Sprintf("choose/%d/%s", c.runs, f.name)
			if !r.Wants(cell) || !r.Includes(attune.name) {
				continue
			}
			times, err := choosingTimes(f, c.runs, c.effort)
			if err != nil {
				r.Fail(cell, err)
				continue
			}
			mean := stat.Mean(times[1:], nil)
			slowest = max(slowest, mean)
			table.Add(f.name, fmt.Sprint(c.runs), fmt.Sprint(c.effort), harness.Number(times[0]), harness.Number(mean), harness.Number(slices.Max(times[1:])))
		}
		if c.limit > 0 && slowest > 0 {
			r.Target("Choosing a run", fmt.Sprintf("≤ %g ms at %d runs", c.limit, c.runs), harness.Number(slowest)+" ms on the slowest space", slowest <= c.limit)
		}
	}
	r.Print(&table)
}

// choosingTimes returns the milliseconds of some steps, after random runs.
func choosingTimes(f family, runs int, effort float64) ([]float64, error) {
	rng := rand.New(rand.NewPCG(0, 4))
	s := f.make(rng)
	a, err := newAttuneSearch(s, 0)
	if err != nil {
		return nil, err
	}
	a.SetEffort(effort)
	run, points := noisy(s, 0.05, rng), feasible.NewSpace(s.spec.Parameters)
	for i := range runs {
		// The first few come twice, so that no choice is a mere repeat to learn the noise.
		input, c := i%len(a.inputs), points.Configuration(points.Random(rng))
		for range 1 + max(0, min(1, 4-i)) {
			a.Tell(bayes.Result{Run: bayes.Run{Input: a.inputs[input], Configuration: c}, Fitness: run(input, c)})
		}
	}
	times := make([]float64, 30)
	for i := range times {
		times[i] = 1000 * harness.Seconds(func() { err = a.step(run) })
	}
	return times, err
}
