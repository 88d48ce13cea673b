// Package strings sorts strings in byte order.
package strings

import (
	"slices"
	"strings"

	"github.com/attune/attune/internal/algo/sort/keyed/packed"
	"github.com/attune/attune/internal/algo/sort/records"
	"github.com/attune/attune/internal/algo/sort/sortplan"
	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/internal/run/parallel"
	"github.com/attune/attune/internal/shipped"
)

// Algorithms names the sorts of strings: a radix sort over cached prefixes,
// and those of package records.
var Algorithms = []string{"radix", "quick", "sample", "merge", "rotate", "insertion"}

const name = "sortstrings"

// Problem is the problem of sorting strings.
var Problem = sortplan.Problem{Name: name, Declare: declare, Shipped: &shipped.Sortstrings}

func init() { call.Offer(name, Algorithms) }

func declare(plan *sortplan.Plan) sortplan.Declaration {
	d := sortplan.Declare(plan, Algorithms, []string{"radix", "quick"},
		sortplan.Attribute{Name: "length", Levels: sortplan.Levels, Of: meanLength},
		sortplan.Attribute{Name: "shared_prefix", Levels: sortplan.Levels, Of: meanSharedPrefix},
	)
	d.Parameters = append(d.Parameters, packed.Parameters(plan)...)
	return d
}

func meanLength(c *sortplan.Call, level int) float64 {
	return sortplan.Mean(c, level, func(i int) int { return len(c.Strings[i]) })
}

func meanSharedPrefix(c *sortplan.Call, level int) float64 {
	x := c.Strings
	return sortplan.Mean(c, level, func(i int) int { return packed.SharedPrefix(x[i], x[(i+len(x)/2)%len(x)]) })
}

const (
	// Choosing an algorithm costs more than it gains below tiny strings, and below
	// tinyOrdered that seem to ascend or descend.
	tiny, tinyOrdered = 32, 64
	// few is the length up to which package slices too would sort by insertion.
	few = 12
)

// Sort sorts x. Nil options stand for the defaults, which tiny input then need
// not look up.
func Sort(x []string, o *call.Options) {
	switch {
	case o == nil && isTiny(x):
		sortTiny(x)
	case o == nil:
		defaults := call.Defaults()
		sortLong(x, &defaults)
	case o.Algorithm != "" || !isTiny(x):
		sortLong(x, o)
	default:
		sortplan.Exit(&Problem, o, sortTiny(x), 1)
		if o.Descending {
			slices.Reverse(x)
		}
	}
}

func isTiny(x []string) bool { return len(x) < tiny || len(x) < tinyOrdered && seemsMonotone(x) }

func seemsMonotone(x []string) bool {
	first, second := x[len(x)/3], x[2*len(x)/3]
	rises := first <= second
	return rises == (x[0] <= first) && rises == (second <= x[len(x)-1])
}

// sortTiny returns the name of the algorithm that it used.
func sortTiny(x []string) string {
	if len(x) > few {
		slices.Sort(x)
		return "quick"
	}
	for i := 1; i < len(x); i++ {
		for k := i; k > 0 && x[k] < x[k-1]; k-- {
			x[k], x[k-1] = x[k-1], x[k]
		}
	}
	return "insertion"
}

func sortLong(x []string, o *call.Options) {
	job := NewJob(x, o)
	if !job.Presorted(&Problem) && !fewValues(x, o) {
		sortplan.Dispatch(&Problem, job)
	}
}

// A Job is a sort of strings.
type Job struct{ records.Job[string] }

// NewJob returns the job of sorting x.
func NewJob(x []string, o *call.Options) *Job {
	return &Job{records.Job[string]{X: x, Cmp: strings.Compare, Options: *o, InOrder: packed.StringsInOrder}}
}

// Describe implements [sortplan.Job].
func (j *Job) Describe() sortplan.Call {
	c := j.Job.Describe()
	c.Job, c.Strings = j, j.X
	return c
}

// Applies implements [sortplan.Job].
func (j *Job) Applies(algorithm sortplan.Algorithm) bool {
	if algorithm == sortplan.Radix {
		return sortplan.Fits(packed.Bytes(len(j.X)), &j.Options)
	}
	return j.Job.Applies(algorithm)
}

// Run implements [sortplan.Job].
func (j *Job) Run(plan *sortplan.Plan, workers int) {
	if plan.Algorithm != sortplan.Radix {
		j.Job.Run(plan, workers)
		return
	}
	spare := j.Options.MaxScratch - packed.Bytes(len(j.X))
	order := packed.NewOrder(len(j.X))
	defer order.Release()
	parallel.Chunks(workers, len(j.X), 1<<16, order.Reset)
	order.Sort(packed.Columns{{Strings: j.X, Descending: j.Options.Descending}}, plan.Words, workers, packed.SpareBeforeApply[string](len(j.X), spare))
	packed.Apply(j.X, order, workers, spare)
}
