// Package numbers sorts numbers. It holds the dispatcher: early exits, then the
// predictor's first applicable plan, run on the keys that the numbers map to.
package numbers

import (
	"cmp"
	"math"
	"sync/atomic"
	"unsafe"

	"github.com/attune/attune/internal/algo/sort/numbers/algo"
	"github.com/attune/attune/internal/algo/sort/numbers/kernel"
	"github.com/attune/attune/internal/algo/sort/numbers/probe"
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
	short := len(x) <= shortKeys && (o == nil || o.Algorithm == "" && o.Explain == nil && !o.Descending)
	if short && finishShort(x) {
		return
	}
	if o == nil {
		defaults := call.Defaults()
		o = &defaults
	}
	var in probe.Input
	probe.Describe(&in, x, o.Descending)
	if short || o.Algorithm != "" || !exitEarly(&in, o) {
		run[E](&in, o, plan)
	}
}

// run picks the width by the type, so that the linker drops the others.
func run[E cmp.Ordered](in *probe.Input, o *call.Options, plan *algo.Plan) {
	j, acquired := begin(in, o, plan)
	if acquired {
		defer parallel.Release(j.Workers)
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
	if in.Len < 2*leastGrain { // too short to count as using a processor
		// Only hybrid sort uses Spare here, and needs at most a widened copy.
		return algo.Job{Plan: plan, Workers: 1, Spare: o.MaxScratch - scratch.Footprint(4*in.Len)}, false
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
	if p.Vector && !kernel.Vector() {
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

func predict(in *probe.Input, o *call.Options) *algo.Plan {
	return Problem.Choose(&Call{Input: in, Workers: o.Workers}, o, func(p *algo.Plan) bool {
		j, ok := Resolve(in, o, p)
		return ok && scratch.Affordable(o.MaxScratch-j.Spare)
	})
}

// A memo holds one predictor's plans for inputs so short that only their type
// and length matter.
type memo struct {
	of    *dispatch.Bound[algo.Plan]
	plans [probe.Types][probe.LeastSampled]atomic.Pointer[algo.Plan]
}

var remembered atomic.Pointer[memo]

func choose(in *probe.Input, o *call.Options) *algo.Plan {
	// No plan for so short an input needs this much.
	const ample = 128 << 10
	if in.Len >= probe.LeastSampled || o.Algorithm != "" || o.Explain != nil || o.MaxScratch < ample {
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

func runKeys[K kernel.Key](in *probe.Input, j algo.Job) {
	x, r := probe.Bits[K](in), probe.Recoding[K](in)
	if r == (kernel.Recoding[K]{}) {
		algo.Sort(x, j)
		return
	}
	workers := j.Streaming(len(x)).Workers
	algo.Recode(workers, x, r)
	algo.Sort(x, j)
	algo.Recode(workers, x, r.Inverse())
}
