// Package partial puts the first k elements of a slice in order.
package partial

import (
	"cmp"
	"slices"

	"github.com/attune/attune/internal/algo/sort/keyed/packed"
	"github.com/attune/attune/internal/algo/sort/records"
	"github.com/attune/attune/internal/algo/sort/selection"
	"github.com/attune/attune/internal/algo/sort/sortplan"
	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/internal/run/dispatch"
	"github.com/attune/attune/internal/run/parallel"
	"github.com/attune/attune/internal/shipped"
)

// Algorithms names the partial sorts. They all work in place, and end with a
// full sort of what they picked.
var Algorithms = []string{"select", "heap", "full", "hybrid"}

const name = "partialsort"

// Problem is the problem of finding the first k elements, in order.
var Problem = sortplan.Problem{Name: name, Declare: declare, Shipped: &shipped.Partialsort}

func init() { call.Offer(name, Algorithms) }

func declare(plan *sortplan.Plan) sortplan.Declaration {
	d := sortplan.Declare(plan, Algorithms, []string{"hybrid"},
		append(sortplan.Counts("k"), sortplan.Numbers(), sortplan.Concurrent())...)
	selecting := dispatch.For("select", "hybrid")
	d.Parameters = append(d.Parameters,
		sortplan.Tuned("heap", &plan.Heap, 100, 10, 800, dispatch.For("hybrid")),
		sortplan.Tuned("dense", &plan.Dense, 8, 3, 100, selecting),
		sortplan.Tuned("sample", &plan.Sample, 100, 25, 400, selecting),
		sortplan.Tuned("margin", &plan.Margin, 5, 3, 40, selecting),
		sortplan.Tuned("rare", &plan.Rare, 150, 25, 800, selecting),
		sortplan.Tuned("slack", &plan.Slack, 100, 25, 800, selecting),
	)
	return d
}

// Up to these lengths, a full sort of ordered elements or by a function is quicker
// than choosing an algorithm.
const tiny, tinyFunc = 64, 32

// Sort puts the first k ≤ len(x) elements of the order in x[:k].
func Sort[E cmp.Ordered](x []E, k int, o *call.Options) {
	short := len(x) <= tiny || k > 0 && len(x) <= selection.ShortNumbers && newNatural[E](false).Vector()
	if o.Algorithm != "" || !short {
		sortplan.Dispatch(&Problem, NewJob(x, k, o))
		return
	}
	algorithm := "full"
	if len(x) > k+k/4+tiny {
		algorithm = "select"
		if !selection.Tiny(x, k, o.Descending) {
			selection.At(x, k, o.Descending, 1)
		}
		x = x[:k]
	}
	sortplan.Exit(&Problem, o, algorithm, 1)
	selection.SortAll(x, call.Options{Workers: 1, MaxScratch: o.MaxScratch, Descending: o.Descending})
}

// SortFunc is Sort by a comparison function.
func SortFunc[E any](x []E, k int, cmp func(a, b E) int, o *call.Options) {
	if o.Algorithm != "" || len(x) > tinyFunc {
		sortplan.Dispatch(&Problem, NewFuncJob(x, k, cmp, o))
		return
	}
	sortplan.Exit(&Problem, o, "full", 1)
	slices.SortFunc(x, cmp)
	if o.Descending {
		slices.Reverse(x)
	}
}

// A Job is a partial sort.
type Job[E any] struct {
	x       []E
	k       int
	order   order[E]
	numbers bool
	full    func([]E, call.Options)
	options call.Options
}

// NewJob returns the job that Sort does.
func NewJob[E cmp.Ordered](x []E, k int, o *call.Options) *Job[E] {
	own := *o
	own.Concurrent = true // no function of the user's is called
	return &Job[E]{x: x, k: k, order: newNatural[E](o.Descending), numbers: !packed.IsString[E](), full: selection.SortAll[E], options: own}
}

// NewFuncJob returns the job that SortFunc does.
func NewFuncJob[E any](x []E, k int, cmp func(a, b E) int, o *call.Options) *Job[E] {
	full := func(x []E, o call.Options) { records.Sort(x, cmp, false, &o) }
	return &Job[E]{x: x, k: k, order: byFunc[E](records.Directed(cmp, o.Descending)), full: full, options: o.ForUserFunctions()}
}

// Describe implements [sortplan.Job].
func (j *Job[E]) Describe() sortplan.Call {
	work := len(j.x)/8 + j.k
	if j.numbers {
		work /= 8
	}
	return sortplan.Call{Job: j, Options: &j.options, Len: len(j.x), Work: work, K: j.k, Numbers: j.numbers}
}

// Compare implements [sortplan.Job].
func (j *Job[E]) Compare(a, b int) int { return j.order.Compare(j.x[a], j.x[b]) }

// Applies implements [sortplan.Job].
func (*Job[E]) Applies(sortplan.Algorithm) bool { return true }

// Run implements [sortplan.Job].
func (j *Job[E]) Run(plan *sortplan.Plan, workers int) {
	if j.k == 0 {
		return
	}
	picked, algorithm := len(j.x), plan.Algorithm
	if algorithm == sortplan.Hybrid {
		algorithm = sortplan.Select
		if heapIsCheap(len(j.x), j.k, j.order.Vector(), plan.Heap) {
			algorithm = sortplan.Heap
		}
	}
	switch algorithm {
	case sortplan.Heap:
		picked = heapPickOn(j.x, j.k, j.order, limitsOf(j.order, plan), workers)
	case sortplan.Select:
		picked = selectPick(j.x, j.k, j.order, limitsOf(j.order, plan), workers)
	}
	inner := call.Options{Workers: workers, MaxScratch: j.options.MaxScratch, Descending: j.options.Descending, Concurrent: j.options.Concurrent}
	parallel.Lend(workers, func() { j.full(j.x[:picked], inner) })
}
