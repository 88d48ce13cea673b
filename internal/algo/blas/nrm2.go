package blas

import "math"

// Nrm2 returns the Euclidean norm of n elements that lie inc > 0 apart. It does
// not scale them, and reports false if their squares left the range of F, in
// which case the caller must.
func Nrm2[F Float](x []F, n, inc int) (norm F, ok bool) {
	squares := make([]F, 1)
	if inc == 1 && n <= taskBytes {
		dots(squares, x, 0, x[:n])
	} else {
		sumRows(1, Matrix[F]{Rows: n, Cols: 1, Data: x, Stride: inc}, NewVector(x, n, inc), 0, vectorOf(squares))
	}

	// Each square that underflowed is off by less than the least subnormal
	// number, which is a rounding error of the least normal one.
	sum := float64(squares[0])
	return F(math.Sqrt(sum)), sum >= float64(n)*leastNormal[F]() && !math.IsInf(sum, 1)
}
