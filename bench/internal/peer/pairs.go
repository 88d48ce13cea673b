package peer

import "unsafe"

// A Pair is Highway's K32V32 or K64V64.
type Pair[U uint32 | uint64] struct{ Value, Key U }

// sortPairs is set by the tag highway.
var sortPairs func(keyBytes uintptr, pairs unsafe.Pointer, n int) float64

// SortPairs sorts pairs by their keys, in no stable way, and returns the seconds
// that it took. It needs [VQSort] to have succeeded.
func SortPairs[U uint32 | uint64](pairs []Pair[U]) (seconds float64) {
	return sortPairs(unsafe.Sizeof(U(0)), unsafe.Pointer(unsafe.SliceData(pairs)), len(pairs))
}
