// Package partial puts the first k elements of a slice in order.
package partial

import (
	"cmp"
	"slices"

	"github.com/attune/attune/internal/algo/sort/keyed/packed"
	"github.com/attune/attune/internal/algo/sort/numbers"
	"github.com/attune/attune/internal/algo/sort/records"
	"github.com/attune/attune/internal/algo/sort/sortplan"
	"github.com/attune/attune/internal/algo/sort/strings"
	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/internal/run/parallel"
	"github.com/attune/attune/internal/run/registry"
)

// Algorithms names the partial sorts. They all work in place, and end with a
// full sort of what they picked.
var Algorithms = []string{"select", "heap", "full", "hybrid"}

// Slot holds the predictor.
var Slot = sortplan.Slot{
	Problem:    "partialsort",
	Attributes: sortplan.Attributes([]registry.Attribute{{Name: "k"}, {Name: "share"}, {Name: "numbers"}, {Name: "concurrent"}}),
	Algorithms: Algorithms,
	Parse:      sortplan.Parse,
	Fallback:   []string{"algorithm=hybrid"},
}

const (
	wanted = sortplan.Own + iota
	share
	areNumbers
	isConcurrent
)

// tiny is the length up to which choosing an algorithm costs more than it gains.
const tiny = 64

// isTiny also explains the call, if it is.
func isTiny(n int, o *call.Options) bool {
	if o.Algorithm != "" || n > tiny {
		return false
	}
	sortplan.Exit(&Slot, o, "full", 1)
	return true
}

// Sort puts the first k ≤ len(x) elements of the order in x[:k].
func Sort[E cmp.Ordered](x []E, k int, o *call.Options) {
	if isTiny(len(x), o) {
		sortAll(x, call.Options{Workers: 1, MaxScratch: o.MaxScratch, Descending: o.Descending})
		return
	}
	sortplan.Dispatch(&Slot, NewJob(x, k, o), o)
}

func sortAll[E cmp.Ordered](x []E, o call.Options) {
	if packed.IsString[E]() {
		strings.Sort(packed.Strings(x), &o)
	} else {
		numbers.Sort(x, &o)
	}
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
	job := NewFuncJob(x, k, cmp, o)
	sortplan.Dispatch(&Slot, job, &job.Options)
}

// A Job is a partial sort.
type Job[E any] struct {
	x       []E
	k       int
	order   order[E]
	numbers bool
	full    func([]E, call.Options)
	Options call.Options
}

// NewJob returns the job that Sort does.
func NewJob[E cmp.Ordered](x []E, k int, o *call.Options) *Job[E] {
	own := *o
	own.Concurrent = true // no function of the user's is called
	return &Job[E]{x, k, newNatural[E](o.Descending), !packed.IsString[E](), sortAll[E], own}
}

// NewFuncJob returns the job that SortFunc does.
func NewFuncJob[E any](x []E, k int, cmp func(a, b E) int, o *call.Options) *Job[E] {
	directed := cmp
	if o.Descending {
		directed = func(a, b E) int { return cmp(b, a) }
	}
	full := func(x []E, o call.Options) { records.Sort(x, cmp, false, &o) }
	return &Job[E]{x, k, byFunc[E](directed), false, full, o.ForUserFunctions()}
}

// Len implements [sortplan.Job].
func (j *Job[E]) Len() int { return len(j.x) }

// Work implements [sortplan.Job].
func (j *Job[E]) Work() int {
	if j.numbers {
		return len(j.x)/64 + j.k/8
	}
	return len(j.x)/8 + j.k
}

// Compare implements [sortplan.Job].
func (j *Job[E]) Compare(a, b int) int { return j.order.Compare(j.x[a], j.x[b]) }

// Attribute implements [sortplan.Job].
func (j *Job[E]) Attribute(index, _ int) float64 {
	switch {
	case index == wanted:
		return float64(j.k)
	case index == share:
		return float64(j.k) / float64(max(len(j.x), 1))
	case index == isConcurrent:
		return float64(records.Bit(j.Options.Concurrent))
	}
	return float64(records.Bit(j.numbers))
}

// Applies implements [sortplan.Job].
func (*Job[E]) Applies(string) bool { return true }

// Run implements [sortplan.Job].
func (j *Job[E]) Run(algorithm string, workers int) {
	if j.k == 0 {
		return
	}
	picked := len(j.x)
	if algorithm == "hybrid" {
		algorithm = "select"
		if heapIsCheap(len(j.x), j.k, j.order.Vector()) {
			algorithm = "heap"
		}
	}
	switch algorithm {
	case "heap":
		picked = heapPickOn(j.x, j.k, j.order, workers)
	case "select":
		picked = selectPick(j.x, j.k, j.order, workers)
	}
	inner := call.Options{Workers: workers, MaxScratch: j.Options.MaxScratch, Descending: j.Options.Descending, Concurrent: j.Options.Concurrent}
	parallel.Lend(workers, func() { j.full(j.x[:picked], inner) })
}
