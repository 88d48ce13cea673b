package algo

import (
	"slices"

	"github.com/attune/attune/internal/algo/sort/numbers/kernel"
	"github.com/attune/attune/internal/algo/sort/numbers/quick"
	"github.com/attune/attune/internal/run/parallel"
)

type byLocal struct{ noScratch }

func (byLocal) sort32(x []int32, j Job) { localSort(x, 0, j) }
func (byLocal) sort64(x []int64, j Job) { localSort(x, 0, j) }

// localSort is for keys that all lie near their places, or those in the opposite
// order. It inserts them while that takes so many moves for each, and then sorts
// blocks. At a key that lies further than a block, it hands on.
func localSort[K kernel.Key](x []K, moves int, j Job) {
	light := j.Streaming(len(x))
	if n := len(x) - 1; kernel.Bit(x[0] > x[n/2])+kernel.Bit(x[n/4] > x[n-n/4])+kernel.Bit(x[n/2] > x[n]) > 1 {
		Reverse(light.Workers, x)
	}
	if sortLocally(j.Kernels, light.Workers, x, moves, j.LocalBlock) {
		return
	}
	if !handOn(x, j, byRuns{}, tryFewRuns) && !handOn(x, j, byExtract{}, tryExtract) && !handOn(x, j, byRuns{}, tryRuns) {
		giveUpOrder(x, j)
	}
}

// sortLocally takes linear time, and reports whether that was enough. It sorts a
// block from each descent on, and then where that overlaps the keys before.
func sortLocally[K kernel.Key](set kernel.Set, workers int, x []K, moves, block int) bool {
	if workers == 1 {
		return sortBlocks(set, x, moves, block)
	}
	failed := make([]bool, chunks(workers, len(x)))
	parallel.Near(workers, len(failed), func(_, i int) {
		lo, hi := parallel.Span(len(x), len(failed), i)
		failed[i] = !sortBlocks(set, x[lo:hi], moves, block)
	})
	for i := 1; i < len(failed) && !failed[i-1]; i++ {
		lo, hi := parallel.Span(len(x), len(failed), i)
		failed[i] = failed[i] || !mend(set, x[:hi], lo, block)
	}
	return !slices.Contains(failed, true)
}

func sortBlocks[K kernel.Key](set kernel.Set, x []K, moves, block int) bool {
	if moves > 0 && insert(x, int64(min(len(x), 4*block)), int64(moves)) {
		return true
	}
	var pacer parallel.Pacer
	for lo, blocks := kernel.Ascending(x, kernel.Recoding[K]{}), 1; lo < len(x); blocks++ {
		hi := min(lo+block, len(x))
		if isFar(x, lo, block) {
			return false
		}
		quick.SortWith(set, x[lo:hi])
		if !mend(set, x[:hi], lo, block) {
			return false
		}
		lo = hi - 1 + kernel.Ascending(x[hi-1:], kernel.Recoding[K]{})
		if blocks%(chunkKeys/block) == 0 {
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
func mend[K kernel.Key](set kernel.Set, x []K, at, block int) bool {
	const step = 8
	lo, hi := at, at
	for lo > 0 && x[lo-1] > x[at] {
		lo = max(0, lo-step)
		if at-lo > block {
			return false
		}
	}
	for hi < len(x) && x[hi] < x[at-1] {
		hi = min(len(x), hi+step)
		if hi-at > block {
			return false
		}
	}
	quick.SortWith(set, x[lo:hi])
	return true
}
