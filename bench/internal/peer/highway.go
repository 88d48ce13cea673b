//go:build highway

package peer

/*
#cgo CXXFLAGS: -O2 -fPIC -std=c++17 -I${SRCDIR}/../../.peers/include
#cgo LDFLAGS: -L${SRCDIR}/../../.peers/lib -Wl,-rpath,${SRCDIR}/../../.peers/lib -lhwy_contrib -lhwy -ldl
#include <stddef.h>
double time_highway(char kind, void *keys, size_t n, ptrdiff_t k, size_t count);
void highway_without_avx512(void);
const char *vqsort_library(void);
const char *vqsort_target(void);
*/
import "C"

import (
	"fmt"
	"path/filepath"
	"unsafe"

	"github.com/attune/attune/internal/run/machine"
)

func init() {
	Highway.load = func() (*Sorter, string, error) {
		// GODEBUG=cpu.avx512f=off holds Highway to AVX2 as well.
		if machine.AVX2.Runs() && !machine.AVX512.Runs() {
			C.highway_without_avx512()
		}
		file, err := filepath.EvalSymlinks(C.GoString(C.vqsort_library()))
		if err != nil {
			return nil, "", fmt.Errorf("finding the Highway library: %w", err)
		}
		version := fmt.Sprintf("%s, %s, one thread", filepath.Base(file), C.GoString(C.vqsort_target()))
		return &Sorter{
			run: func(kind byte, keys unsafe.Pointer, n, k, count int) float64 {
				return float64(C.time_highway(C.char(kind), keys, C.size_t(n), C.ptrdiff_t(k), C.size_t(count)))
			},
		}, version, nil
	}
}
