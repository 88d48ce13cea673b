package gemm

import (
	"unsafe"

	"github.com/attune/attune/internal/algo/gemm/block"
	"github.com/attune/attune/internal/algo/gemm/kernel"
	"github.com/attune/attune/internal/algo/gemm/kernel/sets"
	"github.com/attune/attune/internal/algo/gemm/tiled"
	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/internal/run/noescape"
)

// The sides up to which a product runs as direct, since a prediction would cost
// more than it could gain.
const (
	tiny           = 32 // a power of two
	tinyTransposed = 8  // if B has to be transposed first
)

// IsTiny reports whether a product with these sides runs without a prediction.
func IsTiny(m, n, k int, transposedB bool) bool {
	side := max(m, n, k)
	return side <= tinyTransposed || side <= tiny && !transposedB
}

// allowsTiles reports whether the options let a small product go to package tiled,
// whose order of summation is its own.
func allowsTiles(o *call.Options) bool { return o.Algorithm == "" && !o.Reproducible }

func (m *operand) tiled() *tiled.Matrix { return (*tiled.Matrix)(unsafe.Pointer(m)) }

// TryTiny is a short cut to [Gemm] without options, and gives the same bits. It
// takes a small product whose operands are plainly sound and apart, and reports
// whether it did. Otherwise it has done nothing.
func TryTiny[T Scalar](ta, tb Transpose, alpha T, a, b *Matrix[T], beta T, c *Matrix[T]) bool {
	if ta == NoTrans && tb == NoTrans && alpha == 1 && beta == 0 &&
		tiled.Try((*tiled.Matrix)(unsafe.Pointer(c)), (*tiled.Matrix)(unsafe.Pointer(a)), (*tiled.Matrix)(unsafe.Pointer(b)), int(kernel.TypeOf[T]())) {
		return true
	}
	if tb != NoTrans || alpha == 0 {
		return false
	}
	var u kernel.Update
	kernel.SetUpdate(&u, sets.Strips[T](), alpha, beta)
	if ta == ConjTrans {
		u.Conjugate(kernel.ConjA)
	}
	return tryTiny(kernel.TypeOf[T](), &u, ta, operandOf(a), operandOf(b), operandOf(c))
}

func tryTiny(t kernel.Type, u *kernel.Update, ta Transpose, a, b, c *operand) bool {
	if uint((c.rows-1)|(c.cols-1)|(b.rows-1)) >= tiny {
		return false
	}
	const longStride = 1 << 20 // below which no offset overflows
	m, k := a.dims(ta)
	n, shift := c.cols, t.Shift()
	if m != c.rows || n != b.cols || k != b.rows || ta > ConjTrans ||
		uint(a.stride|b.stride|c.stride) >= longStride || a.stride < a.cols || b.stride < n || c.stride < n {
		return false
	}
	inA, inB, inC := a.extent(), b.extent(), c.extent()
	if len(a.data) < inA || len(b.data) < inB || len(c.data) < inC {
		return false
	}
	start, end := c.start(), c.start()+uintptr(inC<<shift)
	if start < a.start()+uintptr(inA<<shift) && a.start() < end || start < b.start()+uintptr(inB<<shift) && b.start() < end {
		return false
	}
	var s kernel.Strip
	s.A, s.ARow, s.ACol = unsafe.Pointer(unsafe.SliceData(a.data)), a.stride<<shift, 1<<shift
	if ta != NoTrans {
		s.ARow, s.ACol = s.ACol, s.ARow
	}
	s.B, s.BRow = unsafe.Pointer(unsafe.SliceData(b.data)), b.stride<<shift
	s.C, s.CRow = unsafe.Pointer(unsafe.SliceData(c.data)), c.stride<<shift
	s.K, s.Width, s.Update = k, n<<shift, noescape.Pointer(u)
	block.InPlace(sets.Preferred(), t, &s, m, n)
	return true
}
