package palgo

import (
	"cmp"
	"reflect"
	"slices"
	"unsafe"

	"github.com/attune/attune/internal/numsort"
)

// Sort sorts x into the order that [slices.Sort] gives, or with [Descending]
// into the opposite one. NaNs come first (last when descending), −0 and +0 are
// equal, and every float keeps its bit pattern.
//
// Sort takes O(n log n) time whatever the input, and linear time if x is
// already sorted or reversed; [Explain] then names the algorithm "sorted" or
// "reversed". It may use several goroutines, which have stopped working on x
// when it returns, so x escapes to the heap. It may borrow up to twice the size
// of x as scratch (more for 8- and 16-bit types): see [Workers] and [MaxScratch].
func Sort[S ~[]E, E cmp.Ordered](x S, opts ...Option) {
	o := resolve("Sort", forSort, opts)
	// The size is a constant, which spares programs that sort only numbers the
	// code for strings.
	if unsafe.Sizeof(x[0]) == unsafe.Sizeof("") && reflect.TypeFor[E]().Kind() == reflect.String {
		slices.Sort(x)
		if o.Descending {
			slices.Reverse(x)
		}
		return
	}
	numsort.Sort(x, &o)
}
