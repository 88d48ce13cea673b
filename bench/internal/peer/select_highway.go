//go:build highway

package peer

/*
#include <stddef.h>
double time_vqselect(char kind, void *keys, size_t n, size_t k, size_t count);
*/
import "C"

import "unsafe"

func init() {
	vqselect = func(kind byte, keys unsafe.Pointer, n, k, count int) float64 {
		return float64(C.time_vqselect(C.char(kind), keys, C.size_t(n), C.size_t(k), C.size_t(count)))
	}
}
