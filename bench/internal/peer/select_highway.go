//go:build highway

package peer

/*
#include <stddef.h>
double time_vqselect(char kind, void *keys, size_t n, size_t k, size_t count);
void highway_without_avx512(void);
*/
import "C"

import (
	"unsafe"

	"github.com/attune/attune/internal/run/machine"
)

func init() {
	// GODEBUG=cpu.avx512f=off holds Highway to AVX2 as well.
	if machine.AVX2.Runs() && !machine.AVX512.Runs() {
		C.highway_without_avx512()
	}
	vqselect = func(kind byte, keys unsafe.Pointer, n, k, count int) float64 {
		return float64(C.time_vqselect(C.char(kind), keys, C.size_t(n), C.size_t(k), C.size_t(count)))
	}
}
