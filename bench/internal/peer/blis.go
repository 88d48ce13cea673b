//go:build blis

package peer

/*
#cgo CFLAGS: -O2 -D_GNU_SOURCE
#cgo LDFLAGS: -lblis -ldl
#include <blis.h>
#include "peer.h"

static double time_blis(char kind, bool ta, bool tb, int m, int n, int k, int lda, int ldb,
		void *as, void *bs, void *cs, size_t count, int passes, int threads) {
	bli_thread_set_num_threads(threads);
	trans_t opa = ta ? BLIS_TRANSPOSE : BLIS_NO_TRANSPOSE, opb = tb ? BLIS_TRANSPOSE : BLIS_NO_TRANSPOSE;
#define GEMM(T, f) { T one = {1}, zero = {0}; TIME_PRODUCTS(T, f(opa, opb, m, n, k, &one, a, lda, 1, b, ldb, 1, &zero, c, n, 1)) }
	switch (kind) {
	case 's': GEMM(float, bli_sgemm)
	case 'd': GEMM(double, bli_dgemm)
	case 'c': GEMM(scomplex, bli_cgemm)
	default: GEMM(dcomplex, bli_zgemm)
	}
}

static const char *blis_kernels(void) {
	bli_init();
	return bli_arch_string(bli_arch_query_id());
}
*/
import "C"

import (
	"fmt"
	"unsafe"

	"github.com/attune/attune/bench/internal/shapes"
)

func init() {
	BLIS.load = func() (*BLAS, string, error) {
		version := fmt.Sprintf("%s, %s kernels", C.GoString(C.bli_info_get_version_str()), C.GoString(C.blis_kernels()))
		return &BLAS{
			gemm: func(kind byte, s shapes.Shape, a, b, c unsafe.Pointer, count, passes, threads int) float64 {
				lda, ldb := s.Strides()
				return float64(C.time_blis(C.char(kind), C.bool(s.TransA), C.bool(s.TransB),
					C.int(s.M), C.int(s.N), C.int(s.K), C.int(lda), C.int(ldb), a, b, c, C.size_t(count), C.int(passes), C.int(threads)))
			},
		}, version, nil
	}
}
