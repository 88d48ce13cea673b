package keyed

import (
	"github.com/attune/attune/internal/algo/sort/keyed/packed"
	"github.com/attune/attune/internal/algo/sort/records"
	"github.com/attune/attune/internal/algo/sort/sortplan"
	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/internal/run/parallel"
	"github.com/attune/attune/internal/run/scratch"
)

const (
	// keyChunk is the number of elements whose keys are computed together.
	keyChunk = 4096
	// headLength is the number of elements that tell whether the input may be presorted.
	headLength = 64
)

// A Job is a sort whose keys are all computed. What it embeds sorts the elements'
// indices, and calls no function of the user's.
type Job[E any] struct {
	records.Job[int64]
	layout
	elements []E
	indices  []int // the same as elements in ArgSort, which wants the order itself
	memory   keyMemory
	columns  packed.Columns
	order    packed.Order
	original scratch.Buffer[E] // a copy of the elements, if helpers had time to make one
}

// NewJob computes the keys of x, which must fit the cap on scratch.
func NewJob[E any](x []E, keys []Key[E], o *call.Options) *Job[E] {
	j := &Job[E]{layout: layoutOf(keys), elements: x, order: packed.NewOrder(len(x))}
	j.memory = j.borrow(len(x))
	j.columns = appendColumns(nil, j.memory, keys, len(x), o.Descending)
	j.Job = records.Job[int64]{X: j.order.Words(), Cmp: j.columns.Compare, InOrder: j.columns.InOrder, Stable: true, Options: *o}
	j.Options.Descending = false // the columns see to it
	j.Options.MaxScratch -= j.bytes(len(x))

	workers := sortplan.Share(len(x)/2, o)
	defer parallel.Release(workers)
	if workers == 1 || o.Concurrent {
		parallel.For(workers, chunks(len(x)), func(_, i int) {
			lo, hi := parallel.Span(len(x), chunks(len(x)), i)
			extract(j.memory, keys, x, lo, hi)
			j.order.Reset(lo, hi)
		})
	} else {
		j.extractOnCaller(keys, workers)
	}
	return j
}

func chunks(n int) int { return (n + keyChunk - 1) / keyChunk }

// extractOnCaller computes the keys on the calling goroutine. Meanwhile its
// helpers do what needs no keys: they number the order, and copy the elements
// if those will have to move.
func (j *Job[E]) extractOnCaller(keys []Key[E], workers int) {
	x := j.elements
	parallel.Summon(workers)
	extract(j.memory, keys, x, 0, headLength)
	bytes := scratch.Footprint(len(x) * records.SizeOf[E]())
	if j.startsInNoOrder() && sortplan.Fits(2*bytes, &j.Options) { // as much again stays for the sort
		j.original = scratch.Get[E](len(x))
		j.Options.MaxScratch -= bytes
	}
	extracted := headLength
	extractRest := func() {
		for ; extracted < len(x); extracted += keyChunk {
			extract(j.memory, keys, x, extracted, min(extracted+keyChunk, len(x)))
		}
	}
	parallel.For(workers, chunks(len(x)), func(worker, i int) {
		if worker == 0 {
			extractRest()
		}
		lo, hi := parallel.Span(len(x), chunks(len(x)), i)
		j.order.Reset(lo, hi)
		if j.original.S != nil {
			copy(j.original.S[lo:hi], x[lo:hi])
		}
	})
	extractRest() // in case the helpers took every task
}

// startsInNoOrder reports whether the first keys rule out the early exit.
func (j *Job[E]) startsInNoOrder() bool {
	descents := 0
	for i := range int64(headLength - 1) {
		descents += records.Bit(j.columns.Compare(i, i+1) > 0)
	}
	return headLength/8 < descents && descents < headLength-headLength/8
}

func (j *Job[E]) sort() {
	if !j.Presorted(&Problem) {
		sortplan.Dispatch(&Problem, j)
		return
	}
	workers := sortplan.Share(len(j.elements)/8, &j.Options)
	defer parallel.Release(workers)
	j.finish(workers)
}

// Describe implements [sortplan.Job].
func (j *Job[E]) Describe() sortplan.Call {
	c := j.Job.Describe()
	c.Job, c.ElementBytes, c.NumberKeys, c.StringKeys = j, records.SizeOf[E](), j.numbers, j.strings
	return c
}

// Applies implements [sortplan.Job].
func (j *Job[E]) Applies(algorithm sortplan.Algorithm) bool {
	return algorithm == sortplan.Radix || j.Job.Applies(algorithm)
}

// Run implements [sortplan.Job].
func (j *Job[E]) Run(algorithm sortplan.Algorithm, workers int) {
	if algorithm == sortplan.Radix {
		j.order.Sort(j.columns, workers, j.Options.MaxScratch)
	} else {
		j.Job.Run(algorithm, workers)
	}
	j.finish(workers)
}

// finish puts the elements in the sorted order, and gives back the job's memory.
func (j *Job[E]) finish(workers int) {
	j.memory.release(workers)
	switch {
	case j.indices != nil:
		j.order.Indices(j.indices, workers)
	case j.original.S != nil:
		packed.Gather(j.elements, j.original.S, j.order, workers)
	default:
		packed.Apply(j.elements, j.order, workers, j.Options.MaxScratch)
	}
	j.original.ReleaseOn(workers)
	j.order.Release()
}
