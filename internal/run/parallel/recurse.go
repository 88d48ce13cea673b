package parallel

import (
	"slices"
	"sync"
	"sync/atomic"
)

// A Queue holds the waiting tasks of one call of [Recurse].
type Queue[T any] struct {
	mu      sync.Mutex
	changed sync.Cond
	tasks   []T
	head    int
	running int
	over    bool
	news    atomic.Bool // a task is waiting or the call is over; to spin on
}

// Recurse calls body for each root and for each task that a body pushes, on at
// most the given number of workers, and returns when none is left. Tasks start
// in the order they were pushed, which in divide and conquer is largest first.
// Worker indices and panics are as in [For].
func Recurse[T any](workers int, roots []T, body func(q *Queue[T], worker int, task T)) {
	q := &Queue[T]{tasks: slices.Clone(roots), over: len(roots) == 0}
	q.changed.L = &q.mu
	q.news.Store(true)
	workers = max(workers, 1)
	if Simulated && workers > 1 {
		simulateRecurse(workers, q, body)
		return
	}
	For(workers, workers, func(worker, _ int) {
		defer q.stop() // also on a panic, so that the others do not wait for ever
		var pacer Pacer
		for task, ok := q.pop(); ok; task, ok = q.pop() {
			body(q, worker, task)
			q.done()
			if workers > 1 {
				pacer.Pace()
			}
		}
	})
}

// Push adds a task. It takes a lock, so keep tasks above some microseconds.
func (q *Queue[T]) Push(task T) {
	if Simulated {
		Current.notePush()
	}
	q.mu.Lock()
	if len(q.tasks) == cap(q.tasks) && q.head >= len(q.tasks)/2 {
		q.tasks, q.head = slices.Delete(q.tasks, 0, q.head), 0
	}
	q.tasks = append(q.tasks, task)
	q.news.Store(true)
	q.mu.Unlock()
	q.changed.Signal()
}

func (q *Queue[T]) pop() (task T, ok bool) {
	Spin(q.news.Load)
	q.mu.Lock()
	defer q.mu.Unlock()
	for !q.over && q.head == len(q.tasks) {
		running.Add(-1)
		q.changed.Wait()
		running.Add(1)
	}
	if q.over {
		return task, false
	}
	task = q.tasks[q.head]
	q.head++
	q.running++
	q.news.Store(q.head < len(q.tasks))
	return task, true
}

func (q *Queue[T]) done() {
	q.mu.Lock()
	q.running--
	last := q.running == 0 && q.head == len(q.tasks)
	q.mu.Unlock()
	if last {
		q.stop()
	}
}

func (q *Queue[T]) stop() {
	q.mu.Lock()
	q.over = true
	q.news.Store(true)
	q.mu.Unlock()
	q.changed.Broadcast()
}
