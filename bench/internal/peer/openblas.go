//go:build openblas

package peer

/*
#cgo CFLAGS: -O2 -D_GNU_SOURCE -I${SRCDIR}/../../.peers/include
#cgo LDFLAGS: -L${SRCDIR}/../../.peers/lib -Wl,-rpath,${SRCDIR}/../../.peers/lib -lopenblas -ldl
#include <cblas.h>
#include "peer.h"

// BLIS exports the cblas names too, so these are looked up in OpenBLAS itself.
static __typeof__(cblas_sgemm) *sgemm;
static __typeof__(cblas_dgemm) *dgemm;
static __typeof__(cblas_cgemm) *cgemm;
static __typeof__(cblas_zgemm) *zgemm;

static bool find_openblas(void) {
	void *lib = dlopen("libopenblas.so.0", RTLD_NOW | RTLD_NOLOAD);
	return lib && (sgemm = dlsym(lib, "cblas_sgemm")) && (dgemm = dlsym(lib, "cblas_dgemm")) &&
		(cgemm = dlsym(lib, "cblas_cgemm")) && (zgemm = dlsym(lib, "cblas_zgemm"));
}

static double time_openblas(char kind, bool ta, bool tb, int m, int n, int k, int lda, int ldb,
		void *as, void *bs, void *cs, size_t count, int passes) {
	enum CBLAS_TRANSPOSE opa = ta ? CblasTrans : CblasNoTrans, opb = tb ? CblasTrans : CblasNoTrans;
	float _Complex c1 = 1, c0 = 0;
	double _Complex z1 = 1, z0 = 0;
#define GEMM(T, f, one, zero) TIME_PRODUCTS(T, f(CblasRowMajor, opa, opb, m, n, k, one, a, lda, b, ldb, zero, c, n))
	switch (kind) {
	case 's': GEMM(float, sgemm, 1, 0)
	case 'd': GEMM(double, dgemm, 1, 0)
	case 'c': GEMM(float _Complex, cgemm, &c1, &c0)
	default: GEMM(double _Complex, zgemm, &z1, &z0)
	}
}
*/
import "C"

import (
	"errors"
	"fmt"
	"os"
	"syscall"
	"unsafe"

	"github.com/attune/attune/bench/internal/shapes"
)

// timeout names the setting for how long, as a power of two in cycles, idle
// threads spin. The default of 100 ms would halve the next contestant's speed.
const timeout = "OPENBLAS_THREAD_TIMEOUT"

func init() {
	OpenBLAS.load = func() (*BLAS, string, error) {
		if err := settle(); err != nil {
			return nil, "", fmt.Errorf("restarting with OpenBLAS's settings: %w", err)
		}
		if !C.find_openblas() {
			return nil, "", errors.New("no cblas_?gemm in the loaded OpenBLAS")
		}
		version := fmt.Sprintf("%s, %s=%s", C.GoString(C.openblas_get_config()), timeout, os.Getenv(timeout))
		return &BLAS{
			gemm: func(kind byte, s shapes.Shape, a, b, c unsafe.Pointer, count, passes, threads int) float64 {
				C.openblas_set_num_threads(C.int(threads))
				lda, ldb := s.Strides()
				return float64(C.time_openblas(C.char(kind), C.bool(s.TransA), C.bool(s.TransB),
					C.int(s.M), C.int(s.N), C.int(s.K), C.int(lda), C.int(ldb), a, b, c, C.size_t(count), C.int(passes)))
			},
		}, version, nil
	}
}

// settle restarts the program unless OpenBLAS was loaded with a short timeout
// (or the user's own), and free to detect the processor.
func settle() error {
	changed := false
	for _, name := range []string{"OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"} {
		if _, set := os.LookupEnv(name); set {
			changed = true
			os.Unsetenv(name)
		}
	}
	if os.Getenv(timeout) == "" {
		changed = true
		os.Setenv(timeout, "4")
	}
	if !changed {
		return nil
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	return syscall.Exec(self, os.Args, os.Environ())
}
