package blas

import (
	"github.com/attune/attune/internal/algo/gemm"
	"github.com/attune/attune/internal/run/call"
)

// multiply sets c to alpha·a·b + beta·c.
func multiply[F Float](alpha F, a, b Matrix[F], beta F, c Matrix[F]) {
	if c.Transposed {
		a, b, c = b.T(), a.T(), c.T()
	}
	left, ta := a.stored()
	right, tb := b.stored()
	product, _ := c.stored()
	o := call.Defaults()
	gemm.Gemm(ta, tb, alpha, &left, &right, beta, &product, &o)
}

// stored returns the matrix as it lies in memory, and what makes m of that.
func (m Matrix[F]) stored() (gemm.Matrix[F], gemm.Transpose) {
	if m.Transposed {
		return gemm.Matrix[F]{Rows: m.Cols, Cols: m.Rows, Data: m.Data, Stride: m.Stride}, gemm.Trans
	}
	return gemm.Matrix[F]{Rows: m.Rows, Cols: m.Cols, Data: m.Data, Stride: m.Stride}, gemm.NoTrans
}
