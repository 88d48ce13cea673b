package gemm

import (
	"math"
	"strconv"
	"sync"
	"unsafe"

	"github.com/attune/attune/internal/algo/gemm/block"
	"github.com/attune/attune/internal/algo/gemm/kernel"
	"github.com/attune/attune/internal/algo/gemm/kernel/sets"
	"github.com/attune/attune/internal/algo/gemm/tiled"
	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/internal/run/machine"
	"github.com/attune/attune/internal/run/parallel"
)

// Amounts of work in a batch, in multiply-adds.
const (
	callWork  = 200     // what a product costs before any arithmetic
	leastTask = 1 << 14 // below which handing tasks out would take much of the time
	mostTask  = 1 << 19 // above which workers would end far apart
	// A product needs this much for each worker to use all of them well.
	ampleWork = 1 << 21
)

// prefetchBytes is how far ahead of the arithmetic a batch is fetched from memory.
const prefetchBytes = 4 << 10

// A batch is many products on their way through [Batch]. Batches are pooled, so
// that handing one to other goroutines allocates nothing.
type batch struct {
	t       kernel.Type
	update  kernel.Update
	c, a, b []operand
	o       call.Options // for each product
	tasks   int          // of the current pass
	// Products with more work than this are left out of the tasks.
	mostWork int64
	ahead    int // how many products before its turn one is prefetched, or 0
	// If alike, tiles is the plan of every product.
	alike bool
	tiles tiled.Plan

	surveys []survey // one for each task of the first pass
	layout  layout   // outlasts the call
	outputs outputs
	// The methods of these names, bound once.
	doSurvey, doInputs, doProducts func(worker, task int)
}

var batches sync.Pool

// Batch sets each c[i] to a[i]·b[i], under the contract of palgo.MatMulBatch.
func Batch[T Scalar](c, a, b []Matrix[T], o *call.Options) {
	if len(a) != len(c) || len(b) != len(c) {
		panic("palgo: MatMulBatch: the lengths differ: c has " + strconv.Itoa(len(c)) + " matrices, a " + strconv.Itoa(len(a)) + " and b " + strconv.Itoa(len(b)))
	}
	if len(c) == 0 {
		o.Exit(Name, "scale")
		return
	}
	x, _ := batches.Get().(*batch)
	if x == nil {
		x = new(batch)
		x.doSurvey, x.doInputs, x.doProducts = x.survey, x.checkInputs, x.products
	}
	x.t, x.o = kernel.TypeOf[T](), *o
	kernel.SetUpdate[T](&x.update, sets.Strips[T](), 1, 0)
	x.c, x.a, x.b = unsafe.Slice(operandOf(&c[0]), len(c)), unsafe.Slice(operandOf(&a[0]), len(c)), unsafe.Slice(operandOf(&b[0]), len(c))
	x.o.Explain = nil
	x.run(o)
	x.c, x.a, x.b = nil, nil, nil
	batches.Put(x)
}

// run checks all products, and then computes them: on many workers if none touches
// what another writes, and else in their order.
func (x *batch) run(o *call.Options) {
	n := len(x.c)
	s := x.surveyAll(workersFor(int64(n)*callWork, o))
	workers := min(workersFor(s.work, o), n)
	if workers > 1 && !x.independent(&s, workers) {
		workers = 1
	}
	x.mostWork = math.MaxInt64
	if workers > 1 {
		x.o.Workers, x.o.MaxScratch = 1, o.MaxScratch/workers
		x.mostWork = max(s.work/int64(4*workers), int64(workers)*ampleWork)
	}
	x.tasks = int(min(float64(s.mostWork)*float64(n)/mostTask, float64(s.work/leastTask), float64(n)))
	x.tasks = min(block.RoundUp(x.tasks+1, workers), n)
	x.ahead = 0
	if s.bytes > int64(machine.L3()/3) {
		x.ahead = int(prefetchBytes*int64(n)/s.bytes) + 1
	}
	x.alike = !s.mixed && x.ahead == 0 && allowsTiles(o) && x.tiles.Prepare(x.c[0].tiled(), x.a[0].tiled(), x.b[0].tiled(), x.t)
	if o.Explain != nil {
		i := s.largest
		decide(new(tiled.Plan), x.t, &x.c[i], &x.a[i], &x.b[i], x.optionsFor(i, o))
	}
	workers = x.pass(workers, x.doProducts)
	if o.Explain != nil {
		o.Explain.Workers = max(o.Explain.Workers, workers)
	}
	if s.mostWork <= x.mostWork {
		return
	}
	x.o.Workers, x.o.MaxScratch = o.Workers, o.MaxScratch
	for i := range x.c {
		if x.work(i) > x.mostWork {
			multiply(nil, x.t, &x.update, &x.c[i], &x.a[i], &x.b[i], &x.o)
		}
	}
}

// optionsFor returns the options with which product i runs, and the batch's Explain.
func (x *batch) optionsFor(i int, o *call.Options) *call.Options {
	if x.work(i) > x.mostWork {
		return o
	}
	own := x.o
	own.Explain = o.Explain
	return &own
}

// pass runs the batch's tasks, and returns the workers that it had.
func (x *batch) pass(workers int, task func(worker, task int)) int {
	if workers == 1 {
		parallel.For(1, x.tasks, task)
		return 1
	}
	workers = parallel.Acquire(workers)
	defer parallel.Release(workers)
	parallel.Near(workers, x.tasks, task)
	return workers
}

func (x *batch) products(_, task int) {
	lo, hi := parallel.Span(len(x.c), x.tasks, task)
	c, a, b := x.c[lo:hi], x.a[lo:hi], x.b[lo:hi]
	if x.alike {
		tiled.RunAll(c[0].tiled(), a[0].tiled(), b[0].tiled(), &x.tiles, len(c))
		return
	}
	t, tiles := x.t, allowsTiles(&x.o)
	var ahead *tiled.Ahead
	if x.ahead > 0 {
		ahead = new(tiled.Ahead)
	}
	for i := range c {
		if next := lo + i + x.ahead; ahead != nil && next < len(x.c) {
			ahead.Aim(x.c[next].tiled(), x.a[next].tiled(), x.b[next].tiled(), t)
		}
		if tiles && tiled.Compute(c[i].tiled(), a[i].tiled(), b[i].tiled(), int(t), ahead) {
			continue
		}
		if x.work(lo+i) <= x.mostWork {
			multiply(nil, t, &x.update, &c[i], &a[i], &b[i], &x.o)
		}
	}
}

// work is the attribute of that name for product i, with the cost of a call.
func (x *batch) work(i int) int64 {
	m, n, k := int64(x.c[i].rows), int64(x.c[i].cols), int64(x.a[i].cols)
	return callWork + (m*n*k<<(x.t/kernel.Complex64)+4*(m*n+(m+n)*k))<<x.t.Shift()/8
}

// workersFor returns the workers that the predictor gives a square product of so much work.
func workersFor(work int64, o *call.Options) int {
	if o.Workers == 1 || work <= small*small*small {
		return 1
	}
	side := int(math.Cbrt(float64(work)))
	square := block.View{Row: 8 * side, Col: 8}
	p := block.Product{Type: kernel.Float64, M: side, N: side, K: side, A: square, B: square, C: square}
	return Problem.Choose(&Call{&p, o.Workers}, &call.Options{}, nil).workers(&p, o)
}
