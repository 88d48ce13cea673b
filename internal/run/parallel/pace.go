package parallel

import (
	"math/rand/v2"
	"runtime"
	"sync/atomic"
	"time"
)

const (
	// turn is how long a worker keeps its processor before it offers it to
	// other goroutines.
	turn = 500 * time.Microsecond
	// lateAfter is longer than an idle processor takes to start a goroutine.
	lateAfter = 300 * time.Microsecond
	// timeSlice is a little less than the runtime gives a goroutine that never blocks.
	timeSlice = 8 * time.Millisecond
	// longestPause bounds the time for which workers stop yielding.
	longestPause = 500 * time.Millisecond
)

var epoch = time.Now()

func now() time.Duration { return time.Since(epoch) }

// A Pacer lets other goroutines run during long work. [For] and [Recurse] pace
// their workers between tasks; a task that runs for more than half a millisecond
// should keep a Pacer of its own. The zero value is ready for use by one goroutine.
//
// Workers yield only while they hold every processor. Otherwise one is idle, and
// serves timers and sockets, or is held by a goroutine that would not yield in return.
type Pacer struct {
	due   time.Duration
	bytes int // since After last paced
}

// Pace yields the processor if the goroutine has had it for a full turn. It may
// read the clock, so call it every few microseconds at most.
func (p *Pacer) Pace() {
	if running.Load() < procs.Load() {
		return
	}
	t := now()
	switch {
	case p.due == 0:
		// The worker is somewhere in its turn. Starting a new one would let a
		// series of short tasks, each with its own Pacer, run without end.
		p.due = t + rand.N(turn)
	case t >= p.due:
		p.due = yield(t) + turn
	}
}

// After is Pace for steps that may be too short for it. It is told how many
// bytes each has read, and paces once for each MiB.
func (p *Pacer) After(bytes int) {
	p.bytes += bytes
	if p.bytes >= 1<<20 {
		p.bytes = 0
		p.Pace()
	}
}

// yield lets other goroutines run, unless yields are paused. It takes and returns the time.
func yield(t time.Duration) time.Duration {
	if pause.covers(t) || int(running.Load()) < Procs() {
		return t
	}
	network.poll(t)
	runtime.Gosched()
	back := now()
	if back-t > turn || pause.length.Load() > 0 {
		pause.after(back-t, back)
	}
	return back
}

// A yieldPause is a time in which no worker yields. It keeps a share of the
// processors for the workers when other goroutines want them all.
type yieldPause struct{ end, length atomic.Int64 }

var pause yieldPause

func (p *yieldPause) covers(t time.Duration) bool { return int64(t) < p.end.Load() }

// after starts the pause that is due when a worker has waited so long for a
// processor. A whole time slice points to goroutines that never block. Yielding
// to those only loses time, so the pause grows for as long as that goes on.
func (p *yieldPause) after(waited, t time.Duration) {
	switch {
	case waited >= timeSlice:
		length := min(waited+4*time.Duration(p.length.Load()), longestPause)
		p.length.Store(int64(length))
		p.end.Store(int64(t + length))
	case waited > turn:
		p.end.Store(max(p.end.Load(), int64(t+waited/2)))
	default:
		p.length.Store(0)
		p.end.Store(int64(t + turn/2))
	}
}
