package keyed

import (
	"math"
	"testing"

	"github.com/attune/attune/internal/run/call"
)

// With a 32-bit int, a slice of 2²⁸ bytes is long enough for this.
func TestScratchThatOverflowsDoesNotFit(t *testing.T) {
	l := layout{numbers: 1}
	for _, n := range []int{math.MaxInt/16 + 1, math.MaxInt/8 + 1, math.MaxInt/4 + 1} {
		if l.fits(n, call.Unlimited) {
			t.Errorf("the keys of %d elements fit, in %d bytes", n, l.bytes(n))
		}
	}
}
