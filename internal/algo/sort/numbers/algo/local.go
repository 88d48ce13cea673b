package algo

import (
	"slices"

	"github.com/attune/attune/internal/algo/sort/numbers/kernel"
	"github.com/attune/attune/internal/algo/sort/numbers/quick"
	"github.com/attune/attune/internal/run/parallel"
)

// localBlock is the keys that sortLocally sorts at a time, and the furthest
// that it moves one across a boundary.
const localBlock = 256

// sortLocally sorts keys that all lie near their places, in linear time, and
// reports whether they did. It sorts a block from each descent on, and then
// where that overlaps the keys before. If few moves are expected, it tries insertion
// first.
func sortLocally[K kernel.Key](workers int, x []K, fewMoves bool) bool {
	if workers == 1 {
		return sortBlocks(x, fewMoves)
	}
	failed := make([]bool, chunks(workers, len(x)))
	parallel.Near(workers, len(failed), func(_, i int) {
		lo, hi := parallel.Span(len(x), len(failed), i)
		failed[i] = !sortBlocks(x[lo:hi], fewMoves)
	})
	for i := 1; i < len(failed) && !failed[i-1]; i++ {
		lo, hi := parallel.Span(len(x), len(failed), i)
		failed[i] = failed[i] || !mend(x[:hi], lo)
	}
	return !slices.Contains(failed, true)
}

func sortBlocks[K kernel.Key](x []K, fewMoves bool) bool {
	if fewMoves && insert(x, 4*localBlock, 1) {
		return true
	}
	var pacer parallel.Pacer
	for lo, blocks := kernel.Ascending(x, kernel.Recoding[K]{}), 1; lo < len(x); blocks++ {
		hi := min(lo+localBlock, len(x))
		if isFar(x, lo, localBlock) {
			return false
		}
		quick.Sort(x[lo:hi])
		if !mend(x[:hi], lo) {
			return false
		}
		lo = hi - 1 + kernel.Ascending(x[hi-1:], kernel.Recoding[K]{})
		if blocks%(chunkKeys/localBlock) == 0 {
			pacer.Pace()
		}
	}
	return true
}

// isFar reports whether a key at the descent to x[at] seems to lie further than
// reach from its place.
func isFar[K kernel.Key](x []K, at, reach int) bool {
	return at > reach && x[at-reach-1] > x[at] || at+reach < len(x) && x[at-1] > x[at+reach]
}

// mend sorts x, which ascends before at and from there on, unless the two parts
// overlap by more than a block on either side. It reports whether it did.
func mend[K kernel.Key](x []K, at int) bool {
	const step = 8
	lo, hi := at, at
	for lo > 0 && x[lo-1] > x[at] {
		lo = max(0, lo-step)
		if at-lo > localBlock {
			return false
		}
	}
	for hi < len(x) && x[hi] < x[at-1] {
		hi = min(len(x), hi+step)
		if hi-at > localBlock {
			return false
		}
	}
	quick.Sort(x[lo:hi])
	return true
}
