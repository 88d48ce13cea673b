package parallel

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// A jobBoard is where jobs that want helpers meet helpers that want a job.
type jobBoard struct {
	mu      sync.Mutex
	open    []*job       // jobs with free seats, oldest first
	seats   atomic.Int32 // their sum; written under mu
	seekers atomic.Int32 // helpers that are starting or spinning; lowered under mu

	starting atomic.Int32 // helpers that have yet to get a processor
	started  atomic.Int64 // when the latest were started
	late     atomic.Bool  // the latest to get one had to wait for it
}

var board jobBoard

// post offers seats on j, and starts helpers for those no seeker will take.
func (b *jobBoard) post(j *job, seats int) {
	b.mu.Lock()
	j.seats = seats
	b.open = append(b.open, j)
	b.recruit(b.seats.Add(int32(seats)))
}

// summon starts helpers for a job that is about to be posted, so that their
// threads wake while its caller still prepares it.
func (b *jobBoard) summon(helpers int) {
	b.mu.Lock()
	b.recruit(b.seats.Load() + int32(helpers))
}

// recruit brings the seekers up to the number wanted, and releases the lock.
func (b *jobBoard) recruit(wanted int32) {
	missing := max(0, wanted-b.seekers.Load())
	b.seekers.Add(missing)
	b.mu.Unlock()
	if missing == 0 {
		return
	}
	b.started.Store(int64(now()))
	b.starting.Add(missing)
	for range missing {
		go helper()
	}
	displace()
}

// displace moves the goroutine started last out of this processor's "run next"
// slot, from which an idle processor would steal it only after a sleep.
func displace() { go func() {}() }

// withdraw takes back the seats of j that are still free.
func (b *jobBoard) withdraw(j *job) {
	b.mu.Lock()
	if j.seats > 0 {
		b.seats.Add(-int32(j.seats))
		j.seats = 0
		i := slices.Index(b.open, j)
		b.open = slices.Delete(b.open, i, i+1)
	}
	b.mu.Unlock()
}

// seek waits briefly for a seat. It returns a nil job if none came up.
func (b *jobBoard) seek() (j *job, worker int) {
	locked := Spin(func() bool {
		if b.seats.Load() == 0 || !b.mu.TryLock() {
			return false
		}
		if len(b.open) == 0 {
			b.mu.Unlock()
			return false
		}
		return true
	})
	if !locked {
		b.mu.Lock()
	}
	defer b.mu.Unlock()
	b.seekers.Add(-1)
	if len(b.open) == 0 {
		return nil, 0
	}
	j = b.open[0]
	worker = j.seats
	j.seats--
	b.seats.Add(-1)
	if j.seats == 0 {
		b.open = slices.Delete(b.open, 0, 1)
	}
	j.helping.Add(1)
	j.helpers.Add(1)
	return j, worker
}

// arrive notes how long a new helper has waited for a processor.
func (b *jobBoard) arrive() {
	t := now()
	waited := t - time.Duration(b.started.Load())
	pause.after(waited, t)
	b.late.Store(waited > lateAfter)
	if waited <= lateAfter {
		noteWake(waited)
		network.postpone(t)
	}
	b.starting.Add(-1)
}

// Crowded reports whether other goroutines seem to hold the processors that helpers
// would need. A call that is over within a time slice then does better on one
// worker, since its caller would end up with all the tasks.
func Crowded() bool {
	starting := board.starting.Load()
	switch {
	case board.seekers.Load() > starting:
		return pause.length.Load() > 0 // one has a processor, but would soon lose it
	case starting > 0:
		return board.late.Load() || now()-time.Duration(board.started.Load()) > lateAfter
	case board.late.Load():
		board.summon(1) // to tell the next call whether that is still so
		return true
	}
	return false
}

func helper() {
	board.arrive()
	running.Add(1)
	defer running.Add(-1)
	var pacer Pacer
	for {
		j, worker := board.seek()
		if j == nil || !j.help(worker, &pacer) {
			return
		}
	}
}
