// Package pause tells time in which this process could not run from time in which
// it could: it was stopped, its container was frozen, or the machine slept.
package pause

import (
	"context"
	"sync"
	"time"
)

const (
	// The clock is read at every beat. A gap above longestGap was a pause.
	beat       = 50 * time.Millisecond
	longestGap = 300 * time.Millisecond
)

var clock struct {
	sync.Mutex
	last  time.Time
	total Pauses
}

// Pauses adds up those since the first call of [SoFar]. Two readings differ if
// there was a pause between them.
type Pauses struct {
	count int
	// counted is the part that the monotonic clock ran on for. On some systems
	// it stands still while the machine sleeps.
	counted time.Duration
}

// SoFar returns the pauses up to this moment.
func SoFar() Pauses {
	clock.Lock()
	defer clock.Unlock()
	now := time.Now()
	if clock.last.IsZero() {
		clock.last = now
		go func() {
			for range time.Tick(beat) {
				SoFar()
			}
		}()
	}
	gap, onTheWall := now.Sub(clock.last), now.Round(0).Sub(clock.last)
	if max(gap, onTheWall) > longestGap {
		clock.total.count++
		clock.total.counted += gap
	}
	clock.last = now
	return clock.total
}

// Stopwatch returns a function that tells for how long the process could run since.
func Stopwatch() func() time.Duration {
	before, start := SoFar(), time.Now()
	return func() time.Duration {
		passed := time.Since(start)
		return max(0, passed-(SoFar().counted-before.counted))
	}
}

// AfterFunc calls f once the process has been able to run for d. It returns a
// function that prevents that, unless it is too late.
func AfterFunc(d time.Duration, f func()) (stop func()) {
	elapsed := Stopwatch()
	var mu sync.Mutex
	var timer *time.Timer
	stopped := false
	mu.Lock()
	defer mu.Unlock()
	timer = time.AfterFunc(d, func() {
		mu.Lock()
		defer mu.Unlock()
		switch ran := elapsed(); {
		case stopped:
		case ran < d:
			timer.Reset(d - ran)
		default:
			f()
		}
	})
	return func() {
		mu.Lock()
		defer mu.Unlock()
		stopped = true
		timer.Stop()
	}
}

// WithTimeout is [context.WithTimeout] for time in which the process can run. Once
// that is up, the context's cause is [context.DeadlineExceeded].
func WithTimeout(ctx context.Context, d time.Duration) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	stop := AfterFunc(d, func() { cancel(context.DeadlineExceeded) })
	return ctx, func() {
		stop()
		cancel(nil)
	}
}
