package palgo

import (
	"cmp"
	"reflect"
	"unsafe"

	"github.com/attune/attune/internal/algo/sort/numbers"
	"github.com/attune/attune/internal/algo/sort/strings"
	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/internal/run/record"
)

// Sort sorts x into the order that [slices.Sort] gives, or with [Descending]
// into the opposite one. NaNs come first (last when descending), −0 and +0 are
// equal, and every float keeps its bit pattern.
//
// Sort takes O(n log n) time whatever the input, and linear time if x is
// already sorted or reversed. For numbers, [Explain] then names the algorithm
// "sorted" or "reversed", or "repaired" if a few were out of place; it says
// "twovalues" where just two were counted. For strings, the names of such early
// exits are "presorted" and "fewvalues".
//
// It may use several goroutines, which have stopped working on x when it
// returns, so x escapes to the heap. It may borrow scratch of the order of x's
// size: see [Workers] and [MaxScratch].
func Sort[S ~[]E, E cmp.Ordered](x S, opts ...Option) {
	if unsafe.Sizeof(x[0]) != unsafe.Sizeof("") && len(opts) == 0 && !record.On() {
		numbers.SortWith(x, nil, nil) // the shortest way, for tiny sorts of numbers
		return
	}
	sortWith(x, opts)
}

func sortWith[E cmp.Ordered](x []E, opts []Option) {
	var o *call.Options // nil stands for the defaults, and spares tiny sorts the lookup
	if len(opts) > 0 || len(x) >= record.LeastSampled && record.On() {
		resolved := resolve("Sort", forSort, opts)
		o = &resolved
	}
	// The size is a constant, which spares programs that sort only numbers the
	// code for strings.
	text := unsafe.Sizeof(x[0]) == unsafe.Sizeof("") && reflect.TypeFor[E]().Kind() == reflect.String
	if record.On() {
		problem := numbers.Name
		if text {
			problem = strings.Problem.Name
		}
		defer record.Slice[E]("Sort", problem, len(x), 0, o).End()
	}
	if text {
		strings.Sort(unsafe.Slice((*string)(unsafe.Pointer(unsafe.SliceData(x))), len(x)), o)
	} else {
		numbers.Sort(x, o)
	}
}
