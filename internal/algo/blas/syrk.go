package blas

import "github.com/attune/attune/internal/run/scratch"

// Syrk sets one triangle of c to that of alpha·a·aᵀ + beta·c, and touches
// nothing of the other. It does not read c, which is not Transposed, if beta is 0.
func Syrk[F Float](alpha F, a Matrix[F], beta F, c Matrix[F], lower bool) {
	if c.Rows <= leafOrder {
		syrkLeaf(alpha, a, beta, c, lower)
		return
	}
	rows, cols := halves(c.Rows, leafOrder)
	Syrk(alpha, a.rows(rows), beta, c.block(rows, rows), lower)
	Syrk(alpha, a.rows(cols), beta, c.block(cols, cols), lower)
	if lower {
		rows, cols = cols, rows
	}
	multiply(alpha, a.rows(rows), a.rows(cols).T(), beta, c.block(rows, cols))
}

// syrkLeaf computes the whole square aside: at this order, that is quicker than
// the half would be outside the GEMM kernels.
func syrkLeaf[F Float](alpha F, a Matrix[F], beta F, c Matrix[F], lower bool) {
	n := c.Rows
	buf := scratch.Get[F](n * n)
	defer buf.Release()
	multiply(1, a, a.T(), 0, Matrix[F]{Rows: n, Cols: n, Data: buf.S, Stride: n})
	for i := range n {
		s := span{i, n}
		if lower {
			s = span{0, i + 1}
		}
		merge(alpha, buf.S[i*n:][s.lo:s.hi], beta, vectorOf(c.Data[i*c.Stride+s.lo:]))
	}
}
