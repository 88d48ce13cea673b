package solver

import (
	"sync/atomic"
	"testing"
)

// TestPassKeepsItsOrder holds pass to its contract with more workers than the
// machine may have: each stage runs once on each slice, when its neighbours have
// had the stage before and not the one after.
func TestPassKeepsItsOrder(t *testing.T) {
	for m := 1; m < 70; m += 3 {
		for depth := 1; depth <= 7; depth++ {
			for _, workers := range []int{1, 2, 3, 8} {
				l, done := &level{workers: workers}, make([]atomic.Int32, m+1)
				l.axes[z].m = m
				var stages []stage
				for s := range int32(depth) {
					stages = append(stages, func(_, k int) {
						for near := max(1, k-1); near <= min(m, k+1); near++ {
							if had := done[near].Load(); had != s && (had != s+1 || near == k) {
								t.Errorf("%d slices, %d workers: stage %d ran on slice %d when slice %d had had %d", m, workers, s, k, near, had)
							}
						}
						done[k].Add(1)
					})
				}
				l.pass(stages...)
				for k := 1; k <= m; k++ {
					if had := done[k].Load(); int(had) != depth {
						t.Fatalf("%d slices, %d workers: slice %d had %d of %d stages", m, workers, k, had, depth)
					}
				}
			}
		}
	}
}
