// Package peer calls the C and C++ libraries that palgo is compared with. Each
// is built in by a tag of its own (highway, openblas, blis, libxsmm), and is timed
// inside C, so that it is not charged for cgo.
package peer

import (
	"unsafe"

	"github.com/attune/attune/bench/internal/harness"
	"github.com/attune/attune/bench/internal/shapes"
)

// A Library is a peer of the type P.
type Library[P any] struct {
	Name, tag string
	// load is set by the file that the tag selects. It returns the version as loaded,
	// not as compiled against.
	load func() (peer *P, version string, err error)
}

// The peers. OpenBLAS reads its settings when the program starts, so loading it
// restarts the program if they have to change: do that early.
var (
	Highway  = &Library[Sorter]{Name: "Highway (vqsort)", tag: "highway"}
	OpenBLAS = &Library[BLAS]{Name: "OpenBLAS", tag: "openblas"}
	BLIS     = &Library[BLAS]{Name: "BLIS", tag: "blis"}
	Libxsmm  = &Library[Kernels]{Name: "libxsmm", tag: "libxsmm"}
)

// Load returns the peer, or nil if it is not built in, and adds its row to the setup.
func (l *Library[P]) Load(setup *harness.Table) (*P, error) {
	if l.load == nil {
		setup.Add(l.Name, "**missing**: build with `-tags "+l.tag+"`")
		return nil, nil
	}
	peer, version, err := l.load()
	setup.Add(l.Name, version)
	return peer, err
}

// A Sorter is a sorting library.
type Sorter struct {
	run func(kind byte, keys unsafe.Pointer, n, k, count int) float64
}

// A Pair is Highway's K32V32 or K64V64. Those with equal keys do not keep their order.
type Pair[U uint32 | uint64] struct{ Value, Key U }

// Sort sorts each n elements of x, and returns the seconds that all of it took. E is
// int32, int64, float64 or a Pair.
func Sort[E any](s *Sorter, x []E, n int) (seconds float64) { return Select(s, x, n, -1) }

// Select is Sort that only puts rank k in its place.
func Select[E any](s *Sorter, x []E, n, k int) (seconds float64) {
	var kind byte
	switch any(x).(type) {
	case []int32:
		kind = 'i'
	case []int64:
		kind = 'l'
	case []float64:
		kind = 'd'
	case []Pair[uint32]:
		kind = 'p'
	case []Pair[uint64]:
		kind = 'q'
	default:
		panic("peer: Highway does not take this type")
	}
	return s.run(kind, unsafe.Pointer(unsafe.SliceData(x)), n, k, len(x)/n)
}

// A BLAS is a library that multiplies matrices.
type BLAS struct {
	gemm func(kind byte, s shapes.Shape, a, b, c unsafe.Pointer, count, passes, threads int) float64
}

// Kernels is a library that makes a kernel for each shape of small product.
type Kernels struct {
	// Multiply computes the products whose C, A and B are at these addresses, passes
	// times over, and returns the seconds that all of it took. Elements are real, of
	// the given size. Finding the kernel is not timed.
	Multiply func(size int, s shapes.Shape, at [][3]uintptr, passes int) float64
}

// Gemm computes the products whose matrices lie end to end in a, b and c,
// passes times over, and returns the seconds that all of it took.
func Gemm[T float32 | float64 | complex64 | complex128](lib *BLAS, s shapes.Shape, a, b, c []T, passes, threads int) float64 {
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
