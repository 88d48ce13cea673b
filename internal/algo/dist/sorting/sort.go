package sorting

import (
	"reflect"
	"slices"

	"github.com/attune/attune/internal/algo/dist"
	"github.com/attune/attune/internal/algo/sort/numbers"
	"github.com/attune/attune/internal/algo/sort/numbers/algo"
	"github.com/attune/attune/internal/algo/sort/numbers/kernel"
	"github.com/attune/attune/internal/algo/sort/numbers/probe"
	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/internal/run/comm"
	"github.com/attune/attune/internal/run/parallel"
	"github.com/attune/attune/internal/run/scratch"
)

// Begin opens the sort of this rank's x on all ranks.
func Begin[E dist.Number](w *dist.World, x []E, o *call.Options) *Input {
	text := "Sort of " + reflect.TypeFor[E]().Kind().String()
	if o.Descending {
		text += " descending"
	}
	in := &Input{options: o}
	probe.Describe(&in.local, x, o.Descending)
	in.Call = w.BeginWith(text, len(x), o, in.sampleRange())
	return in
}

// Sort sorts the x of all ranks as one slice, and returns this rank's even part of
// it: a prefix of x if that is long enough. A fixed plan, which must apply, stands
// in for the predictor's.
func Sort[E dist.Number](w *dist.World, x []E, o *call.Options, fixed *Plan) []E {
	in := Begin(w, x, o)
	plan := dist.Agree(in.Call, o, fixed, in.predict, in.Sample)
	even := dist.Even(in.Total(), w.Size())
	share := even[w.Rank()+1] - even[w.Rank()]
	out := x[:min(len(x), share)]
	if len(out) < share {
		out = make([]E, share)
	}
	switch {
	case in.Total() == 0:
	case in.local.Size == 1:
		countShort(in, kernel.View[uint8](out), even[w.Rank()])
	case in.local.Size == 2:
		countShort(in, kernel.View[uint16](out), even[w.Rank()])
	case in.local.Size == 4:
		sortKeys(in, plan, kernel.View[int32](out), even)
	default:
		sortKeys(in, plan, kernel.View[int64](out), even)
	}
	return out
}

// A job is one rank's part in a sort of keys.
type job[K kernel.Key] struct {
	*Input
	Plan
	x, out  []K   // out may be a prefix of x
	even    []int // where each rank's part of the result begins
	workers int
	spare   int // bytes that may still be borrowed
}

func sortKeys[K kernel.Key](in *Input, plan Plan, out []K, even []int) {
	j := &job[K]{Input: in, Plan: plan, x: probe.Bits[K](&in.local), out: out, even: even}
	// Half of the slack is for the bookkeeping, which grows with the ranks.
	j.spare = 2*max(len(j.x), len(out))*kernel.Size[K]() + dist.Slack/2
	if len(out) > len(j.x) {
		j.spare -= len(out) * kernel.Size[K]()
	}
	j.workers = parallel.Acquire(min(in.Workers(in.options), max(len(j.x), len(out))/numbers.DefaultGrain))
	defer parallel.Release(j.workers)
	r := probe.Recoding[K](&in.local)
	j.recode(j.x, r)
	j.run()
	j.recode(out, r.Inverse())
}

func (j *job[K]) recode(x []K, r kernel.Recoding[K]) {
	if r != (kernel.Recoding[K]{}) && len(x) > 0 {
		algo.Recode(j.workers, x, r)
	}
}

// borrow returns room for n keys. A pooled block may be larger than asked for, so
// one is taken only if the rank's memory allows that.
func (j *job[K]) borrow(n int) scratch.Buffer[K] {
	if bytes := scratch.Footprint(n * kernel.Size[K]()); bytes <= j.spare {
		j.spare -= bytes
		return scratch.Get[K](n)
	}
	j.spare -= n * kernel.Size[K]()
	return scratch.Buffer[K]{S: make([]K, n)}
}

// sort is the tuned sort, within the memory that is left.
func (j *job[K]) sort(x []K) {
	o := call.Options{Workers: j.workers, MaxScratch: min(j.options.MaxScratch, j.spare)}
	parallel.Lend(j.workers, func() { numbers.Sort(x, &o) })
}

// merge merges the sorted runs of x into out.
func (j *job[K]) merge(out, x []K, starts []int) {
	if len(x) > 0 {
		algo.MergeInto(j.workers, out, x, slices.Compact(slices.Clone(starts)))
	}
}

// deliver sends the part of j.x between consecutive cuts to each rank, and fills
// into with what they send. It returns where each rank's keys begin there.
func (j *job[K]) deliver(cuts []int, into []K) []int {
	counts, starts := make([]int, j.Size()), make([]int, j.Size()+1)
	for rank := range counts {
		counts[rank] = cuts[rank+1] - cuts[rank]
	}
	comm.Exchange(j, j.message,
		func(rank int) []int { return counts[rank:][:1] },
		func(rank int) []int { return starts[rank+1:][:1] })
	accumulate(starts)
	comm.Exchange(j, j.message, dist.Parts(j.x, cuts), dist.Parts(into, starts))
	return starts
}
