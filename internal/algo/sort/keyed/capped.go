package keyed

import (
	"github.com/attune/attune/internal/algo/sort/records"
	"github.com/attune/attune/internal/algo/sort/sortplan"
	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/internal/run/parallel"
)

// leastBlock is the shortest block whose keys are worth keeping.
const leastBlock = 128

// A cappedJob is a sort whose keys do not all fit the cap on scratch. What it
// embeds computes them for each comparison.
type cappedJob[E any] struct {
	records.Job[E]
	layout
	keys []Key[E]
	// forBlocks has half of the cap. The merges of the blocks have the other.
	forBlocks call.Options
}

func sortUnderCap[E any](x []E, keys []Key[E], o *call.Options) {
	j := &cappedJob[E]{
		Job:    records.Job[E]{X: x, Cmp: comparison(keys, o.Descending), Stable: true, Options: o.ForUserFunctions()},
		layout: layoutOf(keys), keys: keys,
		forBlocks: call.Options{Workers: o.Workers, MaxScratch: o.MaxScratch / 2, Descending: o.Descending, Concurrent: o.Concurrent},
	}
	j.Options.Descending = false // the comparison sees to it
	if !j.Presorted(&Problem) {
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
	c.Job, c.NumberKeys, c.StringKeys = j, j.numbers, j.strings
	return c
}

// Run implements [sortplan.Job].
func (j *cappedJob[E]) Run(algorithm sortplan.Algorithm, workers int) {
	if algorithm == sortplan.Rotate && j.fits(leastBlock, j.forBlocks.MaxScratch) {
		j.mergeBlocks(j.X, workers)
	} else {
		j.Job.Run(algorithm, workers)
	}
}

// mergeBlocks is a merge sort in place, down to blocks whose keys fit.
func (j *cappedJob[E]) mergeBlocks(x []E, workers int) {
	if j.fits(len(x), j.forBlocks.MaxScratch) {
		parallel.Lend(workers, func() { NewJob(x, j.keys, &j.forBlocks).sort() })
		return
	}
	j.mergeBlocks(x[:len(x)/2], workers)
	j.mergeBlocks(x[len(x)/2:], workers)
	records.MergeInPlace(x, len(x)/2, j.Cmp, workers, j.Options.MaxScratch/2)
}
