package parallel

import (
	"sync/atomic"
	"time"
)

// A busy wait pays for as long as parking and waking a thread would take, which
// differs tenfold among machines. So it follows the helpers' delays, within these bounds.
const (
	leastSpin = 50 * time.Microsecond
	mostSpin  = 200 * time.Microsecond
)

// wakeTime is a moving average of how long an idle processor takes to start a helper.
var wakeTime atomic.Int64

func noteWake(took time.Duration) {
	average := wakeTime.Load()
	wakeTime.Store(average + (int64(took)-average)/4)
}

// Spin polls ready for at most 200 µs and reports whether it became true.
// Use it before blocking on something that is expected very soon.
func Spin(ready func() bool) bool {
	if ready() {
		return true
	}
	limit := min(leastSpin+4*time.Duration(wakeTime.Load()), mostSpin)
	// The rounds are counted too, since the clock stands still under testing/synctest.
	for end, rounds := now()+limit, limit/16; rounds > 0 && now() < end; rounds-- {
		for range 32 {
			if ready() {
				return true
			}
		}
	}
	return false
}
