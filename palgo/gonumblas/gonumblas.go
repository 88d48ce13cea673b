// Package gonumblas runs gonum on palgo's kernels. After
//
//	blas64.Use(gonumblas.Implementation{})
//
// gonum's own matrix products, factorisations and solvers use them, with no
// other change to the program. The same value serves blas32, cblas128 and cblas64.
//
// It replaces GEMM for all four element types, and SYRK, TRSM, TRMM, GEMV,
// GER, TRSV and NRM2 for the real ones. Every other routine is gonum's. So are
// calls that are too small to gain, and calls with bad arguments, which
// therefore panic just as they do without the adapter.
//
// Results differ from gonum's by rounding. The kernels do not skip zeros, so
// 0 × Inf is NaN where gonum may give 0. As in any BLAS, what a routine writes
// must not overlap what it reads; a GEMM that runs on palgo panics if it does.
// The workers are those that palgo.SetDefaults allows.
package gonumblas

import (
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/gonum"
)

// Implementation is gonum's BLAS with the routines below replaced. Its zero
// value is ready, and is safe for concurrent use.
type Implementation struct{ gonum.Implementation }

var (
	_ blas.Float32    = Implementation{}
	_ blas.Float64    = Implementation{}
	_ blas.Complex64  = Implementation{}
	_ blas.Complex128 = Implementation{}
)

// Dgemm computes C = alpha·op(A)·op(B) + beta·C, where C is m×n.
func (impl Implementation) Dgemm(tA, tB blas.Transpose, m, n, k int, alpha float64, a []float64, lda int, b []float64, ldb int, beta float64, c []float64, ldc int) {
	if !tryGemm(tA, tB, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc) {
		impl.Implementation.Dgemm(tA, tB, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc)
	}
}

// Sgemm is [Implementation.Dgemm] for float32.
func (impl Implementation) Sgemm(tA, tB blas.Transpose, m, n, k int, alpha float32, a []float32, lda int, b []float32, ldb int, beta float32, c []float32, ldc int) {
	if !tryGemm(tA, tB, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc) {
		impl.Implementation.Sgemm(tA, tB, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc)
	}
}

// Zgemm is [Implementation.Dgemm] for complex128.
func (impl Implementation) Zgemm(tA, tB blas.Transpose, m, n, k int, alpha complex128, a []complex128, lda int, b []complex128, ldb int, beta complex128, c []complex128, ldc int) {
	if !tryGemm(tA, tB, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc) {
		impl.Implementation.Zgemm(tA, tB, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc)
	}
}

// Cgemm is [Implementation.Dgemm] for complex64.
func (impl Implementation) Cgemm(tA, tB blas.Transpose, m, n, k int, alpha complex64, a []complex64, lda int, b []complex64, ldb int, beta complex64, c []complex64, ldc int) {
	if !tryGemm(tA, tB, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc) {
		impl.Implementation.Cgemm(tA, tB, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc)
	}
}

// Dsyrk computes one triangle of C = alpha·op(A)·op(A)ᵀ + beta·C, where C is n×n.
func (impl Implementation) Dsyrk(ul blas.Uplo, tA blas.Transpose, n, k int, alpha float64, a []float64, lda int, beta float64, c []float64, ldc int) {
	if !trySyrk(ul, tA, n, k, alpha, a, lda, beta, c, ldc) {
		impl.Implementation.Dsyrk(ul, tA, n, k, alpha, a, lda, beta, c, ldc)
	}
}

// Ssyrk is [Implementation.Dsyrk] for float32.
func (impl Implementation) Ssyrk(ul blas.Uplo, tA blas.Transpose, n, k int, alpha float32, a []float32, lda int, beta float32, c []float32, ldc int) {
	if !trySyrk(ul, tA, n, k, alpha, a, lda, beta, c, ldc) {
		impl.Implementation.Ssyrk(ul, tA, n, k, alpha, a, lda, beta, c, ldc)
	}
}

// Dtrsm overwrites the m×n matrix B with the X that solves op(A)·X = alpha·B, or
// X·op(A) = alpha·B on the right side, where A is triangular.
func (impl Implementation) Dtrsm(s blas.Side, ul blas.Uplo, tA blas.Transpose, d blas.Diag, m, n int, alpha float64, a []float64, lda int, b []float64, ldb int) {
	if !tryTrsm(s, ul, tA, d, m, n, alpha, a, lda, b, ldb) {
		impl.Implementation.Dtrsm(s, ul, tA, d, m, n, alpha, a, lda, b, ldb)
	}
}

// Strsm is [Implementation.Dtrsm] for float32.
func (impl Implementation) Strsm(s blas.Side, ul blas.Uplo, tA blas.Transpose, d blas.Diag, m, n int, alpha float32, a []float32, lda int, b []float32, ldb int) {
	if !tryTrsm(s, ul, tA, d, m, n, alpha, a, lda, b, ldb) {
		impl.Implementation.Strsm(s, ul, tA, d, m, n, alpha, a, lda, b, ldb)
	}
}

// Dtrmm overwrites the m×n matrix B with alpha·op(A)·B, or alpha·B·op(A) on the
// right side, where A is triangular.
func (impl Implementation) Dtrmm(s blas.Side, ul blas.Uplo, tA blas.Transpose, d blas.Diag, m, n int, alpha float64, a []float64, lda int, b []float64, ldb int) {
	if !tryTrmm(s, ul, tA, d, m, n, alpha, a, lda, b, ldb) {
		impl.Implementation.Dtrmm(s, ul, tA, d, m, n, alpha, a, lda, b, ldb)
	}
}

// Strmm is [Implementation.Dtrmm] for float32.
func (impl Implementation) Strmm(s blas.Side, ul blas.Uplo, tA blas.Transpose, d blas.Diag, m, n int, alpha float32, a []float32, lda int, b []float32, ldb int) {
	if !tryTrmm(s, ul, tA, d, m, n, alpha, a, lda, b, ldb) {
		impl.Implementation.Strmm(s, ul, tA, d, m, n, alpha, a, lda, b, ldb)
	}
}

// Dgemv computes y = alpha·op(A)·x + beta·y, where A is m×n.
func (impl Implementation) Dgemv(tA blas.Transpose, m, n int, alpha float64, a []float64, lda int, x []float64, incX int, beta float64, y []float64, incY int) {
	if !tryGemv(tA, m, n, alpha, a, lda, x, incX, beta, y, incY) {
		impl.Implementation.Dgemv(tA, m, n, alpha, a, lda, x, incX, beta, y, incY)
	}
}

// Sgemv is [Implementation.Dgemv] for float32.
func (impl Implementation) Sgemv(tA blas.Transpose, m, n int, alpha float32, a []float32, lda int, x []float32, incX int, beta float32, y []float32, incY int) {
	if !tryGemv(tA, m, n, alpha, a, lda, x, incX, beta, y, incY) {
		impl.Implementation.Sgemv(tA, m, n, alpha, a, lda, x, incX, beta, y, incY)
	}
}

// Dtrsv overwrites x with op(A)⁻¹·x, where A is n×n and triangular.
func (impl Implementation) Dtrsv(ul blas.Uplo, tA blas.Transpose, d blas.Diag, n int, a []float64, lda int, x []float64, incX int) {
	if !tryTrsv(ul, tA, d, n, a, lda, x, incX) {
		impl.Implementation.Dtrsv(ul, tA, d, n, a, lda, x, incX)
	}
}

// Strsv is [Implementation.Dtrsv] for float32.
func (impl Implementation) Strsv(ul blas.Uplo, tA blas.Transpose, d blas.Diag, n int, a []float32, lda int, x []float32, incX int) {
	if !tryTrsv(ul, tA, d, n, a, lda, x, incX) {
		impl.Implementation.Strsv(ul, tA, d, n, a, lda, x, incX)
	}
}

// Dger adds alpha·x·yᵀ to the m×n matrix A.
func (impl Implementation) Dger(m, n int, alpha float64, x []float64, incX int, y []float64, incY int, a []float64, lda int) {
	if !tryGer(m, n, alpha, x, incX, y, incY, a, lda) {
		impl.Implementation.Dger(m, n, alpha, x, incX, y, incY, a, lda)
	}
}

// Sger is [Implementation.Dger] for float32.
func (impl Implementation) Sger(m, n int, alpha float32, x []float32, incX int, y []float32, incY int, a []float32, lda int) {
	if !tryGer(m, n, alpha, x, incX, y, incY, a, lda) {
		impl.Implementation.Sger(m, n, alpha, x, incX, y, incY, a, lda)
	}
}

// Dnrm2 returns the Euclidean norm of x.
func (impl Implementation) Dnrm2(n int, x []float64, incX int) float64 {
	if norm, ok := tryNrm2(n, x, incX); ok {
		return norm
	}
	return impl.Implementation.Dnrm2(n, x, incX)
}

// Snrm2 is [Implementation.Dnrm2] for float32.
func (impl Implementation) Snrm2(n int, x []float32, incX int) float32 {
	if norm, ok := tryNrm2(n, x, incX); ok {
		return norm
	}
	return impl.Implementation.Snrm2(n, x, incX)
}
