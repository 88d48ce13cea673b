package numsort

import (
	"cmp"
	"slices"

	"github.com/attune/attune/internal/numsort/kernel"
)

const (
	// Up to shortKeys, finishShort takes the place of exitEarly, whose fixed
	// cost would be most of the time.
	shortKeys = 600
	// Up to tinyKeys, insertion costs less than choosing an algorithm.
	tinyKeys = 8
	// glanceKeys is enough to tell that most inputs are far from any order.
	glanceKeys = 12
)

// finishShort sorts x if it is tiny, or nearly sorted or reversed, and reports
// whether it did. It leaves a permutation in any case.
func finishShort[E cmp.Ordered](x []E) bool {
	at := 1
	for at < len(x) && x[at-1] <= x[at] {
		at++
	}
	if at >= len(x) {
		return true
	}
	if len(x) > tinyKeys {
		falls, rises := trend(x[at-1 : min(len(x), at-1+glanceKeys)])
		if min(falls, rises) > 2 {
			return false
		}
		if falls > rises && x[0] >= x[at-1] {
			slices.Reverse(x)
			at = 1
		}
	}
	// Insertion sort, for as long as its moves stay in proportion to the length.
	for patience := 2*len(x) + tinyKeys*tinyKeys/2; at < len(x); at++ {
		e, to := x[at], at
		if !cmp.Less(e, x[at-1]) {
			continue
		}
		for ; to > 0 && cmp.Less(e, x[to-1]); to-- {
			x[to] = x[to-1]
		}
		x[to] = e
		if patience -= at - to; patience < 0 {
			return false
		}
	}
	return true
}

// trend counts the neighbours that fall and those that rise.
func trend[E cmp.Ordered](x []E) (falls, rises int) {
	for i := 1; i < len(x); i++ {
		falls, rises = falls+kernel.Bit(x[i] < x[i-1]), rises+kernel.Bit(x[i] > x[i-1])
	}
	return falls, rises
}
