package palgo

import (
	"cmp"
	"slices"
	"strconv"
	"unsafe"

	"github.com/attune/attune/internal/algo/sort/merging"
	"github.com/attune/attune/internal/run/record"
)

// Merge appends the elements of sorted runs to dst in the order of [Sort], and
// returns the extended slice. With [Descending] the runs must descend too. It is
// stable: equal elements, such as −0 and +0 or two NaNs, keep the order of their
// runs and their order within them. If a run is not sorted, every element is still
// appended, in no particular order.
//
// Like append, it allocates only if dst lacks the capacity; that does not count
// towards [MaxScratch]. It does not change the runs, and panics before it writes
// anything if the capacity that it would fill overlaps one. The elements of dst and
// of the runs escape to the heap.
func Merge[S ~[]E, E cmp.Ordered](dst S, runs []S, opts ...Option) S {
	plain := *(*[][]E)(unsafe.Pointer(&runs))
	all := extend("Merge", []E(dst), plain)
	if len(opts) == 0 && len(runs) == 2 && !record.On() && merging.Tiny(all[len(dst):], plain[0], plain[1]) {
		return all
	}
	o := resolve("Merge", forSort, opts)
	if record.On() {
		defer record.Slice[E]("Merge", merging.Problem.Name, len(all)-len(dst), len(runs), &o).End()
	}
	merging.Merge(all[len(dst):], plain, &o)
	return all
}

// MergeFunc is [Merge] for runs that are sorted in the order of cmp. As in
// [SortFunc], only the calling goroutine calls cmp unless the call has [Concurrent],
// and cmp escapes to the heap. If cmp panics, the panic reaches the caller once all
// workers have stopped, and only the spare capacity of dst has changed.
func MergeFunc[S ~[]E, E any](dst S, runs []S, cmp func(a, b E) int, opts ...Option) S {
	plain := *(*[][]E)(unsafe.Pointer(&runs))
	all := extend("MergeFunc", []E(dst), plain)
	if len(opts) == 0 && len(runs) == 2 && !record.On() && merging.TinyFunc(all[len(dst):], plain[0], plain[1], cmp) {
		return all
	}
	o := resolve("MergeFunc", forSort, opts)
	if record.On() {
		defer record.Slice[E]("MergeFunc", merging.Problem.Name, len(all)-len(dst), len(runs), &o).End()
	}
	merging.MergeFunc(all[len(dst):], plain, cmp, &o)
	return all
}

// extend lengthens dst by the elements of the runs.
func extend[E any](function string, dst []E, runs [][]E) []E {
	end := len(dst)
	for _, run := range runs {
		end += len(run)
		if end < 0 {
			panic("palgo: " + function + ": the runs together are longer than a slice can be")
		}
	}
	if end > cap(dst) {
		return slices.Grow(dst, end-len(dst))[:end]
	}
	for i, run := range runs {
		if shareMemory(dst[len(dst):end], run) {
			panic("palgo: " + function + ": the capacity of dst overlaps runs[" + strconv.Itoa(i) + "]")
		}
	}
	return dst[:end]
}
