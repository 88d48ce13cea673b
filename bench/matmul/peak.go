package main

import (
	"unsafe"

	"github.com/attune/attune/bench/internal/harness"
)

const peak = "peak"

// peakEntry returns a contestant whose time is what so many operations on F
// would take at the peak of so many cores, or none where that cannot be measured.
func peakEntry[F float](flops float64, cores int) []harness.Contestant {
	vectorBytes, fmaLoop := widestFMA()
	if fmaLoop == nil {
		return nil
	}
	const (
		calls, steps = 100, 100_000 // assembly is not preempted, so each call is short
		fmasPerStep  = 12
	)
	// Both widths issue at the same rate, so the loop on float64 stands for both.
	lanes := vectorBytes / int(unsafe.Sizeof(F(0)))
	done := float64(cores) * calls * steps * fmasPerStep * 2 * float64(lanes)
	return []harness.Contestant{{
		Name: peak,
		Run: func() float64 {
			return flops / done * harness.Seconds(func() {
				spread(cores, func(_, _ int) {
					for range calls {
						fmaLoop(steps)
					}
				})
			})
		},
		Check: func() error { return nil },
	}}
}
