package merging

import (
	"cmp"
	"reflect"
	"sort"
	"unsafe"

	"github.com/attune/attune/internal/algo/sort/keyed/packed"
	"github.com/attune/attune/internal/algo/sort/numbers/kernel"
	"github.com/attune/attune/internal/algo/sort/numbers/probe"
	"github.com/attune/attune/internal/algo/sort/records"
	"github.com/attune/attune/internal/algo/sort/selection"
	"github.com/attune/attune/internal/run/call"
)

const (
	// leastVector is the shortest merge of two runs that is worth the kernels' checks,
	// and fewElements the longest of more runs that is not.
	leastVector, fewElements = 48, 12
	// streak is how many elements in a row from one run start a search for more.
	streak = 16
)

// mergeOrdered merges one piece of numbers or strings.
func mergeOrdered[E cmp.Ordered](out, spare []E, runs [][]E, descending bool) {
	if size := unsafe.Sizeof(out[0]); size >= 4 && size <= 8 && len(runs) > 1 && len(out) > 0 && !packed.IsString[E]() {
		var in probe.Input
		probe.Describe(&in, out, descending)
		if size == 4 && merge32(&in, kernel.View[int32](spare), *(*[][]int32)(unsafe.Pointer(&runs))) ||
			size == 8 && merge64(&in, kernel.View[int64](spare), *(*[][]int64)(unsafe.Pointer(&runs))) {
			return
		}
	}
	mergeAll(out, spare, runs, func(out, a, b []E) { mergeTwo(out, a, b, descending) })
}

// isQuickerPlain reports whether two runs are too short for the kernels, or seem to
// merge in long streaks.
func isQuickerPlain[E cmp.Ordered](a, b []E, descending bool) bool {
	if len(a)+len(b) < leastVector || min(len(a), len(b)) <= streak {
		return true
	}
	endsBefore := func(a, b []E) bool { return before(a[len(a)-1-len(a)/8], b[len(b)/8], descending) }
	return endsBefore(a, b) || endsBefore(b, a) || a[0] == a[streak] && a[len(a)-1-streak] == a[len(a)-1]
}

// insertRuns merges a few elements by insertion.
func insertRuns[E cmp.Ordered](out []E, runs [][]E, descending bool) {
	n := 0
	for _, run := range runs {
		for _, e := range run {
			place := n
			for ; place > 0 && before(e, out[place-1], descending); place-- {
				out[place] = out[place-1]
			}
			out[place] = e
			n++
		}
	}
}

// mergeTwo is a stable merge in plain Go, which copies long streaks whole.
func mergeTwo[E cmp.Ordered](out, a, b []E, descending bool) {
	// The steps below take from a if either element is a NaN.
	if len(a) > 0 && len(b) > 0 && (descending && selection.IsNaN(a[len(a)-1]) || !descending && selection.IsNaN(b[0])) {
		records.Merge(out, a, b, records.Directed(cmp.Compare[E], descending))
		return
	}
	for len(a) > 0 && len(b) > 0 {
		var i, j int
		switch {
		case len(a) > streak && !before(b[0], a[streak-1], descending):
			for step := streak; step > 0; step /= 4 {
				for i+step <= len(a) && !before(b[0], a[i+step-1], descending) {
					i += step
				}
			}
			copy(out, a[:i])
		case len(b) > streak && before(b[streak-1], a[0], descending):
			for step := streak; step > 0; step /= 4 {
				for j+step <= len(b) && before(b[j+step-1], a[0], descending) {
					j += step
				}
			}
			copy(out, b[:j])
		case descending:
			i, j = stepDown(out, a[:min(len(a), 2*streak)], b[:min(len(b), 2*streak)])
		default:
			i, j = stepUp(out, a[:min(len(a), 2*streak)], b[:min(len(b), 2*streak)])
		}
		out, a, b = out[i+j:], a[i:], b[j:]
	}
	finish(out, a, b)
}

func before[E cmp.Ordered](a, b E, descending bool) bool {
	if descending {
		a, b = b, a
	}
	return cmp.Less(a, b)
}

// stepUp merges until a or b ends, and returns how many it took of each.
func stepUp[E cmp.Ordered](out, a, b []E) (i, j int) {
	for i < len(a) && j < len(b) {
		if x, y := a[i], b[j]; y < x {
			out[i+j] = y
			j++
		} else {
			out[i+j] = x
			i++
		}
	}
	return i, j
}

// stepDown is stepUp for runs that descend.
func stepDown[E cmp.Ordered](out, a, b []E) (i, j int) {
	for i < len(a) && j < len(b) {
		if x, y := a[i], b[j]; x < y {
			out[i+j] = y
			j++
		} else {
			out[i+j] = x
			i++
		}
	}
	return i, j
}

// sortOrdered is a stable sort. Only zeros and NaNs can be equal and still be told
// apart, so those are set apart in their order, and the others sorted in any way.
func sortOrdered[E cmp.Ordered](x []E, o call.Options) {
	if kind := reflect.TypeFor[E]().Kind(); kind != reflect.Float32 && kind != reflect.Float64 {
		selection.SortAll(x, o)
		return
	}
	var zero E
	// Each pass keeps the order of what it takes, but not of what it leaves.
	special := moveToFront(x, func(e E) bool { return e == zero || e != e })
	nans := partitionStably(x[:special], func(e E) bool { return e != e })
	rest := x[special:]
	selection.SortAll(rest, o)
	early := sort.Search(len(rest), func(i int) bool { return before(zero, rest[i], o.Descending) })
	records.Rotate(x[nans:special+early], special-nans, nil, 1)
	if o.Descending {
		records.Rotate(x, nans, nil, 1)
	}
}

// moveToFront moves the wanted elements there in their order, and returns their number.
func moveToFront[E any](x []E, wanted func(E) bool) (n int) {
	for i, e := range x {
		if wanted(e) {
			x[n], x[i] = e, x[n]
			n++
		}
	}
	return n
}

// partitionStably is moveToFront that also keeps the order of the others.
func partitionStably[E any](x []E, wanted func(E) bool) int {
	if len(x) < 2 {
		return moveToFront(x, wanted)
	}
	half := len(x) / 2
	first, second := partitionStably(x[:half], wanted), partitionStably(x[half:], wanted)
	records.Rotate(x[first:half+second], half-first, nil, 1)
	return first + second
}
