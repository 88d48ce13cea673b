package partial

import (
	"cmp"
	"unsafe"

	"github.com/attune/attune/internal/algo/sort/records"
	"github.com/attune/attune/internal/algo/sort/selection"
)

// quietSteps is how many elements in a row must miss the heap before the kernel
// looks for the next one.
const quietSteps = 24

// argHeap keeps the indices of the first k > 0 elements so far in a heap, with the
// last on top. It needs no memory beside its result, and O(n log k) time. It gives up,
// and returns nil, after the given number of replacements.
func argHeap[D direction, E cmp.Ordered](x []E, k, replacements int, o *natural[E]) []int {
	heap := make([]int, k)
	for i := k - 1; i >= 0; i-- {
		sink[D](x, heap, i, i)
	}
	for i := k; ; i++ {
		i = nextBefore[D](x, i, x[heap[0]], o)
		if i == len(x) {
			break
		}
		if replacements == 0 {
			return nil
		}
		replacements--
		sink[D](x, heap, 0, i)
	}
	for end := k - 1; end > 0; end-- {
		index := heap[end]
		heap[end] = heap[0]
		sink[D](x, heap[:end], 0, index)
	}
	return heap
}

// nextBefore returns the first place from i on whose element comes before bound, or len(x).
func nextBefore[D direction, E cmp.Ordered](x []E, i int, bound E, o *natural[E]) int {
	down := unsafe.Sizeof(*new(D)) > 0
	for i < len(x) {
		for end := min(len(x), i+quietSteps); i < end; i++ {
			if down && cmp.Less(bound, x[i]) || !down && cmp.Less(x[i], bound) {
				return i
			}
		}
		i += o.skip(x[i:], bound)
	}
	return len(x)
}

// sink puts an index at a place of the heap, or as far below it as it belongs. It goes
// to the bottom without a branch on the elements, and then back up, which is seldom far.
func sink[D direction, E cmp.Ordered](x []E, heap []int, top, index int) {
	comesBefore := func(i, j int) int {
		a, b := x[i], x[j]
		if unsafe.Sizeof(*new(D)) > 0 {
			a, b = b, a
		}
		if a == b || selection.IsNaN(a) || selection.IsNaN(b) {
			return records.Bit(cmp.Less(a, b) || i < j && !cmp.Less(b, a))
		}
		return records.Bit(a < b)
	}
	place := top
	for child := 2*place + 1; child < len(heap); place, child = child, 2*child+1 {
		if child+1 < len(heap) {
			child += comesBefore(heap[child], heap[child+1])
		}
		heap[place] = heap[child]
	}
	for ; place > top && comesBefore(heap[(place-1)/2], index) == 1; place = (place - 1) / 2 {
		heap[place] = heap[(place-1)/2]
	}
	heap[place] = index
}
