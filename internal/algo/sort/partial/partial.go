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
	// The heap hands on to selection, at the defaults.
	selecting := dispatch.For("select", "hybrid")
	d.Parameters = append(d.Parameters,
		dispatch.Parameter{Name: "sample", Default: 100, Least: 25, Most: 400, Log: true, When: selecting, Shared: true, Set: dispatch.Into(&plan.Sample)},
		dispatch.Parameter{Name: "margin", Default: 5, Least: 3, Most: 40, Log: true, When: selecting, Shared: true, Set: dispatch.Into(&plan.Margin)},
		dispatch.Parameter{Name: "rare", Default: 150, Least: 25, Most: 800, Log: true, When: selecting, Shared: true, Set: dispatch.Into(&plan.Rare)},
		dispatch.Parameter{Name: "slack", Default: 100, Least: 25, Most: 800, Log: true, When: selecting, Shared: true, Set: dispatch.Into(&plan.Slack)},
	)
	return d
}

// tiny is the length up to which choosing an algorithm costs more than it gains.
const tiny = 64

// isTiny also explains the call, if it is.
func isTiny(n int, o *call.Options) bool {
	if o.Algorithm != "" || n > tiny {
		return false
	}
	sortplan.Exit(&Problem, o, "full", 1)
	return true
}

// Sort puts the first k ≤ len(x) elements of the order in x[:k].
func Sort[E cmp.Ordered](x []E, k int, o *call.Options) {
	if isTiny(len(x), o) {
		selection.SortAll(x, call.Options{Workers: 1, MaxScratch: o.MaxScratch, Descending: o.Descending})
		return
	}
	sortplan.Dispatch(&Problem, NewJob(x, k, o))
}

// SortFunc is Sort by a comparison function.
func SortFunc[E any](x []E, k int, cmp func(a, b E) int, o *call.Options) {
	if isTiny(len(x), o) {
		slices.SortFunc(x, cmp)
		if o.Descending {
			slices.Reverse(x)
		}
		return
	}
	sortplan.Dispatch(&Problem, NewFuncJob(x, k, cmp, o))
}

// A Job is a partial sort.
type Job[E any] struct {
	x       []E
	k       int
	order   order[E]
	numbers bool
	full    func([]E, call.Options)
	options call.Options
	plan    sortplan.Plan
}

// NewJob returns the job that Sort does.
func NewJob[E cmp.Ordered](x []E, k int, o *call.Options) *Job[E] {
	own := *o
	own.Concurrent = true // no function of the user's is called
	return &Job[E]{x: x, k: k, order: newNatural[E](o.Descending), numbers: !packed.IsString[E](), full: selection.SortAll[E], options: own}
}

// NewFuncJob returns the job that SortFunc does.
func NewFuncJob[E any](x []E, k int, cmp func(a, b E) int, o *call.Options) *Job[E] {
	directed := cmp
	if o.Descending {
		directed = func(a, b E) int { return cmp(b, a) }
	}
	full := func(x []E, o call.Options) { records.Sort(x, cmp, false, &o) }
	return &Job[E]{x: x, k: k, order: byFunc[E](directed), full: full, options: o.ForUserFunctions()}
}

// Describe implements [sortplan.Job].
func (j *Job[E]) Describe() sortplan.Call {
	work := len(j.x)/8 + j.k
	if j.numbers {
		work /= 8
	}
	return sortplan.Call{Job: j, Options: &j.options, Chosen: &j.plan, Len: len(j.x), Work: work, K: j.k, Numbers: j.numbers}
}

// Compare implements [sortplan.Job].
func (j *Job[E]) Compare(a, b int) int { return j.order.Compare(j.x[a], j.x[b]) }

// Applies implements [sortplan.Job].
func (*Job[E]) Applies(sortplan.Algorithm) bool { return true }

// Run implements [sortplan.Job].
func (j *Job[E]) Run(algorithm sortplan.Algorithm, workers int) {
	if j.k == 0 {
		return
	}
	picked := len(j.x)
	if algorithm == sortplan.Hybrid {
		algorithm = sortplan.Select
		if heapIsCheap(len(j.x), j.k, j.order.Vector()) {
			algorithm = sortplan.Heap
		}
	}
	switch algorithm {
	case sortplan.Heap:
		picked = heapPickOn(j.x, j.k, j.order, limitsOf(j.order, &j.plan), workers)
	case sortplan.Select:
		picked = selectPick(j.x, j.k, j.order, limitsOf(j.order, &j.plan), workers)
	}
	inner := call.Options{Workers: workers, MaxScratch: j.options.MaxScratch, Descending: j.options.Descending, Concurrent: j.options.Concurrent}
	parallel.Lend(workers, func() { j.full(j.x[:picked], inner) })
}
