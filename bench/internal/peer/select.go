package peer

import "unsafe"

// vqselect is set with the tag highway.
var vqselect func(kind byte, keys unsafe.Pointer, n, k, count int) float64

// Select puts rank k in its place in each n keys of x with Highway's VQSelect, and
// returns the seconds that all of it took. [VQSort] must have loaded Highway.
func Select[E int32 | int64 | float64](x []E, n, k int) (seconds float64) {
	kind := byte('d')
	switch any(x).(type) {
	case []int32:
		kind = 'i'
	case []int64:
		kind = 'l'
	}
	return vqselect(kind, unsafe.Pointer(unsafe.SliceData(x)), n, k, len(x)/n)
}
