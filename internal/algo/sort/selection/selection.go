// Package selection puts the elements of given ranks where a sort would, with
// nothing greater before each and nothing less after it.
package selection

import (
	"cmp"
	"slices"
	"unsafe"

	"github.com/attune/attune/internal/algo/sort/keyed/packed"
	"github.com/attune/attune/internal/algo/sort/numbers"
	"github.com/attune/attune/internal/algo/sort/numbers/probe"
	"github.com/attune/attune/internal/algo/sort/records"
	"github.com/attune/attune/internal/algo/sort/sortplan"
	"github.com/attune/attune/internal/algo/sort/strings"
	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/internal/run/dispatch"
	"github.com/attune/attune/internal/run/parallel"
	"github.com/attune/attune/internal/run/scratch"
	"github.com/attune/attune/internal/shipped"
)

// Algorithms names the ways to select.
var Algorithms = []string{"select", "full"}

const name = "select"

// Problem is the problem of finding the elements of some ranks.
var Problem = sortplan.Problem{Name: name, Declare: declare, Shipped: &shipped.Select}

func init() { call.Offer(name, Algorithms) }

// defaults holds the parameters of a selection for which no predictor is asked.
var defaults = sortplan.Plan{Grain: sortplan.DefaultGrain, Sample: 100, Margin: 20}

func declare(plan *sortplan.Plan) sortplan.Declaration {
	d := sortplan.Declare(plan, Algorithms, []string{"select", "full"},
		append(sortplan.Counts("ranks"), sortplan.ElementBytes(), sortplan.Numbers())...)
	selecting := dispatch.For("select")
	d.Parameters = append(d.Parameters,
		sortplan.Tuned("sample", &plan.Sample, defaults.Sample, 10, 400, selecting),
		sortplan.Tuned("margin", &plan.Margin, defaults.Margin, 10, 50, selecting),
	)
	return d
}

const (
	// Up to these lengths, choosing an algorithm costs more than it gains.
	ShortNumbers, shortStrings = 4096, 256
	// fewRanks is as many as are copied to the stack, and manyRanks as many as are
	// copied whatever the cap on scratch.
	fewRanks, manyRanks = 16, 512
)

// Select selects the ranks, which are places in x, in any order.
func Select[E cmp.Ordered](x []E, ranks []int, o *call.Options) {
	short := len(x) <= ShortNumbers && !isString[E]() || len(x) <= shortStrings
	switch {
	case o.Algorithm == "" && len(ranks) == 1 && Tiny(x, ranks[0], o.Descending):
		sortplan.Exit(&Problem, o, "select", 1)
	case o.Algorithm == "" && (len(ranks) == 0 || short && len(ranks) <= fewRanks && unsafe.Sizeof(x[0]) >= 4):
		sortplan.Exit(&Problem, o, "select", 1)
		if len(ranks) > 1 {
			var few [fewRanks]int
			ranks = few[:copy(few[:], ranks)]
			slices.Sort(ranks)
		}
		run(x, ranks, o.Descending, task{&defaults, 1})
	case short && o.Algorithm == "" || len(ranks) > manyRanks && !sortplan.Fits(8*len(ranks), o):
		SortAll(x, call.Options{Workers: o.Workers, MaxScratch: o.MaxScratch, Descending: o.Descending})
		sortplan.Exit(&Problem, o, "full", 1)
	default:
		sortplan.Dispatch(&Problem, NewJob(x, ranks, o))
	}
}

// At selects one rank at the default parameters, on workers that the caller has
// acquired. It takes no scratch.
func At[E cmp.Ordered](x []E, rank int, descending bool, workers int) {
	if unsafe.Sizeof(x[0]) < 4 {
		SortAll(x, call.Options{Workers: 1, Descending: descending})
		return
	}
	run(x, []int{rank}, descending, task{&defaults, workers})
}

// SortAll sorts numbers or strings.
func SortAll[E cmp.Ordered](x []E, o call.Options) {
	if isString[E]() {
		strings.Sort(packed.Strings(x), &o)
	} else {
		numbers.Sort(x, &o)
	}
}

// isString tests the size first, which is a constant. That spares programs with
// only numbers the code for strings.
func isString[E cmp.Ordered]() bool {
	return unsafe.Sizeof(*new(E)) == unsafe.Sizeof("") && packed.IsString[E]()
}

// A task is the means to select with.
type task struct {
	*sortplan.Plan
	workers int
}

// run selects ranks that ascend. E has 16 bits or more.
func run[E cmp.Ordered](x []E, ranks []int, descending bool, t task) {
	if len(ranks) == 0 {
		return
	}
	if isString[E]() {
		selectStrings(packed.Strings(x), ranks, descending, t)
		return
	}
	var in probe.Input
	probe.Describe(&in, x, descending)
	switch unsafe.Sizeof(x[0]) {
	case 2:
		select16(&in, ranks, t)
	case 4:
		select32(&in, ranks, t)
	case 8:
		select64(&in, ranks, t)
	}
}

// A Job is a selection.
type Job[E cmp.Ordered] struct {
	x       []E
	ranks   []int // ascending
	options call.Options
}

// NewJob returns the job that Select does.
func NewJob[E cmp.Ordered](x []E, ranks []int, o *call.Options) *Job[E] {
	j := &Job[E]{x: x, ranks: slices.Clone(ranks), options: *o}
	slices.Sort(j.ranks)
	j.options.MaxScratch = max(0, o.MaxScratch-8*len(ranks))
	return j
}

// Describe implements [sortplan.Job].
func (j *Job[E]) Describe() sortplan.Call {
	work := len(j.x) / stringsPerWork
	if !isString[E]() {
		work = len(j.x) / (bytesPerWork / max(4, records.SizeOf[E]()))
	}
	return sortplan.Call{
		Job: j, Options: &j.options, Len: len(j.x), Work: work,
		ElementBytes: records.SizeOf[E](), K: len(j.ranks), Numbers: !isString[E](),
	}
}

// Compare implements [sortplan.Job].
func (j *Job[E]) Compare(a, b int) int {
	if j.options.Descending {
		a, b = b, a
	}
	return cmp.Compare(j.x[a], j.x[b])
}

// Applies implements [sortplan.Job]. Bytes are only counted, and 16-bit numbers
// are selected in a widened copy.
func (j *Job[E]) Applies(algorithm sortplan.Algorithm) bool {
	size := records.SizeOf[E]()
	return algorithm == sortplan.Full || size >= 4 || size == 2 && sortplan.Fits(scratch.Footprint(4*len(j.x)), &j.options)
}

// Run implements [sortplan.Job].
func (j *Job[E]) Run(plan *sortplan.Plan, workers int) {
	o := &j.options
	if plan.Algorithm == sortplan.Select {
		run(j.x, j.ranks, o.Descending, task{plan, workers})
		return
	}
	parallel.Lend(workers, func() { SortAll(j.x, sortplan.Inner(o, plan)) })
}
