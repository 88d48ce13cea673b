package partial

import (
	"cmp"

	"github.com/attune/attune/internal/algo/sort/records"
)

// quietSteps is how many elements in a row must miss the heap before the kernel
// looks for the next one.
const quietSteps = 24

// argHeap keeps the indices of the first k elements so far in a heap, with the last
// on top. It needs no memory beside its result, and O(n log k) time.
func argHeap[E cmp.Ordered](x []E, k int, o *natural[E]) []int {
	heap, descending := make([]int, k), o.descending
	if k == 0 {
		return heap
	}
	for i := k - 1; i >= 0; i-- {
		sink(x, heap, i, i, descending)
	}
	top := x[heap[0]]
	for i, hit := k, k; i < len(x); i++ {
		if i-hit > quietSteps {
			i += o.skip(x[i:], top)
			hit = i
			if i == len(x) {
				break
			}
		}
		if e := x[i]; descending && cmp.Less(top, e) || !descending && cmp.Less(e, top) {
			sink(x, heap, 0, i, descending)
			top, hit = x[heap[0]], i
		}
	}
	for end := k - 1; end > 0; end-- {
		index := heap[end]
		heap[end] = heap[0]
		sink(x, heap[:end], 0, index, descending)
	}
	return heap
}

// sink puts an index at a place of the heap, or as far below it as it belongs.
func sink[E cmp.Ordered](x []E, heap []int, place, index int, descending bool) {
	for child := 2*place + 1; child < len(heap); place, child = child, 2*child+1 {
		if child+1 < len(heap) {
			child += records.Bit(comesBefore(x, heap[child], heap[child+1], descending))
		}
		if comesBefore(x, heap[child], index, descending) {
			break
		}
		heap[place] = heap[child]
	}
	heap[place] = index
}

// comesBefore compares two elements, and their indices if they are equal.
func comesBefore[E cmp.Ordered](x []E, i, j int, descending bool) bool {
	order := cmp.Compare(x[i], x[j])
	if order == 0 {
		return i < j
	}
	return order < 0 != descending
}
