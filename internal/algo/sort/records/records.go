// Package records sorts by a comparison function. Its algorithms also serve
// the sorts of strings and by keys.
//
// Whatever the function returns, and even if it panics, every algorithm ends
// and leaves a permutation of its input.
package records

import (
	"slices"
	"unsafe"

	"github.com/attune/attune/internal/algo/sort/sortplan"
	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/internal/run/registry"
	"github.com/attune/attune/internal/run/scratch"
)

// Algorithms names the comparison sorts. All but quick can be stable.
var Algorithms = []string{"quick", "sample", "merge", "rotate", "insertion"}

// Slot holds the predictor.
var Slot = sortplan.Slot{
	Problem:    "sortfunc",
	Attributes: sortplan.Attributes([]registry.Attribute{{Name: "element_bytes"}, {Name: "stable"}, {Name: "concurrent"}}),
	Algorithms: Algorithms,
	Parse:      sortplan.Parse,
	Fallback:   []string{"algorithm=quick", "algorithm=merge", "algorithm=rotate"},
}

const (
	elementBytes = sortplan.Own + iota
	isStable
	isConcurrent
)

// Tiny is the length below which choosing an algorithm costs more than it gains.
const Tiny = 96

// Sort sorts x by cmp, keeping the order of equal elements if stable is set.
func Sort[E any](x []E, cmp func(a, b E) int, stable bool, o *call.Options) {
	if o.Algorithm == "" && len(x) < Tiny {
		sortplan.Exit(&Slot, o, sortTiny(x, cmp, stable, o.Descending), 1)
		return
	}
	job := NewJob(x, cmp, stable, o)
	if !job.Presorted(&Slot) {
		sortplan.Dispatch(&Slot, job, &job.Options)
	}
}

// sortTiny returns the name of the algorithm that package slices uses.
func sortTiny[E any](x []E, cmp func(a, b E) int, stable, descending bool) string {
	if descending {
		slices.Reverse(x)
	}
	algorithm := "quick"
	if stable {
		algorithm = "rotate"
		slices.SortStableFunc(x, cmp)
	} else {
		slices.SortFunc(x, cmp)
	}
	if descending {
		slices.Reverse(x)
	}
	return algorithm
}

// A Job is a sort by comparisons. Other problems embed it and add algorithms.
type Job[E any] struct {
	X       []E
	Cmp     func(a, b E) int
	Stable  bool
	Options call.Options
	// InOrder may speed up the early exit. It returns the first i at which a[i]
	// comes after b[i], or len(a).
	InOrder func(a, b []E) int
}

// NewJob returns the job that Sort does, in which cmp is the user's.
func NewJob[E any](x []E, cmp func(a, b E) int, stable bool, o *call.Options) *Job[E] {
	return &Job[E]{X: x, Cmp: cmp, Stable: stable, Options: o.ForUserFunctions()}
}

// Len implements [sortplan.Job].
func (j *Job[E]) Len() int { return len(j.X) }

// Work implements [sortplan.Job].
func (j *Job[E]) Work() int { return len(j.X) }

// Compare implements [sortplan.Job].
func (j *Job[E]) Compare(a, b int) int {
	if j.Options.Descending {
		a, b = b, a
	}
	return j.Cmp(j.X[a], j.X[b])
}

// Attribute implements [sortplan.Job].
func (j *Job[E]) Attribute(index, _ int) float64 {
	switch index {
	case isStable:
		return float64(Bit(j.Stable))
	case isConcurrent:
		return float64(Bit(j.Options.Concurrent))
	}
	return float64(SizeOf[E]())
}

// Applies implements [sortplan.Job].
func (j *Job[E]) Applies(algorithm string) bool {
	n := len(j.X)
	switch algorithm {
	case "quick":
		return !j.Stable
	case "sample":
		return sortplan.Fits(scratch.Footprint(n*SizeOf[E]())+sampleBytes[E](n), &j.Options)
	case "merge":
		return sortplan.Fits(scratch.Footprint(n*SizeOf[E]()), &j.Options)
	case "insertion":
		return n <= maxInsertion
	}
	return algorithm == "rotate"
}

// Run implements [sortplan.Job].
func (j *Job[E]) Run(algorithm string, workers int) {
	x, cmp := j.X, j.Cmp
	if len(x) < 2 {
		return
	}
	// A descending sort is an ascending one between two reversals. That keeps
	// equal elements in order, and adds nothing to each comparison.
	if j.Options.Descending {
		reverse(x, workers)
		defer reverse(x, workers)
	}
	switch algorithm {
	case "quick":
		quickSort(x, cmp, workers)
	case "sample":
		sampleSort(x, cmp, j.Stable, workers)
	case "merge":
		buf := scratch.Get[E](len(x))
		defer buf.ReleaseOn(workers)
		mergeSort(x, buf.S, cmp, workers)
	case "rotate":
		rotateSort(x, cmp, workers, j.Options.MaxScratch)
	case "insertion":
		insertionSort(x, cmp)
	}
}

// SizeOf returns the bytes in an E.
func SizeOf[E any]() int { return int(unsafe.Sizeof(*(*E)(nil))) }

// Bit returns 1 for true and 0 for false, without a branch. It is generic because
// a plain function is not inlined into the instantiations in a caller's package.
func Bit[B ~bool](b B) int {
	if b {
		return 1
	}
	return 0
}
