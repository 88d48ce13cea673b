package merging

import (
	"cmp"
	"reflect"
	"slices"
	"sort"
	"unsafe"

	"github.com/attune/attune/internal/algo/sort/keyed/packed"
	"github.com/attune/attune/internal/algo/sort/numbers/kernel"
	"github.com/attune/attune/internal/algo/sort/numbers/probe"
	"github.com/attune/attune/internal/algo/sort/selection"
	"github.com/attune/attune/internal/run/call"
)

const (
	// leastVector is the shortest merge that is worth the kernels' checks.
	leastVector = 96
	// streak is how many elements in a row from one run start a search for more.
	streak = 16
)

// mergeOrdered merges one piece of numbers or strings.
func mergeOrdered[E cmp.Ordered](out, spare []E, runs [][]E, descending bool) {
	if size := unsafe.Sizeof(out[0]); size >= 4 && size <= 8 && len(runs) > 1 && len(out) >= leastVector && !packed.IsString[E]() {
		var in probe.Input
		probe.Describe(&in, out, descending)
		if size == 4 && merge32(&in, kernel.View[int32](spare), *(*[][]int32)(unsafe.Pointer(&runs))) ||
			size == 8 && merge64(&in, kernel.View[int64](spare), *(*[][]int64)(unsafe.Pointer(&runs))) {
			return
		}
	}
	mergeAll(out, spare, runs, func(out, a, b []E) { mergeTwo(out, a, b, descending) })
}

// mergeTwo is a stable merge in plain Go, which copies long streaks whole.
func mergeTwo[E cmp.Ordered](out, a, b []E, descending bool) {
	for len(a) > 0 && len(b) > 0 {
		var i, j int
		switch {
		case len(a) > streak && !before(b[0], a[streak], descending):
			i = copy(out, a[:gallop(len(a), func(i int) bool { return before(b[0], a[i], descending) })])
		case len(b) > streak && before(b[streak], a[0], descending):
			j = copy(out, b[:gallop(len(b), func(j int) bool { return !before(b[j], a[0], descending) })])
		case descending:
			i, j = stepDown(out, a[:min(len(a), 2*streak)], b[:min(len(b), 2*streak)])
		default:
			i, j = stepUp(out, a[:min(len(a), 2*streak)], b[:min(len(b), 2*streak)])
		}
		out, a, b = out[i+j:], a[i:], b[j:]
	}
	if len(a) == 0 {
		a = b
	}
	copy(out, a)
}

func before[E cmp.Ordered](a, b E, descending bool) bool {
	if descending {
		a, b = b, a
	}
	return cmp.Less(a, b)
}

// gallop returns the first place past a streak at which ends holds, or n.
func gallop(n int, ends func(int) bool) int {
	lo, step := streak+1, streak
	for ; lo+step <= n && !ends(lo+step-1); step *= 2 {
		lo += step
	}
	return lo + sort.Search(min(step, n-lo), func(i int) bool { return ends(lo + i) })
}

// stepUp merges until a or b ends, and returns how many it took of each.
func stepUp[E cmp.Ordered](out, a, b []E) (i, j int) {
	for i < len(a) && j < len(b) {
		if x, y := a[i], b[j]; cmp.Less(y, x) {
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
		if x, y := a[i], b[j]; cmp.Less(x, y) {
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
	rotate(x[nans:special+early], special-nans)
	if o.Descending {
		rotate(x, nans)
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
	rotate(x[first:half+second], half-first)
	return first + second
}

// rotate exchanges x[:mid] and x[mid:].
func rotate[E any](x []E, mid int) {
	if mid > 0 && mid < len(x) {
		slices.Reverse(x[:mid])
		slices.Reverse(x[mid:])
		slices.Reverse(x)
	}
}
