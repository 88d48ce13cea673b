// Package merging merges sorted runs, and keeps equal elements in the order of
// their runs.
//
// Whether or not the runs are sorted, and whatever a comparison function returns,
// a merge ends and its output holds every element.
package merging

import (
	"cmp"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/attune/attune/internal/algo/sort/keyed/packed"
	"github.com/attune/attune/internal/algo/sort/records"
	"github.com/attune/attune/internal/algo/sort/sortplan"
	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/internal/run/dispatch"
	"github.com/attune/attune/internal/run/parallel"
	"github.com/attune/attune/internal/run/scratch"
	"github.com/attune/attune/internal/shipped"
)

// Algorithms names the merges: a tree of two-way merges, and a full sort.
var Algorithms = []string{"merge", "full"}

const name = "merge"

// Problem is the problem of merging sorted runs.
var Problem = sortplan.Problem{Name: name, Declare: declare, Shipped: &shipped.Merge}

func init() { call.Offer(name, Algorithms) }

func declare(plan *sortplan.Plan) sortplan.Declaration {
	d := sortplan.Declare(plan, Algorithms, []string{"merge", "full"},
		append(sortplan.Counts("runs"), sortplan.ElementBytes(), sortplan.Numbers(), sortplan.Concurrent())...)
	d.Parameters = append(d.Parameters,
		sortplan.Tuned("piece", &plan.Piece, 128, 8, 2048, dispatch.For("merge")),
		sortplan.Tuned("ties", &plan.Ties, 96, 8, 1024, dispatch.For("merge")),
		sortplan.Tuned("tasks", &plan.Tasks, 4, 2, 32, append(dispatch.For("merge"), dispatch.When("workers", "many")...)),
	)
	return d
}

const (
	// short is the length up to which choosing an algorithm costs more than it gains.
	short = 4096
	// freeBytes is the scratch that a worker takes whatever the cap, and fewRuns as
	// many runs as it can keep track of in as much again.
	freeBytes, fewRuns = 4 << 10, 16
	// runBytes bounds the memory with which a worker keeps track of a run.
	runBytes = 2 << 10
	// bytesPerWork is the numbers that one two-way merge writes in the time of one
	// element of a full sort of records, and recordsPerWork the other elements.
	bytesPerWork, recordsPerWork = 128, 4
)

// isShort also explains the call, if it is.
func isShort[E any](out []E, o *call.Options) bool {
	bytes := len(out) * int(unsafe.Sizeof(out[0]))
	if o.Algorithm != "" || len(out) > short || bytes > freeBytes && !sortplan.Fits(2*bytes, o) {
		return false
	}
	sortplan.Exit(&Problem, o, "merge", 1)
	return true
}

// Merge merges runs into out, which is as long as they are together and overlaps none.
func Merge[E cmp.Ordered](out []E, runs [][]E, o *call.Options) {
	switch {
	case len(runs) == 2 && isQuickerPlain(runs[0], runs[1], o.Descending) && isShort(out, o):
		mergeTwo(out, runs[0], runs[1], o.Descending)
	case len(out) <= fewElements && isShort(out, o):
		insertRuns(out, runs, o.Descending)
	case isShort(out, o):
		spare := scratch.Get[E](len(out))
		mergeOrdered(out, spare.S, runs, o.Descending)
		spare.Release()
	case !canTrack(runs, o):
		sortplan.Exit(&Problem, o, "full", 1)
		concatenate(out, runs)
		sortOrdered(out, sortplan.Inner(o, &unplanned))
	default:
		sortplan.Dispatch(&Problem, NewJob(out, runs, o))
	}
}

// MergeFunc is Merge by a comparison function.
func MergeFunc[E any](out []E, runs [][]E, cmp func(a, b E) int, o *call.Options) {
	switch {
	case len(runs) == 2 && !o.Descending && isShort(out, o):
		records.Merge(out, runs[0], runs[1], cmp)
	case isShort(out, o):
		spare := scratch.Get[E](len(out))
		defer spare.Release()
		mergeBy(out, spare.S, runs, records.Directed(cmp, o.Descending))
	case !canTrack(runs, o):
		sortplan.Exit(&Problem, o, "full", 1)
		concatenate(out, runs)
		own := sortplan.Inner(o, &unplanned)
		records.Sort(out, cmp, true, &own)
	default:
		sortplan.Dispatch(&Problem, NewFuncJob(out, runs, cmp, o))
	}
}

// canTrack reports whether half of the cap on scratch is enough for the lists of runs.
func canTrack[E any](runs [][]E, o *call.Options) bool {
	return len(runs) <= fewRuns || o.MaxScratch == call.Unlimited ||
		len(runs) <= o.MaxScratch/2/runBytes/parallel.Allot(o.Workers, parallel.Procs())
}

// unplanned is the plan of a full sort for which no predictor is asked.
var unplanned = sortplan.Plan{Grain: sortplan.DefaultGrain}

// A Job is a merge.
type Job[E any] struct {
	out     []E
	runs    [][]E // none is empty
	starts  []int // of each run, if they lay end to end
	numbers bool
	compare func(a, b E) int // in the order wanted
	// merge merges the runs of one piece. spare is as long as out, or empty
	// for two runs that are not numbers.
	merge   func(out, spare []E, runs [][]E)
	full    func([]E, call.Options)
	options call.Options
}

func newJob[E any](out []E, runs [][]E, o call.Options) *Job[E] {
	j := &Job[E]{out: out, runs: make([][]E, 0, len(runs)), starts: make([]int, 0, len(runs)), options: o}
	start := 0
	for _, run := range runs {
		if len(run) > 0 {
			j.runs, j.starts = append(j.runs, run), append(j.starts, start)
			start += len(run)
		}
	}
	return j
}

// NewJob returns the job that Merge does.
func NewJob[E cmp.Ordered](out []E, runs [][]E, o *call.Options) *Job[E] {
	j, descending := newJob(out, runs, *o), o.Descending
	j.options.Concurrent = true // no function of the user's is called
	j.numbers, j.compare, j.full = !packed.IsString[E](), records.Directed(cmp.Compare[E], descending), sortOrdered[E]
	j.merge = func(out, spare []E, runs [][]E) { mergeOrdered(out, spare, runs, descending) }
	return j
}

// NewFuncJob returns the job that MergeFunc does.
func NewFuncJob[E any](out []E, runs [][]E, cmp func(a, b E) int, o *call.Options) *Job[E] {
	j := newJob(out, runs, o.ForUserFunctions())
	j.compare = records.Directed(cmp, o.Descending)
	j.merge = func(out, spare []E, runs [][]E) { mergeBy(out, spare, runs, j.compare) }
	j.full = func(x []E, o call.Options) { records.Sort(x, cmp, true, &o) }
	return j
}

// Describe implements [sortplan.Job].
func (j *Job[E]) Describe() sortplan.Call {
	return sortplan.Call{
		Job: j, Options: &j.options, Len: len(j.out), Work: len(j.out) / j.perWork() * levels(j.runs),
		ElementBytes: records.SizeOf[E](), K: len(j.runs), Numbers: j.numbers,
	}
}

func (j *Job[E]) perWork() int {
	if j.numbers {
		return bytesPerWork / max(4, records.SizeOf[E]())
	}
	return recordsPerWork
}

// levels returns about how often a tree moves each element.
func levels[E any](runs [][]E) int { return max(1, bits.Len(uint(len(runs)))-1) }

// Compare implements [sortplan.Job], for the runs laid end to end.
func (j *Job[E]) Compare(a, b int) int { return j.compare(j.at(a), j.at(b)) }

func (j *Job[E]) at(i int) E {
	next, _ := slices.BinarySearch(j.starts, i+1)
	return j.runs[next-1][i-j.starts[next-1]]
}

// Applies implements [sortplan.Job].
func (*Job[E]) Applies(sortplan.Algorithm) bool { return true }

// Run implements [sortplan.Job].
func (j *Job[E]) Run(plan *sortplan.Plan, workers int) {
	if plan.Algorithm == sortplan.Merge {
		j.mergePieces(plan, workers)
		return
	}
	parallel.For(workers, len(j.runs), func(_, i int) { copy(j.out[j.starts[i]:], j.runs[i]) })
	parallel.Lend(workers, func() { j.full(j.out, sortplan.Inner(&j.options, plan)) })
}
