package keyed

import (
	"math"

	"github.com/attune/attune/internal/algo/sort/keyed/packed"
	"github.com/attune/attune/internal/algo/sort/keyed/scatter"
	"github.com/attune/attune/internal/algo/sort/numbers/algo"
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
	table    table
	elements []E
	indices  []int // the same as elements in ArgSort, which wants the order itself
	order    packed.Order
	original scratch.Buffer[E] // a copy of the elements, if helpers had time to make one
	// spare is the scratch that the keys leave. What moving the elements leaves of that
	// is the cap of the embedded job.
	spare int
}

// NewJob computes the keys of x, whose columns must fit the cap on scratch. It
// returns nil if the copies of keys that are bytes do not.
func NewJob[E any](x []E, keys []Key[E], o *call.Options) *Job[E] {
	j := &Job[E]{layout: layoutOf(keys), elements: x, order: packed.NewOrder(len(x))}
	t := &j.table
	t.borrow(j.layout, len(x), o.MaxScratch-j.bytes(len(x)))
	addColumns(t, keys, len(x), o.Descending)

	workers := sortplan.Share(len(x)/2, o)
	defer parallel.Release(workers)
	if workers == 1 || o.Concurrent {
		parallel.For(workers, chunks(len(x)), func(_, i int) {
			lo, hi := parallel.Span(len(x), chunks(len(x)), i)
			extract(t, keys, lo, x[lo:hi])
			j.order.Reset(lo, hi)
		})
	} else {
		j.extractOnCaller(keys, workers)
	}
	if t.copies.full {
		t.release(workers)
		j.release(workers)
		return nil
	}

	t.columns = t.columns.Deciding()
	j.Job = records.Job[int64]{X: j.order.Words(), Cmp: t.columns.Compare, InOrder: t.columns.InOrder, Stable: true, Options: *o}
	j.Options.Descending = false // the columns see to it
	j.spare, j.Options.MaxScratch = t.copies.spare, t.copies.spare
	if j.original.S == nil {
		j.Options.MaxScratch = packed.SpareBeforeApply[E](len(x), j.spare)
	}
	return j
}

func chunks(n int) int { return (n + keyChunk - 1) / keyChunk }

// extractOnCaller computes the keys on the calling goroutine. Meanwhile its
// helpers do what needs no keys: they number the order, and copy the elements
// if those will be gathered at the end.
func (j *Job[E]) extractOnCaller(keys []Key[E], workers int) {
	x, t := j.elements, &j.table
	parallel.Summon(workers)
	extract(t, keys, 0, x[:headLength])
	bytes := scratch.Footprint(len(x) * records.SizeOf[E]())
	fits := bytes <= t.copies.spare/2 && scratch.Affordable(2*bytes) // as much again stays for the sort
	if fits && !j.oneNumber() && j.startsInNoOrder() {
		j.original = scratch.Get[E](len(x))
		t.copies.spare -= bytes
	}
	rest := x[headLength:]
	extractRest := func() {
		extractPaced(t, keys, headLength, rest)
		rest = nil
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

// oneNumber reports whether one column of numbers holds all the keys.
func (j *Job[E]) oneNumber() bool {
	return len(j.table.columns) == 1 && j.numbers > 0 && j.strings == 0
}

// startsInNoOrder reports whether the first keys rule out the early exit.
func (j *Job[E]) startsInNoOrder() bool {
	descents := 0
	for i := range int64(headLength - 1) {
		descents += records.Bit(j.table.columns.Compare(i, i+1) > 0)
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
	c.Job, c.ElementBytes = j, records.SizeOf[E]()
	c.NumberKeys, c.StringKeys = len(j.table.columns)-j.strings, j.strings
	c.Indices = j.indices != nil
	return c
}

// Applies implements [sortplan.Job].
func (j *Job[E]) Applies(algorithm sortplan.Algorithm) bool {
	return algorithm == sortplan.Radix || j.Job.Applies(algorithm)
}

// Run implements [sortplan.Job].
func (j *Job[E]) Run(plan *sortplan.Plan, workers int) {
	if plan.Algorithm != sortplan.Radix {
		j.Job.Run(plan, workers)
		j.finish(workers)
		return
	}
	c := j.Job.Describe()
	scatters := plan.Scatter && j.indices == nil && j.strings == 0
	ordered := scatters && math.Abs(sortplan.Sortedness(&c, 2)) > 0.5
	j.table.columns = j.table.columns.Fuse(workers)
	scatters = scatters && j.oneNumber()
	// Scattering gains nothing from long runs, so it leaves them to words unless it can count.
	if scatters && ordered {
		scatters = algo.Survey(workers, j.table.columns[0].Ranks).Span() < scatter.MostCounted
	}
	if !scatters || !j.scatter(plan, workers) {
		j.order.Sort(j.table.columns, plan.Words, workers, j.Options.MaxScratch)
		j.finish(workers)
	}
}

// scatter sorts by the one column of numbers, and gives back the job's memory. It
// reports false, and does nothing, if there is no room.
func (j *Job[E]) scatter(plan *sortplan.Plan, workers int) bool {
	x, s := j.elements, scatterJob(plan, workers)
	need := s.Bytes(len(x))
	if j.original.S == nil {
		need += scratch.Footprint(len(x) * records.SizeOf[E]())
	}
	if len(x) > scatter.MaxLen || need > j.spare || !scratch.Affordable(need) {
		return false
	}
	if j.original.S == nil {
		j.original = scratch.Get[E](len(x))
	}
	scatter.Sort(s, [2][]int64{j.table.columns[0].Ranks, j.order.Words()}, [2][]E{x, j.original.S}, false)
	j.table.release(workers)
	j.release(workers)
	return true
}

func scatterJob(p *sortplan.Plan, workers int) scatter.Job {
	return scatter.Job{Bucket: p.Bucket, Ways: p.Ways, Workers: workers}
}

// finish puts the elements in the sorted order, and gives back the job's memory.
func (j *Job[E]) finish(workers int) {
	j.table.release(workers)
	switch {
	case j.indices != nil:
		j.order.Indices(j.indices, workers)
	case j.original.S != nil:
		packed.Gather(j.elements, j.original.S, j.order, workers)
	default:
		packed.Apply(j.elements, j.order, workers, j.spare)
	}
	j.release(workers)
}

func (j *Job[E]) release(workers int) {
	j.original.ReleaseOn(workers)
	j.order.Release()
}
