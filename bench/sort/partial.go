package main

import (
	"cmp"
	"container/heap"
	"slices"

	"github.com/attune/attune/bench/internal/keys"
	"github.com/attune/attune/palgo"
)

const kept = 100

// partial times the calls that do not simply sort their argument.
func (b *bench) partial() {
	t := newComparisonTable("The first 100, and ArgSort", oneWorker)
	for _, p := range []keys.Pattern{keys.Random, keys.Reversed} {
		d := comparison{"first-100/" + string(p), "The first 100 of 10⁶ int64, " + string(p), "a `container/heap` loop", 2, 0}
		if b.Wants(d.cell) {
			compare(b, t, d, newCell(keys.Make[int64](p, million, 1), 1, leastFirst),
				func(x []int64, opts ...palgo.Option) { palgo.PartialSort(x, kept, opts...) }, heapSelect)
		}
	}
	if d := (comparison{"argsort", "`ArgSort`, 10⁶ float64", "`slices.SortFunc` on indices", 6, 0}); b.Wants(d.cell) {
		var order []int
		c := newCell(keys.Make[float64](keys.Random, million, 1), 1, func(x []float64) bool {
			return ordersKeys(x, order)
		})
		compare(b, t, d, c,
			func(x []float64, opts ...palgo.Option) { order = palgo.ArgSort(x, opts...) },
			func(x []float64) { order = sortIndices(x) })
	}
	b.Print(t.Table)
}

// leastFirst reports whether x starts with its 100 least keys, in order.
func leastFirst(x []int64) bool {
	return slices.IsSorted(x[:kept]) && x[kept-1] <= slices.Min(x[kept:])
}

// A maxHeap is used only through heap.Init and heap.Fix, which box nothing.
type maxHeap []int64

func (h maxHeap) Len() int           { return len(h) }
func (h maxHeap) Less(i, j int) bool { return h[i] > h[j] }
func (h maxHeap) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h maxHeap) Push(any)           { panic("the heap's size is fixed") }
func (h maxHeap) Pop() any           { panic("the heap's size is fixed") }

// heapSelect is the usual loop: keep the least keys so far in a heap, and touch
// it only for a key that is less than its top.
func heapSelect(x []int64) {
	var h heap.Interface = maxHeap(x[:kept])
	heap.Init(h)
	for i := kept; i < len(x); i++ {
		if x[i] < x[0] {
			x[0], x[i] = x[i], x[0]
			heap.Fix(h, 0)
		}
	}
	slices.Sort(x[:kept])
}

func sortIndices(x []float64) []int {
	order := make([]int, len(x))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int { return cmp.Compare(x[i], x[j]) })
	return order
}

// ordersKeys reports whether order names each key of x once, from least to greatest.
func ordersKeys(x []float64, order []int) bool {
	seen := make([]bool, len(x))
	for rank, i := range order {
		if i < 0 || i >= len(x) || seen[i] || rank > 0 && x[i] < x[order[rank-1]] {
			return false
		}
		seen[i] = true
	}
	return len(order) == len(x)
}
