package gonumblas

import (
	"math"
	"math/cmplx"
	"unsafe"

	"gonum.org/v1/gonum/blas"

	fast "github.com/attune/attune/internal/algo/blas"
	"github.com/attune/attune/palgo"
)

// Each function here makes a call on our kernels, or reports that it is left to
// gonum, which then also raises its own panic for a bad argument.
//
// Our kernels apply alpha to a finished sum, and gonum's mostly to an operand. Calls
// in which that could decide an overflow or underflow are left to gonum too.

// cutoffs holds the work, in multiply-adds, from which each kind of call gains.
type cutoffs struct{ gemm, level1, level2, level3, trsv float64 }

// least comes from BenchmarkRoutines.
var least = cutoffs{gemm: 512, level1: 1024, level2: 8192, level3: 4096, trsv: 100_000}

func work(m, n, k int) float64 { return float64(m) * float64(n) * float64(k) }

// holds reports whether data holds a matrix that is not empty.
func holds[T any](data []T, rows, cols, stride int) bool {
	return rows > 0 && cols > 0 && stride >= cols && len(data) >= cols &&
		(rows-1) <= (len(data)-cols)/stride
}

func holdsVector[T any](data []T, n, inc int) bool { return holds(data, n, 1, max(inc, -inc)) }

// holdsOp is holds for the matrix whose op has these rows and columns.
func holdsOp[T any](t blas.Transpose, data []T, rows, cols, stride int) bool {
	if t == blas.NoTrans {
		return holds(data, rows, cols, stride)
	}
	return (t == blas.Trans || t == blas.ConjTrans) && holds(data, cols, rows, stride)
}

// op returns the view of a matrix that holdsOp accepted.
func op[F fast.Float](t blas.Transpose, data []F, rows, cols, stride int) fast.Matrix[F] {
	return fast.Matrix[F]{Rows: rows, Cols: cols, Data: data, Stride: stride, Transposed: t != blas.NoTrans}
}

func isTriangle(ul blas.Uplo) bool { return ul == blas.Lower || ul == blas.Upper }

func tryGemm[T palgo.Scalar](tA, tB blas.Transpose, m, n, k int, alpha T, a []T, lda int, b []T, ldb int, beta T, c []T, ldc int) bool {
	if work(m, n, k) < least.gemm || !holdsOp(tA, a, m, k, lda) || !holdsOp(tB, b, k, n, ldb) || !holds(c, m, n, ldc) {
		return false
	}
	left, opA := stored(tA, a, m, k, lda)
	right, opB := stored(tB, b, k, n, ldb)
	if alpha != 1 && (!scalesLate(alpha, left) || !scalesLate(alpha, right)) {
		return false
	}
	palgo.Gemm(opA, opB, alpha, left, right, beta, palgo.Matrix[T]{Rows: m, Cols: n, Data: c, Stride: ldc})
	return true
}

// scalesLate is [fast.Matrix.ScalesLate] for all four element types.
func scalesLate[T palgo.Scalar](alpha T, m palgo.Matrix[T]) bool {
	switch alpha := any(alpha).(type) {
	case float32:
		return parts[float32](m).ScalesLate(magnitude(alpha))
	case float64:
		return parts[float64](m).ScalesLate(magnitude(alpha))
	case complex64:
		return parts[float32](m).ScalesLate(cmplx.Abs(complex128(alpha)))
	}
	return parts[float64](m).ScalesLate(cmplx.Abs(any(alpha).(complex128)))
}

// parts returns a view in which the real and imaginary parts have a column each.
func parts[F fast.Float, T palgo.Scalar](m palgo.Matrix[T]) fast.Matrix[F] {
	n := int(unsafe.Sizeof(m.Data[0]) / unsafe.Sizeof(F(0)))
	data := unsafe.Slice((*F)(unsafe.Pointer(&m.Data[0])), n*len(m.Data))
	return op(blas.NoTrans, data, m.Rows, n*m.Cols, n*m.Stride)
}

func magnitude[F fast.Float](x F) float64 { return math.Abs(float64(x)) }

// stored is op for palgo.Gemm, which takes a matrix as it lies in memory.
func stored[T palgo.Scalar](t blas.Transpose, data []T, rows, cols, stride int) (palgo.Matrix[T], palgo.Transpose) {
	op := palgo.NoTrans
	switch t {
	case blas.Trans:
		op, rows, cols = palgo.Trans, cols, rows
	case blas.ConjTrans:
		op, rows, cols = palgo.ConjTrans, cols, rows
	}
	return palgo.Matrix[T]{Rows: rows, Cols: cols, Data: data, Stride: stride}, op
}

func trySyrk[F fast.Float](ul blas.Uplo, tA blas.Transpose, n, k int, alpha F, a []F, lda int, beta F, c []F, ldc int) bool {
	if work(n, n, k) < least.level3 || alpha == 0 || !isTriangle(ul) || !holdsOp(tA, a, n, k, lda) || !holds(c, n, n, ldc) {
		return false
	}
	factor := op(tA, a, n, k, lda)
	if factor.Transposed && !factor.ScalesLate(magnitude(alpha)) {
		return false
	}
	fast.Syrk(alpha, factor, beta, op(blas.NoTrans, c, n, n, ldc), ul == blas.Lower)
	return true
}

func tryTrsm[F fast.Float](s blas.Side, ul blas.Uplo, tA blas.Transpose, d blas.Diag, m, n int, alpha F, a []F, lda int, b []F, ldb int) bool {
	// On the left, gonum multiplies by reciprocals whatever the diagonal, so even a
	// small solve is ours if it must divide.
	if work(m, n, order(s, m, n)) < least.level3 && (s != blas.Left || d == blas.Unit || !fast.NeedsDivision(a, m, lda)) {
		return false
	}
	t, x, ok := onTheLeft(s, ul, tA, d, m, n, a, lda, b, ldb)
	if !ok || alpha == 0 {
		return false
	}
	if s == blas.Left && tA != blas.NoTrans && alpha != 1 { // as gonum, which here scales last
		fast.Trsm(1, t, x)
		x.Scale(alpha)
		return true
	}
	fast.Trsm(alpha, t, x)
	return true
}

// tryTrsv treats x as a matrix of one column.
func tryTrsv[F fast.Float](ul blas.Uplo, tA blas.Transpose, d blas.Diag, n int, a []F, lda int, x []F, incX int) bool {
	return work(n, n, 1) >= least.trsv && tryTrsm(blas.Left, ul, tA, d, n, 1, 1, a, lda, x, incX)
}

func tryTrmm[F fast.Float](s blas.Side, ul blas.Uplo, tA blas.Transpose, d blas.Diag, m, n int, alpha F, a []F, lda int, b []F, ldb int) bool {
	if work(m, n, order(s, m, n)) < least.level3 || alpha == 0 {
		return false
	}
	t, x, ok := onTheLeft(s, ul, tA, d, m, n, a, lda, b, ldb)
	if !ok || !t.ScalesLate(magnitude(alpha)) || !x.ScalesLate(magnitude(alpha)) {
		return false
	}
	fast.Trmm(alpha, t, x)
	return true
}

// order returns that of the triangle on one side of an m×n matrix.
func order(s blas.Side, m, n int) int {
	if s == blas.Right {
		return n
	}
	return m
}

// onTheLeft returns the operands of TRSM or TRMM, transposed if need be so that
// the triangle stands on the left.
func onTheLeft[F fast.Float](s blas.Side, ul blas.Uplo, tA blas.Transpose, d blas.Diag, m, n int, a []F, lda int, b []F, ldb int) (t fast.Triangle[F], x fast.Matrix[F], ok bool) {
	k := order(s, m, n)
	if s != blas.Left && s != blas.Right || d != blas.Unit && d != blas.NonUnit ||
		!isTriangle(ul) || !holdsOp(tA, a, k, k, lda) || !holds(b, m, n, ldb) {
		return t, x, false
	}
	t = fast.Triangle[F]{
		Matrix: op(tA, a, k, k, lda),
		Lower:  (ul == blas.Lower) == (tA == blas.NoTrans),
		Unit:   d == blas.Unit,
	}
	x = op(blas.NoTrans, b, m, n, ldb)
	if s == blas.Right {
		return t.T(), x.T(), true
	}
	return t, x, true
}

func tryGemv[F fast.Float](tA blas.Transpose, m, n int, alpha F, a []F, lda int, x []F, incX int, beta F, y []F, incY int) bool {
	if tA != blas.NoTrans {
		m, n = n, m
	}
	if work(m, n, 1) < least.level2 || alpha == 0 || !holdsOp(tA, a, m, n, lda) || !holdsVector(x, n, incX) || !holdsVector(y, m, incY) {
		return false
	}
	fast.Gemv(alpha, op(tA, a, m, n, lda), fast.NewVector(x, n, incX), beta, fast.NewVector(y, m, incY))
	return true
}

func tryNrm2[F fast.Float](n int, x []F, incX int) (norm F, ok bool) {
	if work(n, 1, 1) < least.level1 || !holds(x, n, 1, incX) {
		return 0, false
	}
	return fast.Nrm2(x, n, incX)
}

func tryGer[F fast.Float](m, n int, alpha F, x []F, incX int, y []F, incY int, a []F, lda int) bool {
	// gonum 0.17's GER gives wrong results for negative increments on amd64.
	small := work(m, n, 1) < least.level2 && incX > 0 && incY > 0
	if small || alpha == 0 || !holds(a, m, n, lda) || !holdsVector(x, m, incX) || !holdsVector(y, n, incY) {
		return false
	}
	fast.Ger(alpha, fast.NewVector(x, m, incX), fast.NewVector(y, n, incY), op(blas.NoTrans, a, m, n, lda))
	return true
}
