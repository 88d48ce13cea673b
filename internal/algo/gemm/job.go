package gemm

import (
	"math"
	"sync"
	"unsafe"

	"github.com/attune/attune/internal/algo/gemm/block"
	"github.com/attune/attune/internal/algo/gemm/cyclic"
	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/internal/run/parallel"
	"github.com/attune/attune/internal/run/scratch"
)

// A method is the code that computes a task.
type method uint8

const (
	byLoops method = iota
	byLoopsOnStack
	byDots
	byRanks
)

// A schedule is everything that an algorithm decides.
type schedule struct {
	method     method
	transposed bool // the job's product is the transpose of the caller's
	workers    int
	tasks
	loops  block.Loops
	dots   block.Dots
	ranks  cyclic.Algorithm
	layout cyclic.Layout
	each   int // bytes of scratch for a worker, a multiple of 64
}

// A job is one product on its way through one algorithm. Jobs are pooled, so
// that handing one to other goroutines allocates nothing.
type job struct {
	block.Product
	schedule
	plan         *Plan
	maxScratch   int
	reproducible bool
	memory       []byte
	doTask       func(worker, task int) // the method task, bound once
}

var jobs sync.Pool

func newJob(plan *Plan, p *block.Product, o *call.Options, workers int) *job {
	j, _ := jobs.Get().(*job)
	if j == nil {
		j = new(job)
		j.doTask = j.task
	}
	j.Product, j.plan, j.workers = *p, plan, workers
	j.Kernels = plan.kernels
	j.maxScratch, j.reproducible = o.MaxScratch, o.Reproducible
	return j
}

// arrange returns the job for p under a plan, or nil if that is not applicable.
func arrange(plan *Plan, p *block.Product, o *call.Options, workers int) *job {
	j := newJob(plan, p, o, workers)
	if !algorithms[plan.algorithm].Code.arrange(j) {
		j.free()
		return nil
	}
	return j
}

func (j *job) free() {
	*j = job{doTask: j.doTask}
	jobs.Put(j)
}

// transpose turns the product round, so that A and B change roles.
func (j *job) transpose() {
	j.Transpose()
	j.transposed = true
}

// ampleScratch is the most scratch that is worth having. Larger blocks shrink,
// if they can, even without a cap. Many workers may have ampleEach each: with less,
// they would spend their time packing the same blocks again.
const (
	ampleScratch = 48 << 20
	ampleEach    = 4 << 20
)

func (j *job) scratchBytes() int { return j.workers*j.each + j.partialsBytes() }

// fit shrinks the job until its scratch is allowed, and reports whether it could.
// need returns the bytes for a worker, and shrink reports whether it did anything.
func (j *job) fit(need func() int, shrink func() bool) bool {
	for {
		j.each = need()
		bytes := j.scratchBytes()
		allowed := scratch.Footprint(bytes) <= j.maxScratch && scratch.Affordable(bytes)
		if allowed && bytes <= max(ampleScratch, min(j.workers, math.MaxInt/ampleEach)*ampleEach) || !shrink() {
			return allowed
		}
	}
}

// run computes the product, frees the job, and returns the workers that it had.
func (j *job) run() int {
	workers := parallel.Acquire(j.workers)
	defer parallel.Release(workers)
	if 1 < workers && workers < j.workers {
		j.splitAgain(workers)
	}
	memory := scratch.Get[byte](j.scratchBytes())
	j.memory = memory.S
	if j.method == byRanks {
		workers = j.workers // ranks wait for each other, so none can be left out
		j.runRanks()
	} else {
		parallel.For(workers, j.count(), j.doTask)
		j.addPartials()
	}
	memory.Release()
	j.free()
	return workers
}

func (j *job) task(worker, task int) {
	p := j.part(task)
	var memory unsafe.Pointer
	if j.each > 0 {
		memory = unsafe.Pointer(&j.memory[worker*j.each])
	}
	switch j.method {
	case byDots:
		j.dots.Run(&p, memory)
	case byLoopsOnStack:
		j.loops.RunOnStack(&p)
	default:
		j.loops.Run(&p, memory)
	}
}
