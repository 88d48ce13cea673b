package palgo

import (
	"cmp"
	"strconv"
	"unsafe"

	"github.com/attune/attune/internal/algo/sort/keyed"
	"github.com/attune/attune/internal/run/record"
)

// SortPairs sorts keys into the order of [cmp.Compare], and moves each of values
// with the key at its index. NaNs come first (last with [Descending]), −0 equals +0,
// and every float keeps its bit pattern. The sort is stable, also when descending.
//
// It panics, before it changes anything, if the slices differ in length or share
// memory. Both escape to the heap. It is fastest with scratch of their size: see
// [MaxScratch].
func SortPairs[K cmp.Ordered, V any](keys []K, values []V, opts ...Option) {
	o := resolve("SortPairs", forSort, opts)
	if len(keys) != len(values) {
		panic("palgo: SortPairs: there are " + strconv.Itoa(len(keys)) + " keys and " + strconv.Itoa(len(values)) + " values")
	}
	if shareMemory(keys, values) {
		panic("palgo: SortPairs: keys and values overlap")
	}
	if record.On() {
		defer record.Slice[K]("SortPairs", keyed.PairsProblem.Name, len(keys), 0, &o).End()
	}
	keyed.Pairs(keys, values, &o)
}

func shareMemory[A, B any](a []A, b []B) bool {
	startA, startB := uintptr(unsafe.Pointer(unsafe.SliceData(a))), uintptr(unsafe.Pointer(unsafe.SliceData(b)))
	endA, endB := startA+uintptr(len(a))*unsafe.Sizeof(a[0]), startB+uintptr(len(b))*unsafe.Sizeof(b[0])
	return max(startA, startB) < min(endA, endB)
}
