package palgo

import (
	"slices"

	"github.com/attune/attune/internal/algo/sort/records"
	"github.com/attune/attune/internal/run/record"
)

// SortFunc sorts x in the ascending order of cmp, as [slices.SortFunc] does:
// cmp(a, b) is negative if a comes before b, positive if it comes after, and
// zero if neither. Equal elements may end in any order.
//
// Only the calling goroutine calls cmp, so the sort uses one core, unless the
// call has [Concurrent]. x and cmp escape to the heap. If cmp is not a strict weak
// ordering, the call still ends and leaves a permutation of x. If cmp panics, the
// panic reaches the caller once all workers have stopped, and x is a permutation too.
//
// Where the order is that of a number or a string in the element, [SortByKey]
// is several times faster, and uses all cores.
func SortFunc[S ~[]E, E any](x S, cmp func(a, b E) int, opts ...Option) {
	if len(opts) == 0 && len(x) <= records.Short && !record.On() {
		records.SortShort(x, cmp)
		return
	}
	sortFunc("SortFunc", x, cmp, false, opts)
}

// SortStableFunc is [SortFunc] that keeps equal elements in their input order,
// also with [Descending].
func SortStableFunc[S ~[]E, E any](x S, cmp func(a, b E) int, opts ...Option) {
	if len(opts) == 0 && len(x) <= records.ShortStable && !record.On() {
		slices.SortStableFunc(x, cmp)
		return
	}
	sortFunc("SortStableFunc", x, cmp, true, opts)
}

func sortFunc[E any](function string, x []E, cmp func(a, b E) int, stable bool, opts []Option) {
	o := resolve(function, forSort, opts)
	if record.On() {
		defer record.Slice[E](function, records.Problem.Name, len(x), 0, &o).End()
	}
	records.Sort(x, cmp, stable, &o)
}
