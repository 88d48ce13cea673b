package palgo

import (
	"cmp"
	"strconv"

	"github.com/attune/attune/internal/algo/sort/partial"
	"github.com/attune/attune/internal/run/record"
)

// PartialSort rearranges x so that x[:k] holds what [Sort] would put there: the
// k least elements in order, or with [Descending] the k greatest. The others
// are left in x[k:] in no particular order. A k above len(x) sorts all of x,
// and a negative one panics. x escapes to the heap.
func PartialSort[S ~[]E, E cmp.Ordered](x S, k int, opts ...Option) {
	o := resolve("PartialSort", forSort, opts)
	if record.On() {
		defer record.Slice[E]("PartialSort", partial.Problem.Name, len(x), k, &o).End()
	}
	partial.Sort([]E(x), prefixLength("PartialSort", k, len(x)), &o)
}

// PartialSortFunc is [PartialSort] in the order of cmp. It is not stable. As in
// [SortFunc], only the calling goroutine calls cmp unless the call has
// [Concurrent], and x and cmp escape to the heap.
func PartialSortFunc[S ~[]E, E any](x S, k int, cmp func(a, b E) int, opts ...Option) {
	o := resolve("PartialSortFunc", forSort, opts)
	if record.On() {
		defer record.Slice[E]("PartialSortFunc", partial.Problem.Name, len(x), k, &o).End()
	}
	partial.SortFunc([]E(x), prefixLength("PartialSortFunc", k, len(x)), cmp, &o)
}

func prefixLength(function string, k, n int) int {
	if k < 0 {
		panic("palgo: " + function + ": k is " + strconv.Itoa(k) + ", which is negative")
	}
	return min(k, n)
}
