package numsort

import (
	"cmp"
	"math"
	"slices"

	"github.com/attune/attune/internal/numsort/kernel"
)

const (
	// Up to shortKeys, finishShort takes the place of exitEarly, whose fixed
	// cost would be most of the time.
	shortKeys = 600
	// Up to tinyKeys, insertion costs little more than choosing an algorithm.
	tinyKeys = 12
	// glanceKeys is enough to tell that most inputs are far from any order.
	glanceKeys = 16
	// insertionCost is the mispredicted branch of an insertion, in moves.
	insertionCost = 8
)

// finishShort sorts x if it is tiny, or nearly sorted or reversed, and reports
// whether it did. It leaves a permutation in any case.
func finishShort[E cmp.Ordered](x []E) bool {
	at, patience := 1, math.MaxInt
	if len(x) > tinyKeys {
		for at < len(x) && x[at-1] <= x[at] {
			at++
		}
		if at == len(x) {
			return true
		}
		if falls, rises := trend(x[at-1 : min(len(x), at-1+glanceKeys)]); falls > 2 {
			if rises > 2 || rises > falls/4 || x[0] < x[at-1] {
				return false
			}
			slices.Reverse(x)
			at = 1
		}
		patience = 2*len(x) + 2*insertionCost
	}
	// Insertion sort, for as long as its work stays in proportion to the length.
	for ; at < len(x); at++ {
		e, to := x[at], at
		if !cmp.Less(e, x[at-1]) {
			continue
		}
		for ; to > 0 && cmp.Less(e, x[to-1]); to-- {
			x[to] = x[to-1]
		}
		x[to] = e
		// An element that is too early makes each of the next move by one, and
		// those branches are predicted.
		if patience -= at - to + insertionCost*kernel.Bit(at-to > 1); patience < 0 {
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
