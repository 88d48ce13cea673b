package main

import (
	"math"

	"gonum.org/v1/gonum/blas"
	plain "gonum.org/v1/gonum/blas/gonum"

	"github.com/attune/attune/bench/internal/harness"
	"github.com/attune/attune/bench/internal/peer"
	"github.com/attune/attune/bench/internal/shapes"
	"github.com/attune/attune/palgo"
)

// shortestTurn is the time, in seconds, that a batch is repeated to fill.
const shortestTurn = 0.002

// An outcome is what one race of a shape showed.
type outcome struct {
	harness.Results
	flops    float64
	decision palgo.Decision
	bytes    float64 // allocated by a warm call of palgo's
}

// gflops formats a contestant's median speed.
func (o *outcome) gflops(name string) string {
	return harness.Number(o.flops / o.Results[name].Median() / 1e9)
}

func (o *outcome) algorithm() string {
	return harness.Algorithm(o.decision.Algorithm, o.decision.Workers)
}

// overBetterPeer returns palgo's speed-up over the faster of OpenBLAS and BLIS,
// if both ran.
func (o *outcome) overBetterPeer() harness.Ratio {
	one, other := o.Speedup(ours, openBLAS), o.Speedup(ours, blis)
	if other.Value < one.Value {
		return other
	}
	return one
}

// entry makes a contestant of run, which goes over the batch so many times and
// returns the seconds taken. Each turn sets the number of passes for the next.
func (x *batch[T, F]) entry(name string, run func(passes int) float64) harness.Contestant {
	passes := 1
	return harness.Contestant{
		Name: name, Reset: x.spoil, Check: x.check,
		Run: func() float64 {
			pass := run(passes) / float64(passes)
			passes = int(math.Ceil(shortestTurn / max(pass, 1e-7)))
			return pass / float64(x.count)
		},
	}
}

// timeEach returns a function that times passes of multiply over the batch.
func (x *batch[T, F]) timeEach(multiply func(a, b, c *palgo.Matrix[T])) func(passes int) float64 {
	products := make([][3]palgo.Matrix[T], x.count)
	for i := range products {
		p := &products[i]
		p[0], p[1], p[2] = x.product(i)
	}
	return func(passes int) float64 {
		return harness.Seconds(func() {
			for range passes {
				for i := range products {
					multiply(&products[i][0], &products[i][1], &products[i][2])
				}
			}
		})
	}
}

// palgo enters palgo.Gemm. Its first turn, which is kept only where the product
// is large, also asks what ran; the thriftiest turn gives the allocation.
func (x *batch[T, F]) palgo(opts []palgo.Option, o *outcome) harness.Contestant {
	op := map[bool]palgo.Transpose{false: palgo.NoTrans, true: palgo.Trans}
	ta, tb := op[x.TransA], op[x.TransB]
	now := append(opts, palgo.Explain(&o.decision))
	run := x.timeEach(func(a, b, c *palgo.Matrix[T]) { palgo.Gemm(ta, tb, 1, *a, *b, 0, *c, now...) })
	o.bytes = math.Inf(1)
	return x.entry(ours, func(passes int) (seconds float64) {
		bytes := harness.Allocated(func() { seconds = run(passes) })
		o.bytes = min(o.bytes, float64(bytes)/float64(passes*x.count))
		now = opts
		return seconds
	})
}

// gonum enters gonum's own GEMM, which always uses every core.
func (x *batch[T, F]) gonum() harness.Contestant {
	var routine any
	switch impl := (plain.Implementation{}); any(x.c).(type) {
	case []float32:
		routine = impl.Sgemm
	case []float64:
		routine = impl.Dgemm
	case []complex64:
		routine = impl.Cgemm
	case []complex128:
		routine = impl.Zgemm
	}
	gemm := routine.(func(_, _ blas.Transpose, m, n, k int, alpha T, a []T, lda int, b []T, ldb int, beta T, c []T, ldc int))
	op := map[bool]blas.Transpose{false: blas.NoTrans, true: blas.Trans}
	ta, tb := op[x.TransA], op[x.TransB]
	entry := x.entry(gonum, x.timeEach(func(a, b, c *palgo.Matrix[T]) {
		gemm(ta, tb, x.M, x.N, x.K, 1, a.Data, a.Stride, b.Data, b.Stride, 0, c.Data, c.Stride)
	}))
	entry.Slow = true
	return entry
}

// peers enters the C libraries.
func (x *batch[T, F]) peers(b *bench, cores int) (field []harness.Contestant) {
	for name, lib := range b.peers {
		field = append(field, x.entry(name, func(passes int) float64 {
			return peer.Gemm(lib, x.Shape, x.a, x.b, x.c, passes, cores)
		}))
	}
	return field
}

// race runs one shape on so many cores. gonum takes part under 2 GFLOP.
func race[T palgo.Scalar, F float](b *bench, cell string, s shapes.Shape, cores int, schedule harness.Schedule, more ...harness.Contestant) *outcome {
	x := newBatch[T, F](&b.pool, s)
	o := &outcome{flops: s.Flops() * float64(x.parts()*x.parts())}
	field := append(more, x.palgo(b.options(cores), o))
	if o.flops < 2e9 && cores == b.cores {
		field = append(field, x.gonum())
	}
	o.Results = b.Race(cell, schedule, append(field, x.peers(b, cores)...)...)
	return o
}
