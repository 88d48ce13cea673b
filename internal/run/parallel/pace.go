package parallel

import (
	"runtime"
	"time"
)

const (
	// spinFor bounds every busy wait. It is about what parking and waking a
	// thread costs on a virtual machine.
	spinFor = 100 * time.Microsecond
	// turn is how long a worker keeps its processor before it offers it to
	// other goroutines. The runtime alone would let it run for 10 ms.
	turn = 500 * time.Microsecond
)

var epoch = time.Now()

func now() time.Duration { return time.Since(epoch) }

// Spin polls ready for at most about 100 µs and reports whether it became true.
// Use it before blocking on something that is expected very soon.
func Spin(ready func() bool) bool {
	if ready() {
		return true
	}
	for end := now() + spinFor; now() < end; {
		for range 32 {
			if ready() {
				return true
			}
		}
	}
	return false
}

// A Pacer lets other goroutines run during long work. [For] and [Recurse] pace
// their workers between tasks; a task that runs for more than a millisecond can
// keep a Pacer of its own. The zero value is ready for use by one goroutine.
type Pacer struct{ due time.Duration }

// Pace yields the processor if the goroutine has had it for a full turn. It
// reads the clock, so call it every few microseconds at most.
func (p *Pacer) Pace() {
	t := now()
	switch {
	case p.due == 0:
		p.due = t + turn
	case t >= p.due:
		runtime.Gosched()
		// Run at least as long as the others just did, or busy neighbours,
		// which never yield, would starve this worker.
		back := now()
		p.due = back + max(turn, back-t)
	}
}
