//go:build highway

package peer

/*
#include <stddef.h>
double time_vqsort_pairs(size_t key_bytes, void *pairs, size_t n);
*/
import "C"

import "unsafe"

func init() {
	sortPairs = func(keyBytes uintptr, pairs unsafe.Pointer, n int) float64 {
		return float64(C.time_vqsort_pairs(C.size_t(keyBytes), pairs, C.size_t(n)))
	}
}
