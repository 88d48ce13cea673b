package palgo

import (
	"cmp"
	"strconv"

	"github.com/attune/attune/internal/algo/sort/selection"
	"github.com/attune/attune/internal/run/record"
)

// Select rearranges x so that x[k] holds what [Sort] would put there, with nothing
// greater before it and nothing less after it, or the opposite with [Descending].
// NaNs are least, −0 equals +0, and every float keeps its bit pattern. It panics
// unless 0 ≤ k < len(x).
//
// It takes linear time but on rare inputs, and O(n log n) on any. x escapes to the heap.
func Select[S ~[]E, E cmp.Ordered](x S, k int, opts ...Option) {
	if uint(k) >= uint(len(x)) {
		refuseRank("Select: k", k, len(x))
	}
	if len(opts) == 0 && !record.On() && selection.Tiny([]E(x), k, false) {
		return
	}
	o := resolve("Select", forSort, opts)
	if record.On() {
		defer record.Slice[E]("Select", selection.Problem.Name, len(x), 1, &o).End()
	}
	selection.Select([]E(x), []int{k}, &o)
}

// SelectMany is [Select] for each of ks at once: all hold when it returns. The ranks
// may come in any order, and repeat. It does not change ks, and checks all of them
// before it changes x.
func SelectMany[S ~[]E, E cmp.Ordered](x S, ks []int, opts ...Option) {
	o := resolve("SelectMany", forSort, opts)
	if record.On() {
		defer record.Slice[E]("SelectMany", selection.Problem.Name, len(x), len(ks), &o).End()
	}
	for i, k := range ks {
		if uint(k) >= uint(len(x)) {
			refuseRank("SelectMany: ks["+strconv.Itoa(i)+"]", k, len(x))
		}
	}
	selection.Select([]E(x), ks, &o)
}

func refuseRank(where string, k, n int) {
	panic("palgo: " + where + " is " + strconv.Itoa(k) + ", which is no index into a slice of length " + strconv.Itoa(n))
}
