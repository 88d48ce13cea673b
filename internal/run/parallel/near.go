package parallel

import (
	"slices"
	"sync"
	"sync/atomic"
)

// Near is [For] for passes that follow each other over the same memory. Each
// worker starts on a range of the tasks that is the same in every call, and only
// then takes tasks from the far ends of the others'. Most of the memory thus
// stays in one core's cache, and a worker that has to fetch its part gets less.
// There may be at most 2³¹ tasks.
func Near(workers, tasks int, body func(worker, task int)) {
	workers = min(workers, tasks)
	if workers <= 1 || Simulated {
		For(workers, tasks, body)
		return
	}
	j, _ := nearJobs.Get().(*nearJob)
	if j == nil {
		j = new(nearJob)
		j.doWork = j.work
	}
	j.body, j.ranges = body, slices.Grow(j.ranges[:0], workers)[:workers]
	for i := range j.ranges {
		lo, hi := Span(tasks, workers, i)
		j.ranges[i].ends.Store(uint64(lo)<<32 | uint64(hi))
	}
	For(workers, workers, j.doWork)
	j.body = nil
	nearJobs.Put(j)
}

// A nearJob is one call of Near. It is pooled, so that a call allocates nothing.
type nearJob struct {
	body   func(worker, task int)
	ranges []taskRange
	doWork func(worker, _ int) // the method work, bound once
}

var nearJobs sync.Pool

func (j *nearJob) work(worker, _ int) {
	var pacer Pacer
	for i := range j.ranges {
		r := &j.ranges[(worker+i)%len(j.ranges)]
		for task, ok := r.take(i == 0); ok; task, ok = r.take(i == 0) {
			j.body(worker, task)
			pacer.Pace()
		}
	}
}

// A taskRange is the tasks that are left of one worker's, on a cache line of its own.
type taskRange struct {
	ends atomic.Uint64 // the first, and below it the one past the last
	_    [56]byte
}

// take removes the first task or the last.
func (r *taskRange) take(first bool) (task int, ok bool) {
	for {
		ends := r.ends.Load()
		lo, hi := int(ends>>32), int(uint32(ends))
		switch {
		case lo == hi:
			return 0, false
		case first && r.ends.CompareAndSwap(ends, ends+1<<32):
			return lo, true
		case !first && r.ends.CompareAndSwap(ends, ends-1):
			return hi - 1, true
		}
	}
}
