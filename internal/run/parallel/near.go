package parallel

import "sync/atomic"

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
	ranges := make([]taskRange, workers)
	for i := range ranges {
		lo, hi := Span(tasks, workers, i)
		ranges[i].ends.Store(uint64(lo)<<32 | uint64(hi))
	}
	For(workers, workers, func(worker, _ int) {
		var pacer Pacer
		for i := range ranges {
			r := &ranges[(worker+i)%len(ranges)]
			for task, ok := r.take(i == 0); ok; task, ok = r.take(i == 0) {
				body(worker, task)
				pacer.Pace()
			}
		}
	})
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
