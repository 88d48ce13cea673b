// Package records sorts by a comparison function. Its algorithms also serve
// the sorts of strings and by keys.
//
// Whatever the function returns, and even if it panics, every algorithm ends
// and leaves a permutation of its input.
package records

import (
	"unsafe"

	"github.com/attune/attune/internal/algo/sort/sortplan"
	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/internal/run/dispatch"
	"github.com/attune/attune/internal/run/scratch"
	"github.com/attune/attune/internal/shipped"
)

// Algorithms names the comparison sorts. All but quick can be stable.
var Algorithms = []string{"quick", "sample", "merge", "rotate", "insertion"}

const name = "sortfunc"

// Problem is the problem of sorting by a comparison function.
var Problem = sortplan.Problem{Name: name, Declare: declare, Shipped: &shipped.Sortfunc}

func init() { call.Offer(name, Algorithms) }

// usual holds the parameters of the sorts that no plan gives any.
var usual = call.ComparingPlan{Leaf: usualLeaf, Run: 16, Streak: usualStreak}

const usualLeaf, usualStreak = 12, 8

func declare(plan *sortplan.Plan) sortplan.Declaration {
	d := sortplan.Declare(plan, Algorithms, []string{"quick", "merge", "rotate"},
		sortplan.ElementBytes(),
		sortplan.Attribute{Name: "stable", Kind: dispatch.Flag, Of: func(c *sortplan.Call, _ int) float64 { return dispatch.Bit(c.Stable) }},
		sortplan.Concurrent(),
	)
	merging := dispatch.For("merge", "rotate", "sample")
	d.Parameters = append(d.Parameters,
		sortplan.Tuned("leaf", &plan.Comparing.Leaf, usual.Leaf, 6, 48, dispatch.For("quick", "sample")),
		sortplan.Tuned("run", &plan.Comparing.Run, usual.Run, 6, 48, merging),
		sortplan.Tuned("streak", &plan.Comparing.Streak, usual.Streak, 3, 32, merging),
	)
	return d
}

// Sort sorts x by cmp, keeping the order of equal elements if stable is set.
func Sort[E any](x []E, cmp func(a, b E) int, stable bool, o *call.Options) {
	if o.Algorithm == "" && (len(x) <= ShortStable || len(x) <= Short && !stable) {
		sortplan.Exit(&Problem, o, sortShort(x, cmp, stable, o.Descending), 1)
		return
	}
	job := NewJob(x, cmp, stable, o)
	if !job.Presorted(&Problem) {
		onHeap := job // only now, so that the early exit allocates nothing
		sortplan.Dispatch(&Problem, &onHeap)
	}
}

// A Job is a sort by comparisons. Other problems embed it and add algorithms.
type Job[E any] struct {
	X       []E
	Cmp     func(a, b E) int
	Stable  bool
	Options call.Options
	// InOrder may speed up the early exit. It returns the first i at which a[i]
	// compares to b[i] as limit or more, or len(a). Both are parts of X, as yet unchanged.
	InOrder func(a, b []E, limit int) int
}

// NewJob returns the job that Sort does, in which cmp is the user's.
func NewJob[E any](x []E, cmp func(a, b E) int, stable bool, o *call.Options) Job[E] {
	return Job[E]{X: x, Cmp: cmp, Stable: stable, Options: o.ForUserFunctions()}
}

// Describe implements [sortplan.Job].
func (j *Job[E]) Describe() sortplan.Call {
	return sortplan.Call{Job: j, Options: &j.Options, Len: len(j.X), Work: len(j.X), ElementBytes: SizeOf[E](), Stable: j.Stable}
}

// Compare implements [sortplan.Job].
func (j *Job[E]) Compare(a, b int) int {
	if j.Options.Descending {
		a, b = b, a
	}
	return j.Cmp(j.X[a], j.X[b])
}

// Applies implements [sortplan.Job].
func (j *Job[E]) Applies(algorithm sortplan.Algorithm) bool {
	n := len(j.X)
	switch algorithm {
	case sortplan.Quick:
		return !j.Stable
	case sortplan.Sample:
		return sortplan.Fits(scratch.Footprint(n*SizeOf[E]())+sampleBytes[E](n), &j.Options)
	case sortplan.Merge:
		return sortplan.Fits(scratch.Footprint(n*SizeOf[E]()), &j.Options)
	case sortplan.Insertion:
		return n <= maxInsertion
	}
	return algorithm == sortplan.Rotate
}

// Run implements [sortplan.Job].
func (j *Job[E]) Run(plan *sortplan.Plan, workers int) {
	x, algorithm, s := j.X, plan.Algorithm, sorter[E]{j.Cmp, &plan.Comparing}
	if s.Leaf == 0 {
		s.ComparingPlan = &usual
	}
	if len(x) < 2 {
		return
	}
	if !j.Stable {
		algorithm = j.guardMerging(algorithm)
	}
	// A descending sort is an ascending one between two reversals. That keeps
	// equal elements in order, and adds nothing to each comparison.
	if j.Options.Descending != j.turnsRound() {
		Reverse(x, workers)
	}
	if j.Options.Descending {
		defer Reverse(x, workers)
	}
	switch algorithm {
	case sortplan.Quick:
		s.quickSort(x, workers)
	case sortplan.Sample:
		s.sampleSort(x, j.Stable, workers)
	case sortplan.Merge:
		buf := scratch.Get[E](len(x))
		defer buf.ReleaseOn(workers)
		s.mergeSort(x, buf.S, workers)
	case sortplan.Rotate:
		s.rotateSort(x, workers, j.Options.MaxScratch)
	case sortplan.Insertion:
		insertionSort(x, j.Cmp)
	}
}

// A sorter is a comparison function, with the parameters of the sorts by it.
type sorter[E any] struct {
	cmp func(a, b E) int
	*call.ComparingPlan
}

// guardMerging hands a predicted merge sort over to quicksort if many elements are
// equal. Runs of a few values look good for merging, which then takes several
// times as long.
func (j *Job[E]) guardMerging(algorithm sortplan.Algorithm) sortplan.Algorithm {
	if algorithm != sortplan.Merge && algorithm != sortplan.Rotate || j.Options.Algorithm != "" {
		return algorithm
	}
	c := j.Describe()
	if sortplan.Duplication(&c, sortplan.Levels) < 0.2 {
		return algorithm
	}
	if j.Options.Explain != nil {
		j.Options.Explain.Algorithm = "quick"
	}
	return sortplan.Quick
}

// turnsRound reports whether the input mostly runs against the order, and may be
// reversed first. Every algorithm is quicker on input that mostly follows it.
func (j *Job[E]) turnsRound() bool {
	c := j.Describe()
	return !j.Stable && sortplan.Sortedness(&c, 1) < -0.5
}

// Directed returns the comparison function of an order or of its reverse.
func Directed[E any](cmp func(a, b E) int, descending bool) func(a, b E) int {
	if descending {
		return func(a, b E) int { return cmp(b, a) }
	}
	return cmp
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
