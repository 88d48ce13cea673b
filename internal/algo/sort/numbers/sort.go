package numbers

import (
	"cmp"
	"math"
	"slices"
	"sync/atomic"
	"unsafe"

	"github.com/attune/attune/internal/algo/sort/numbers/algo"
	"github.com/attune/attune/internal/algo/sort/numbers/kernel"
	"github.com/attune/attune/internal/algo/sort/numbers/probe"
	"github.com/attune/attune/internal/algo/sort/numbers/quick"
	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/internal/run/dispatch"
	"github.com/attune/attune/internal/run/parallel"
	"github.com/attune/attune/internal/run/scratch"
)

// Sort sorts x as slices.Sort does, or in the opposite order if o says so. E
// must be an integer or float type. Floats keep their bit patterns. A nil o
// stands for the defaults.
func Sort[E cmp.Ordered](x []E, o *call.Options) { SortWith(x, o, nil) }

// SortWith is Sort with a plan in place of the predictor's, unless it is nil.
// The plan must be applicable: see Resolve.
func SortWith[E cmp.Ordered](x []E, o *call.Options, plan *algo.Plan) {
	if len(x) < probe.LeastSampled && (o == nil || o.Algorithm == "" && o.Explain == nil && !o.Descending) {
		at := 1
		if len(x) < leastScanned {
			at = finishMonotone(x)
		}
		if at < len(x) && !sortFew(x, at) {
			sortShort(x, at, o, plan)
		}
		return
	}
	if o == nil {
		o = call.SharedDefaults()
	}
	var g glance
	if o.Algorithm == "" {
		g = glanceAt(x, o.Descending)
	}
	var in probe.Input
	probe.Describe(&in, x, o.Descending)
	// Most inputs are far from any order, and go no further than the glance.
	if (g.few || g.ordered) && exit[E](&in, o, g) {
		return
	}
	run[E](&in, o, plan)
}

// exit and run pick the width by the type, so that the linker drops the others.
func exit[E cmp.Ordered](in *probe.Input, o *call.Options, g glance) bool {
	var e E
	switch unsafe.Sizeof(e) {
	case 1:
		return exit8(in, o, g)
	case 2:
		return exit16(in, o, g)
	case 4:
		return exit32(in, o, g)
	}
	return exit64(in, o, g)
}

// briefKeys is about what one worker sorts in a time slice of the Go scheduler.
const briefKeys = 1 << 20

func run[E cmp.Ordered](in *probe.Input, o *call.Options, plan *algo.Plan) {
	j, acquired := begin(in, o, plan)
	if acquired {
		defer parallel.Release(j.Workers)
	}
	if j.Workers > 1 && in.Len <= briefKeys && parallel.Crowded() {
		j.Workers = 1
	}
	var e E
	switch unsafe.Sizeof(e) {
	case 1:
		run8(in, j)
	case 2:
		run16(in, j)
	case 4:
		run32(in, j)
	default:
		run64(in, j)
	}
}

// begin returns the job for an input, and whether its workers were acquired.
func begin(in *probe.Input, o *call.Options, plan *algo.Plan) (j algo.Job, acquired bool) {
	if plan == nil {
		plan = choose(in, o)
	}
	if plan.Algorithm == algo.Hybrid {
		limited := *o
		if plan.Grain == 0 {
			limited.Workers = 1
		}
		plan, o = askShipped(in, &limited), &limited
	}
	if o.Explain != nil {
		o.Explain.Replace(kernelsParameter, plan.Kernels.Machine().String())
	}
	if needsNoMeans(in, o) {
		return algo.Job{Plan: plan, Workers: 1, Spare: ample}, false
	}
	j, _ = Resolve(in, o, plan)
	j.Workers = parallel.Acquire(j.Workers)
	if o.Explain != nil {
		o.Explain.Workers = j.Workers
	}
	return j, true
}

// Resolve returns the job that a plan amounts to on an input, and whether it is
// applicable: whether its kernels exist here and its scratch keeps to the cap.
func Resolve(in *probe.Input, o *call.Options, p *algo.Plan) (j algo.Job, ok bool) {
	j = algo.Job{Plan: p, Workers: 1}
	if p.Grain > 0 && in.Len >= 2*p.Grain {
		j.Workers = min(allotted(in.Len, o.Workers), in.Len/p.Grain)
	}
	if !hasKernels(p) {
		return j, false
	}
	// An int can be too narrow for the need of an input that fills the memory.
	if in.Len > math.MaxInt/32 && (p.Algorithm != algo.Quick || in.Size < 4 && j.Workers > 1) {
		return j, false
	}
	var need int
	if in.Size < 4 {
		need = j.NeedShort(in.Len, int(in.Size))
	} else {
		need = j.Need(in.Len, int(in.Size))
	}
	j.Spare = o.MaxScratch - need
	return j, j.Spare >= 0
}

// hasKernels reports whether a plan applies on this processor.
func hasKernels(p *algo.Plan) bool { return !p.Vector || kernel.Vector() || p.Algorithm.Special() }

// needsNoMeans reports whether a call is too short to count as using a processor, or
// for any plan to reach its cap on scratch.
func needsNoMeans(in *probe.Input, o *call.Options) bool {
	return in.Len < 2*leastGrain && o.MaxScratch >= 2*ample
}

func predict(in *probe.Input, o *call.Options) *algo.Plan {
	f := filter{in: in, o: o, plain: !kernel.Vector() || fewLanes(in) && o.Algorithm == "" && Problem.Current().Shipped()}
	return Problem.Choose(&Call{Input: in, Workers: o.Workers}, o, f.applies)
}

// askShipped returns the plan that the algorithm "hybrid" stands for.
func askShipped(in *probe.Input, o *call.Options) *algo.Plan {
	f := filter{in: in, o: o, plain: !kernel.Vector() || fewLanes(in)}
	return Problem.ChooseShipped(&Call{Input: in, Workers: o.Workers}, func(p *algo.Plan) bool {
		return p.Algorithm != algo.Hybrid && f.applies(p)
	})
}

// fewLanes reports whether the shipped predictor, which was trained with wider
// vectors, would expect too much of partitions.
func fewLanes(in *probe.Input) bool { return algo.FewLanes(in.Len, int(in.Size)) }

// A filter goes through a ranking for the first plan that applies to a call.
type filter struct {
	in *probe.Input
	o  *call.Options
	// plain says that plans which were found fast with vector kernels need not be so here.
	plain bool
	// general says that the input suits no special algorithm, as far as a predictor
	// for other kernels can tell. The rest of its ranking is then of no use.
	general bool
	// reachedRadix says that radix sort, which stands in then, has been tried.
	reachedRadix bool
}

func (f *filter) applies(p *algo.Plan) bool {
	if p.Vector && f.plain {
		// Merging gains the most from vectors, and cannot be trusted without.
		f.general = f.general || !p.Algorithm.Special() || p.Algorithm == algo.Runs
		if f.general {
			return false
		}
	}
	// An install may have added configurations to the end of this ranking, for other inputs.
	if f.general && !f.reachedRadix && f.o.Algorithm == "" {
		f.reachedRadix = p.Algorithm == algo.Radix
		if !f.reachedRadix {
			return false
		}
	}
	if needsNoMeans(f.in, f.o) {
		return hasKernels(p)
	}
	j, ok := Resolve(f.in, f.o, p)
	return ok && scratch.Affordable(f.o.MaxScratch-j.Spare)
}

// ample is more scratch than any plan needs for an input too short for two workers.
const ample = 256 << 10

// A memo holds one predictor's plans for inputs so short that only their type
// and length matter.
type memo struct {
	of    *dispatch.Bound[algo.Plan]
	plans [probe.Types][probe.LeastSampled]atomic.Pointer[algo.Plan]
}

var remembered atomic.Pointer[memo]

func choose(in *probe.Input, o *call.Options) *algo.Plan {
	if in.Len >= probe.LeastSampled || o.Algorithm != "" || o.Explain != nil || o.Sample != nil || o.MaxScratch < ample {
		return predict(in, o)
	}
	m, current := remembered.Load(), Problem.Current()
	if m == nil || m.of != current {
		m = &memo{of: current}
		remembered.Store(m)
	}
	entry := &m.plans[in.Type][in.Len]
	c := entry.Load()
	if c == nil {
		c = predict(in, o)
		entry.Store(c)
	}
	return c
}

// These are not generic, or every package that sorts would compile the algorithms.

//go:noinline
func run8(in *probe.Input, j algo.Job) { algo.SortShort(probe.Bits[uint8](in), uint8(in.Flip()), j) }

//go:noinline
func run16(in *probe.Input, j algo.Job) { algo.SortShort(probe.Bits[uint16](in), in.Flip(), j) }

//go:noinline
func run32(in *probe.Input, j algo.Job) { runKeys[int32](in, j) }

//go:noinline
func run64(in *probe.Input, j algo.Job) { runKeys[int64](in, j) }

// runKeys sorts the numbers' own bits as signed keys, and then turns round what
// that leaves backwards. Only an algorithm that would miss the input's order in
// those bits gets the numbers recoded, which takes two passes.
func runKeys[K kernel.Key](in *probe.Input, j algo.Job) {
	x := probe.Bits[K](in)
	if !in.Float() && !in.Unsigned() && !in.Descending() || len(x) < 2 {
		algo.Sort(x, j)
		return
	}
	r := probe.Recoding[K](in)
	if j.Algorithm == algo.Quick && kernel.SmallRecoded(j.Kernels, x, &r) {
		return
	}
	if j.Algorithm.UsesOrder() && (in.Float() || in.Unsigned()) && seemsSigned(x) {
		workers := j.Streaming(len(x)).Workers
		algo.Recode(workers, x, r)
		algo.Sort(x, j)
		algo.Recode(workers, x, r.Inverse())
		return
	}
	algo.Sort(x, j)
	reverse := func(x []K) { algo.Reverse(j.Streaming(len(x)).Workers, x) }
	signed := 0 // those whose top bit is set
	if x[0] < 0 && (in.Float() || in.Unsigned()) {
		signed = countBelow(&probe.Keys[K]{}, x, 0)
	}
	numbers := len(x) // those that are not positive NaNs
	if in.Float() && x[len(x)-1] > probe.Infinity[K]() {
		numbers = countBelow(&probe.Keys[K]{}, x, probe.Infinity[K]()+1)
	}
	switch {
	case in.Float() && numbers == len(x) && !in.Descending():
		reverse(x[:signed])
		return
	case in.Unsigned() && signed%len(x) == 0 && !in.Descending():
		return
	case in.Float():
		reverse(x[:numbers])
		reverse(x[numbers-signed : numbers])
	default:
		reverse(x[:signed])
		reverse(x[signed:])
	}
	if !in.Descending() {
		reverse(x)
	}
}

// seemsSigned reports whether some of a few keys have their top bit set.
func seemsSigned[K kernel.Key](x []K) bool {
	var sample [8]K
	quick.Sample(sample[:min(len(sample), len(x))], x)
	return min(x[0], x[len(x)-1], slices.Min(sample[:])) < 0
}
