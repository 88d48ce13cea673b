package parallel

import (
	"sync"
	"sync/atomic"
)

// For calls body once for each task in [0, tasks), on at most the given number
// of workers, and returns when all calls have. Tasks are handed out in rising
// order to whichever worker is free. The worker index is below max(workers, 1),
// and no two concurrent calls share one; the caller is worker 0.
//
// Helpers may arrive late or never, so a task must not wait for a later one:
// use [Ranks] for that. After a panic no further task starts. Tasks of 20 µs to
// 1 ms balance well and keep the delay for neighbouring goroutines short.
func For(workers, tasks int, body func(worker, task int)) {
	workers = min(workers, tasks)
	if workers <= 1 {
		for task := range tasks {
			body(0, task)
		}
		return
	}
	if Simulated {
		simulateFor(workers, tasks, body)
		return
	}
	j := jobs.Get().(*job)
	j.body, j.tasks = body, int64(tasks)
	j.next.Store(0)
	j.lead(workers - 1)
	j.raise()
	j.body = nil
	jobs.Put(j)
}

// Chunks is [For] over [0, n) cut into pieces of the given size, or somewhat
// less. One worker gets the whole range in one call.
func Chunks(workers, n, size int, body func(lo, hi int)) {
	if workers <= 1 || n <= size {
		body(0, n)
		return
	}
	parts := (n-1)/size + 1
	For(workers, parts, func(_, i int) { body(Span(n, parts, i)) })
}

// A job is one call of For.
type job struct {
	body  func(worker, task int)
	tasks int64
	failure
	seats   int            // helpers still wanted; guarded by the board's lock
	helping atomic.Int32   // helpers at work, to spin on
	helpers sync.WaitGroup // the same, to block on
	_       [64]byte
	next    atomic.Int64
	_       [64]byte
}

var jobs = sync.Pool{New: func() any { return new(job) }}

// lead is the caller's part. Its own panic unwinds through here with its stack
// intact, once the helpers have stopped.
func (j *job) lead(helpers int) {
	board.post(j, helpers)
	defer func() {
		j.next.Store(j.tasks)
		board.withdraw(j)
		Spin(func() bool { return j.helping.Load() == 0 })
		j.helpers.Wait()
	}()
	j.work(0, new(Pacer))
}

// help is a helper's part. It reports whether the helper may seek another job.
func (j *job) help(worker int, pacer *Pacer) (returned bool) {
	defer func() {
		if !returned {
			j.next.Store(j.tasks)
			j.record(recover())
			j.leave()
		}
	}()
	j.work(worker, pacer)
	// Count as a seeker before the caller can post its next phase, which
	// would otherwise start a goroutine for nothing.
	board.seekers.Add(1)
	j.leave()
	return true
}

func (j *job) leave() {
	j.helping.Add(-1)
	j.helpers.Done()
}

func (j *job) work(worker int, pacer *Pacer) {
	for j.next.Load() < j.tasks {
		pacer.Pace()
		task := j.next.Add(1) - 1
		if task >= j.tasks {
			return
		}
		j.body(worker, int(task))
	}
}
