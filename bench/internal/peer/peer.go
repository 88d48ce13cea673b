// Package peer calls the C and C++ libraries that palgo is compared with. Each
// is built in by a tag of its own (highway, openblas, blis, libxsmm), and is timed
// inside C, so that it is not charged for cgo.
package peer

import (
	"errors"
	"unsafe"
)

// ErrMissing is returned for a peer whose build tag was not given.
var ErrMissing = errors.New("not built in")

// Each loader is set by the file that its tag selects.
var (
	loadVQSort             func() (*Sorter, error)
	loadOpenBLAS, loadBLIS func() (*BLAS, error)
	loadLibxsmm            func() (*Kernels, error)
)

// VQSort returns Highway's sort.
func VQSort() (*Sorter, error) { return load(loadVQSort) }

// OpenBLAS returns OpenBLAS. It reads its settings when the program starts, so
// this call restarts the program if they have to change: make it early.
func OpenBLAS() (*BLAS, error) { return load(loadOpenBLAS) }

// BLIS returns BLIS.
func BLIS() (*BLAS, error) { return load(loadBLIS) }

// Libxsmm returns libxsmm.
func Libxsmm() (*Kernels, error) { return load(loadLibxsmm) }

func load[P any](loader func() (*P, error)) (*P, error) {
	if loader == nil {
		return nil, ErrMissing
	}
	return loader()
}

// A Sorter is a sorting library.
type Sorter struct {
	Version string // as loaded, not as compiled against
	sort    func(kind byte, keys unsafe.Pointer, n, count int) float64
}

// Sort sorts each n keys of x, and returns the seconds that all of it took.
// It reports false, and does nothing, unless E is int32, int64 or float64.
func Sort[E any](s *Sorter, x []E, n int) (seconds float64, ok bool) {
	var kind byte
	switch any(x).(type) {
	case []int32:
		kind = 'i'
	case []int64:
		kind = 'l'
	case []float64:
		kind = 'd'
	default:
		return 0, false
	}
	return s.sort(kind, unsafe.Pointer(unsafe.SliceData(x)), n, len(x)/n), true
}

// A BLAS is a library that multiplies matrices.
type BLAS struct {
	Version string // as loaded, not as compiled against
	gemm    func(kind byte, s Shape, a, b, c unsafe.Pointer, count, passes, threads int) float64
}

// Kernels is a library that makes a kernel for each shape of small product.
type Kernels struct {
	Version string
	// Multiply computes the products whose C, A and B are at these addresses, passes
	// times over, and returns the seconds that all of it took. Elements are real, of
	// the given size. Finding the kernel is not timed.
	Multiply func(size int, s Shape, at [][3]uintptr, passes int) float64
}

// A Shape describes the row-major product C = op(A)·op(B), where C is M×N and
// no matrix has gaps between its rows.
type Shape struct {
	M, N, K        int
	TransA, TransB bool
}

// Strides returns the lengths of the stored rows of A and B.
func (s Shape) Strides() (lda, ldb int) {
	lda, ldb = s.K, s.N
	if s.TransA {
		lda = s.M
	}
	if s.TransB {
		ldb = s.K
	}
	return lda, ldb
}

// Gemm computes the products whose matrices lie end to end in a, b and c,
// passes times over, and returns the seconds that all of it took.
func Gemm[T float32 | float64 | complex64 | complex128](lib *BLAS, s Shape, a, b, c []T, passes, threads int) float64 {
	var kind byte
	switch any(c).(type) {
	case []float32:
		kind = 's'
	case []float64:
		kind = 'd'
	case []complex64:
		kind = 'c'
	case []complex128:
		kind = 'z'
	}
	count := len(c) / (s.M * s.N)
	if len(a) < count*s.M*s.K || len(b) < count*s.K*s.N {
		panic("peer: fewer operands than products")
	}
	return lib.gemm(kind, s, unsafe.Pointer(&a[0]), unsafe.Pointer(&b[0]), unsafe.Pointer(&c[0]), count, passes, threads)
}
