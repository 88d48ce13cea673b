package partial

import (
	"cmp"
	"math"
	"slices"

	"github.com/attune/attune/internal/algo/sort/keyed"
	"github.com/attune/attune/internal/algo/sort/keyed/packed"
	"github.com/attune/attune/internal/algo/sort/records"
	"github.com/attune/attune/internal/algo/sort/sortplan"
	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/internal/run/dispatch"
	"github.com/attune/attune/internal/run/parallel"
	"github.com/attune/attune/internal/run/scratch"
	"github.com/attune/attune/internal/shipped"
)

// ArgAlgorithms names the ways to find the indices of the first k elements.
var ArgAlgorithms = []string{"select", "insertion", "heap", "full"}

const argName = "argpartialsort"

// ArgProblem is the problem of finding the indices of the first k elements, in order.
var ArgProblem = sortplan.Problem{Name: argName, Declare: declareArg, Shipped: &shipped.Argpartialsort}

func init() { call.Offer(argName, ArgAlgorithms) }

func declareArg(plan *sortplan.Plan) sortplan.Declaration {
	d := sortplan.Declare(plan, ArgAlgorithms, []string{"select", "heap"},
		append(sortplan.Counts("k"), sortplan.ElementBytes(), sortplan.Numbers())...)
	selecting := dispatch.For("select")
	d.Parameters = append(d.Parameters,
		sortplan.Tuned("sample", &plan.Sample, 100, 10, 800, selecting),
		sortplan.Tuned("margin", &plan.Margin, 25, 15, 60, selecting),
	)
	return d
}

// shortArg is the length up to which choosing an algorithm costs more than it gains
// over insertion.
const shortArg = 1024

// ArgSort returns the indices of the first k ≤ len(x) elements of the order. Those
// of equal elements ascend.
func ArgSort[E cmp.Ordered](x []E, k int, o *call.Options) []int {
	if k == 0 || o.Algorithm == "" && len(x) <= shortArg && k <= mostInserted {
		sortplan.Exit(&ArgProblem, o, "insertion", 1)
		return argInsertion(x, k, math.MaxInt, o.Descending)
	}
	j := NewArgJob(x, k, o)
	sortplan.Dispatch(&ArgProblem, j)
	return j.indices
}

// An ArgJob is a partial sort of indices.
type ArgJob[E cmp.Ordered] struct {
	x       []E
	k       int
	order   natural[E]
	options call.Options
	plan    *sortplan.Plan
	indices []int // the result
}

// NewArgJob returns the job that ArgSort does.
func NewArgJob[E cmp.Ordered](x []E, k int, o *call.Options) *ArgJob[E] {
	return &ArgJob[E]{x: x, k: k, order: *newNatural[E](o.Descending), options: *o}
}

// Describe implements [sortplan.Job].
func (j *ArgJob[E]) Describe() sortplan.Call {
	work := len(j.x) / 8
	if j.order.Vector() {
		work = len(j.x) / (512 / records.SizeOf[E]())
	}
	return sortplan.Call{
		Job: j, Options: &j.options, Len: len(j.x), Work: work + j.k/2,
		ElementBytes: records.SizeOf[E](), K: j.k, Numbers: !packed.IsString[E](),
	}
}

// Compare implements [sortplan.Job].
func (j *ArgJob[E]) Compare(a, b int) int { return j.order.Compare(j.x[a], j.x[b]) }

// Applies implements [sortplan.Job]. Half of the cap stays for the last sort.
func (j *ArgJob[E]) Applies(algorithm sortplan.Algorithm) bool {
	switch algorithm {
	case sortplan.Select:
		// Each worker has a list, and the caller one more.
		room, lists := j.room(), 1+parallel.Allot(j.options.Workers, parallel.Procs())
		return sortplan.Fits(2*lists*(scratch.Footprint(8*room)+scratch.Footprint(records.SizeOf[E]()*room)), &j.options)
	case sortplan.Insertion:
		return j.k <= mostInserted
	case sortplan.Full:
		return j.k == len(j.x) || sortplan.Fits(2*8*len(j.x), &j.options)
	}
	return true
}

// Run implements [sortplan.Job].
func (j *ArgJob[E]) Run(plan *sortplan.Plan, workers int) {
	j.plan = plan
	switch plan.Algorithm {
	case sortplan.Select:
		j.indices = j.filter(workers)
	case sortplan.Insertion, sortplan.Heap:
		j.indices = j.keepBest(plan.Algorithm, workers)
	default:
		j.indices = j.argSort(j.x, workers)
		if j.k < len(j.x) {
			j.indices = slices.Clone(j.indices[:j.k])
		}
	}
}

// keepBest runs the algorithms that keep the first k so far. It hands input that often
// replaces those over to the filter, if there is room for that.
func (j *ArgJob[E]) keepBest(algorithm sortplan.Algorithm, workers int) (indices []int) {
	replacements := math.MaxInt
	if j.Applies(sortplan.Select) {
		replacements = allowedReplacements(len(j.x), j.k)
	}
	switch {
	case algorithm == sortplan.Insertion:
		indices = argInsertion(j.x, j.k, replacements, j.order.descending)
	case j.order.descending:
		indices = argHeap[downwards](j.x, j.k, replacements, &j.order)
	default:
		indices = argHeap[upwards](j.x, j.k, replacements, &j.order)
	}
	if indices == nil {
		return j.filter(workers)
	}
	return indices
}

// argSort is the full sort of indices.
func (j *ArgJob[E]) argSort(x []E, workers int) (indices []int) {
	o := sortplan.Inner(&j.options, j.plan)
	o.MaxScratch /= 2
	parallel.Lend(workers, func() { indices = keyed.ArgSort(x, &o) })
	return indices
}
