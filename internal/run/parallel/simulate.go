package parallel

import (
	"slices"
	"time"
)

// A Simulation plays out a call on more workers than there are cores. The caller
// runs every task itself, times it, and books it to the worker that would be free
// first. All tasks use worker 0's scratch, which thus stays in the cache as each
// worker's own would. Only builds with the tag "simulate" have one:
// see internal/cmd/manycores.
type Simulation struct {
	Clock func() time.Duration
	// Least holds the shortest time of each task of a For so far. Hand it on to a
	// repeat of the same call, so that a disturbed task does not pass for a long one.
	Least []time.Duration

	Phases  int             // calls of For, Near and Recurse on several workers
	Seats   int             // the sum of their workers
	Length  time.Duration   // how long those would take
	Busy    []time.Duration // the time of each worker's tasks; needs room for all
	Booking time.Duration   // what the simulation itself took, and disturbances
	Packed  int             // bytes of operands that products have copied

	tasks  int // those of a For so far
	inTask bool
	offset time.Duration   // from the clock to the time within the phase
	ready  []time.Duration // when each waiting task of a Recurse was pushed
}

// Current is the simulation of a build that has one. Set it before each call.
var Current *Simulation

// NotePacked tells the simulation, if there is one, of a copy of so many bytes.
func NotePacked(bytes int) {
	if Simulated {
		Current.Packed += bytes
	}
}

// phase runs tasks for as long as next has one, which also says when it can start.
// run returns how long one counts for.
func (s *Simulation) phase(workers int, next func() (ready time.Duration, ok bool), run func() time.Duration) {
	if s.inTask {
		panic("palgo: nested phases are not simulated")
	}
	s.inTask = true
	s.Booking -= s.Clock()
	free := make([]time.Duration, workers)
	for ready, ok := next(); ok; ready, ok = next() {
		worker := slices.Index(free, slices.Min(free))
		start := max(free[worker], ready)
		s.offset = start - s.Clock()
		took := run()
		free[worker] = start + took
		s.Busy[worker] += took
		s.Booking -= took
	}
	s.inTask = false
	s.Phases++
	s.Seats += workers
	s.Length += slices.Max(free)
	s.Booking += s.Clock()
}

func simulateFor(workers, tasks int, body func(worker, task int)) {
	s, task := Current, -1
	s.phase(workers, func() (time.Duration, bool) {
		task++
		return 0, task < tasks
	}, func() time.Duration {
		start := s.Clock()
		body(0, task)
		took := s.Clock() - start
		if s.tasks == len(s.Least) {
			s.Least = append(s.Least, took)
		}
		s.Least[s.tasks] = min(s.Least[s.tasks], took)
		s.tasks++
		return s.Least[s.tasks-1]
	})
}

func simulateRecurse[T any](workers int, q *Queue[T], body func(q *Queue[T], worker int, task T)) {
	s := Current
	s.ready = make([]time.Duration, len(q.tasks))
	var task T
	s.phase(workers, func() (time.Duration, bool) {
		if len(q.tasks) == 0 {
			return 0, false
		}
		ready := slices.Min(s.ready)
		i := slices.Index(s.ready, ready)
		task = q.tasks[i]
		q.tasks, s.ready = slices.Delete(q.tasks, i, i+1), slices.Delete(s.ready, i, i+1)
		return ready, true
	}, func() time.Duration {
		start := s.Clock()
		body(q, 0, task)
		return s.Clock() - start
	})
}

func (s *Simulation) notePush() { s.ready = append(s.ready, s.offset+s.Clock()) }
