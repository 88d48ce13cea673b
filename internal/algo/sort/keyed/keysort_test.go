package keyed

import (
	"math"
	"testing"

	"github.com/attune/attune/internal/run/call"
)

// With a 32-bit int, a slice of 2²⁸ bytes is long enough for this.
func TestRadixRefusesScratchThatOverflows(t *testing.T) {
	key := NewKey(func(struct{}) int { return 0 }, false)
	for _, n := range []int{math.MaxInt/16 + 1, math.MaxInt/8 + 1, math.MaxInt/4 + 1} {
		j := NewJob(make([]struct{}, n), []Key[struct{}]{key}, &call.Options{MaxScratch: call.Unlimited})
		if j.Applies("radix") {
			t.Errorf("radix sort applies to %d elements, with %d bytes of scratch", n, j.radixBytes())
		}
	}
}
