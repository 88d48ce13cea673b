//go:build highway

package peer

/*
#cgo CXXFLAGS: -O2 -fPIC -std=c++17 -I${SRCDIR}/../../.peers/include
#cgo LDFLAGS: -L${SRCDIR}/../../.peers/lib -Wl,-rpath,${SRCDIR}/../../.peers/lib -lhwy_contrib -lhwy -ldl
#include <stddef.h>
double time_vqsort(char kind, void *keys, size_t n, size_t count);
const char *vqsort_library(void);
const char *vqsort_target(void);
*/
import "C"

import (
	"fmt"
	"path/filepath"
	"unsafe"
)

func init() {
	loadVQSort = func() (*Sorter, error) {
		file, err := filepath.EvalSymlinks(C.GoString(C.vqsort_library()))
		if err != nil {
			return nil, fmt.Errorf("finding the Highway library: %w", err)
		}
		return &Sorter{
			Version: fmt.Sprintf("%s, %s, one thread", filepath.Base(file), C.GoString(C.vqsort_target())),
			sort: func(kind byte, keys unsafe.Pointer, n, count int) float64 {
				return float64(C.time_vqsort(C.char(kind), keys, C.size_t(n), C.size_t(count)))
			},
		}, nil
	}
}
