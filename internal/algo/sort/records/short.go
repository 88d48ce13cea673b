package records

import (
	"math/bits"
	"slices"
)

// The lengths up to which choosing an algorithm would cost more than it gains on
// some inputs. A stable sort is then left to package slices.
const (
	Short       = 512
	ShortStable = 64
)

// SortShort is an unstable sort on one worker that needs no preparation.
func SortShort[E any](x []E, cmp func(a, b E) int) {
	if len(x) > usualLeaf {
		if !mergeShortRuns(x, cmp) {
			quickPart(x, part{0, len(x), bits.Len(uint(len(x)))}, usualLeaf, cmp)
		}
		return
	}
	// This is insertionSort without the call, which would show at these lengths.
	for i := 1; i < len(x); i++ {
		for k := i; k > 0 && cmp(x[k], x[k-1]) < 0; k-- {
			x[k], x[k-1] = x[k-1], x[k]
		}
	}
}

// mergeShortRuns sorts x and reports so, if it is reversed or has a few runs.
func mergeShortRuns[E any](x []E, cmp func(a, b E) int) bool {
	n := len(x)
	var b breaks
	for at := 1 + inOrder(x[:n-1], x[1:], 1, cmp); at < n; at += 1 + inOrder(x[at:n-1], x[at+1:], 1, cmp) {
		// Two descents at the start suggest a reversal, and many early ones no order.
		if b.n == 1 && at == 2 && inOrder(x[3:], x[2:], 1, cmp) == n-3 {
			slices.Reverse(x)
			return true
		}
		if b.n == maxBreaks || b.n > 0 && at < 4*b.n+2 || b.n > n/6 {
			return false
		}
		b.at[b.n] = at
		b.n++
	}
	b.at[b.n] = n
	for i := range b.n {
		rotator[E]{sorter: sorter[E]{cmp, &usual}}.merge(x[:b.at[i+1]], b.at[i], nil)
	}
	return true
}

// sortShort returns the name of the algorithm that it uses.
func sortShort[E any](x []E, cmp func(a, b E) int, stable, descending bool) string {
	if descending {
		slices.Reverse(x)
	}
	algorithm := "quick"
	if stable {
		algorithm = "rotate"
		slices.SortStableFunc(x, cmp)
	} else {
		SortShort(x, cmp)
	}
	if descending {
		slices.Reverse(x)
	}
	return algorithm
}
