package keyed

import (
	"github.com/attune/attune/internal/algo/sort/records"
	"github.com/attune/attune/internal/algo/sort/sortplan"
	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/internal/run/parallel"
)

// A cappedJob is a sort whose keys do not all fit the cap on scratch. What it
// embeds computes them for each comparison.
type cappedJob[E any] struct {
	records.Job[E]
	splitting splitting[E]
}

func sortUnderCap[E any](x []E, keys []Key[E], o *call.Options) {
	j := &cappedJob[E]{Job: records.Job[E]{X: x, Cmp: comparison(keys, o.Descending), Stable: true, Options: o.ForUserFunctions()}}
	j.Options.Descending = false // the comparison sees to it
	if !j.Presorted(&Problem) {
		j.splitting = newSplitting(x, keys, 0, o)
		sortplan.Dispatch(&Problem, j)
	}
}

// comparison returns the function that compares elements by the keys.
func comparison[E any](keys []Key[E], descending bool) func(a, b E) int {
	signs := make([]int, len(keys))
	for i, k := range keys {
		signs[i] = 1 - 2*records.Bit(k.Form().descending != descending)
	}
	if len(keys) == 1 && signs[0] == 1 {
		return keys[0].Compare
	}
	return func(a, b E) int {
		for i, k := range keys {
			if order := k.Compare(a, b); order != 0 {
				return order * signs[i]
			}
		}
		return 0
	}
}

// Describe implements [sortplan.Job].
func (j *cappedJob[E]) Describe() sortplan.Call {
	c := j.Job.Describe()
	c.Job, c.NumberKeys, c.StringKeys = j, j.splitting.numbers, j.splitting.strings
	return c
}

// Applies implements [sortplan.Job].
func (j *cappedJob[E]) Applies(algorithm sortplan.Algorithm) bool {
	return algorithm == sortplan.Radix && j.splitting.applies() || j.Job.Applies(algorithm)
}

// Run implements [sortplan.Job].
func (j *cappedJob[E]) Run(plan *sortplan.Plan, workers int) {
	if plan.Algorithm != sortplan.Radix {
		j.Job.Run(plan, workers)
		return
	}
	j.splitting.sort(plan, workers, nil, func(part span, maxScratch int) {
		rest := records.Job[E]{X: j.X[part.lo:part.hi], Cmp: j.Cmp, Stable: true, Options: j.Options}
		rest.Options.MaxScratch = maxScratch
		workers := sortplan.Share(len(rest.X), &rest.Options)
		defer parallel.Release(workers)
		rest.Run(&sortplan.Plan{Algorithm: sortplan.Rotate}, workers)
	})
}
