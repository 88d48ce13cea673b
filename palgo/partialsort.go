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

// ArgPartialSort returns the first k indices that [ArgSort] would: those of the k
// least elements in order, or with [Descending] of the k greatest. Among equal
// values the lower indices win. A k above len(x) stands for all, and a negative one
// panics. It does not change x, which escapes to the heap. The result does not count
// towards [MaxScratch].
func ArgPartialSort[S ~[]E, E cmp.Ordered](x S, k int, opts ...Option) []int {
	o := resolve("ArgPartialSort", forSort, opts)
	if record.On() {
		defer record.Slice[E]("ArgPartialSort", partial.ArgProblem.Name, len(x), k, &o).End()
	}
	return partial.ArgSort([]E(x), prefixLength("ArgPartialSort", k, len(x)), &o)
}

func prefixLength(function string, k, n int) int {
	if k < 0 {
		panic("palgo: " + function + ": k is " + strconv.Itoa(k) + ", which is negative")
	}
	return min(k, n)
}
