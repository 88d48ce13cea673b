//go:build libxsmm

package peer

/*
#cgo CFLAGS: -O2 -D_GNU_SOURCE
#cgo LDFLAGS: -lxsmm -lxsmmnoblas -lm -ldl -lpthread
#include <libxsmm.h>
#include <stdint.h>
#include "peer.h"

typedef void (*kernel)(const void *, const void *, void *, ...);

// libxsmm is column-major, so A and B change places, and so do m and n.
static double time_libxsmm(int size, int m, int n, int k, const uintptr_t *at, size_t count, int passes) {
	const int flags = LIBXSMM_GEMM_FLAG_NONE, prefetch = LIBXSMM_PREFETCH_NONE;
	const float zero32 = 0;
	const double zero64 = 0;
	kernel f = size == 4 ? (kernel)libxsmm_smmdispatch(n, m, k, NULL, NULL, NULL, NULL, &zero32, &flags, &prefetch)
	                     : (kernel)libxsmm_dmmdispatch(n, m, k, NULL, NULL, NULL, NULL, &zero64, &flags, &prefetch);
	if (!f) return 0;
	double start = now();
	if (count == 1) {
		void *c = (void *)at[0], *a = (void *)at[1], *b = (void *)at[2];
		for (int pass = 0; pass < passes; pass++) f(b, a, c);
	} else {
		for (int pass = 0; pass < passes; pass++)
			for (const uintptr_t *p = at; p < at + 3 * count; p += 3) f((void *)p[2], (void *)p[1], (void *)p[0]);
	}
	return now() - start;
}

static const char *libxsmm_kernels(void) {
	libxsmm_init();
	return libxsmm_get_target_arch();
}
*/
import "C"

import (
	"fmt"
	"unsafe"

	"github.com/attune/attune/bench/internal/shapes"
)

func init() {
	Libxsmm.load = func() (*Kernels, string, error) {
		version := fmt.Sprintf("%s, %s kernels", C.LIBXSMM_CONFIG_VERSION, C.GoString(C.libxsmm_kernels()))
		return &Kernels{
			Multiply: func(size int, s shapes.Shape, at [][3]uintptr, passes int) float64 {
				return float64(C.time_libxsmm(C.int(size), C.int(s.M), C.int(s.N), C.int(s.K),
					(*C.uintptr_t)(unsafe.Pointer(&at[0])), C.size_t(len(at)), C.int(passes)))
			},
		}, version, nil
	}
}
