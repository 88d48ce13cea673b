package algo

import (
	"github.com/attune/attune/internal/algo/sort/numbers/kernel"
	"github.com/attune/attune/internal/algo/sort/numbers/quick"
)

type byInsertion struct{ noScratch }

func (byInsertion) sort32(x []int32, j Job) { localSort(x, j.Moves, j) }
func (byInsertion) sort64(x []int64, j Job) { localSort(x, j.Moves, j) }

// insertionSort is for recursive calls: insertion sort for as long as that takes
// linear time, and quicksort from then on. It always finishes 64 keys itself.
func insertionSort[K kernel.Key](set kernel.Set, x []K) {
	if !insert(x, 64*64/2, 8) {
		quick.SortWith(set, x)
	}
}

// insert sorts x unless it runs out of moves. Each key earns some more.
func insert[K kernel.Key](x []K, moves, earned int64) bool {
	const longRun = 24 // keys in order, after which a long run is likely
	for i := 1; i < len(x); {
		for until := min(i+longRun, len(x)); i < until; i++ {
			k, at := x[i], i
			if x[at-1] <= k {
				continue
			}
			for ; at > 0 && x[at-1] > k; at-- {
				x[at] = x[at-1]
			}
			x[at], until = k, min(i+longRun, len(x))
			moves -= int64(i - at)
			if moves < -earned*int64(i) {
				return false
			}
		}
		if i < len(x) {
			i += kernel.Ascending(x[i-1:], kernel.Recoding[K]{}) - 1
		}
	}
	return true
}
