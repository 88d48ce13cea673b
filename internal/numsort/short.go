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
	at := nextDescent(x, 1)
	if at >= len(x) {
		return true
	}
	patience := math.MaxInt
	if len(x) > tinyKeys {
		falls, rises := trend(x[at-1 : min(len(x), at-1+glanceKeys)])
		switch {
		case falls > 2 && rises <= min(2, falls/4) && x[0] >= x[at-1]:
			slices.Reverse(x)
			at = nextDescent(x, 1)
		case len(x) <= 2*tinyKeys && min(falls, rises) <= glanceKeys/3:
			// Order or ties enough to make so few insertions cheap.
		case falls > 2:
			return false
		}
		if len(x) > 2*tinyKeys {
			patience = 2*len(x) + 2*insertionCost
		}
	}
	// Insertion sort, for as long as its work stays in proportion to the length.
	for ; at < len(x); at = nextDescent(x, at+1) {
		e, to := x[at], at
		for ; to > 0 && (e < x[to-1] || e != e); to-- {
			x[to] = x[to-1]
		}
		x[to] = e
		if patience -= at - to + insertionCost; patience < 0 {
			return false
		}
		if to == at-1 {
			// The element passed may be too early, with far to go.
			for e = x[at]; at+1 < len(x) && x[at+1] < e && x[at-1] <= x[at+1]; at++ {
				x[at], x[at+1] = x[at+1], e
			}
		}
	}
	return true
}

// nextDescent returns the first element from at on that is less than the one
// before it, or at least len(x).
func nextDescent[E cmp.Ordered](x []E, at int) int {
	for at < len(x) && !cmp.Less(x[at], x[at-1]) {
		at++
	}
	return at
}

// trend counts the neighbours that fall and those that rise.
func trend[E cmp.Ordered](x []E) (falls, rises int) {
	for i := 1; i < len(x); i++ {
		falls, rises = falls+kernel.Bit(x[i] < x[i-1]), rises+kernel.Bit(x[i] > x[i-1])
	}
	return falls, rises
}
