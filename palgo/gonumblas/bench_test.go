package gonumblas_test

import (
	"fmt"
	"slices"
	"testing"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/blas/gonum"
	"gonum.org/v1/gonum/mat"

	"github.com/attune/attune/palgo/gonumblas"
)

// onBoth benchmarks run with and without the adapter.
func onBoth(b *testing.B, name string, run func(impl blas.Float64)) {
	defer blas64.Use(blas64.Implementation())
	for i, impl := range []blas.Float64{gonum.Implementation{}, gonumblas.Implementation{}} {
		b.Run(name+"/impl="+[]string{"gonum", "adapter"}[i], func(b *testing.B) {
			blas64.Use(impl)
			for b.Loop() {
				run(impl)
			}
		})
	}
}

// BenchmarkMat is for profiles.
func BenchmarkMat(b *testing.B) {
	a, symmetric := normal(2000, 2000), positiveDefinite(2000)
	narrow := solve(normal(100_000, 20), normal(100_000, 1))
	var lu mat.LU
	var chol mat.Cholesky
	onBoth(b, "LU", func(blas.Float64) { lu.Factorize(a) })
	onBoth(b, "Cholesky", func(blas.Float64) { chol.Factorize(symmetric) })
	onBoth(b, "QR", func(blas.Float64) { new(mat.QR).Factorize(a.Slice(0, 1000, 0, 1000)) })
	onBoth(b, "Solve", func(blas.Float64) { narrow(b) })
}

// BenchmarkRoutines shows from which size each routine gains.
func BenchmarkRoutines(b *testing.B) {
	for _, n := range []int{4, 8, 12, 16, 24, 32, 48, 64, 128, 256, 1000} {
		// Triangles are near the identity, so that repeated calls stay in range.
		a, c := slices.Repeat([]float64{1e-12}, n*n), slices.Repeat([]float64{1}, n*n)
		run := func(name string, call func(impl blas.Float64)) { onBoth(b, fmt.Sprintf("%s/n=%d", name, n), call) }
		run("trsm", func(i blas.Float64) { i.Dtrsm(blas.Left, blas.Lower, blas.NoTrans, blas.Unit, n, n, 1, a, n, c, n) })
		run("trmm", func(i blas.Float64) { i.Dtrmm(blas.Right, blas.Upper, blas.Trans, blas.Unit, n, n, 1, a, n, c, n) })
		run("trsm, one column", func(i blas.Float64) { i.Dtrsm(blas.Left, blas.Lower, blas.NoTrans, blas.Unit, n, 1, 1, a, n, c, 1) })
		run("trsvN", func(i blas.Float64) { i.Dtrsv(blas.Upper, blas.NoTrans, blas.Unit, n, a, n, c, 1) })
		run("trsvT", func(i blas.Float64) { i.Dtrsv(blas.Upper, blas.Trans, blas.Unit, n, a, n, c, 1) })
		run("nrm2", func(i blas.Float64) { i.Dnrm2(n, a, n) })
		run("gemm", func(i blas.Float64) { i.Dgemm(blas.NoTrans, blas.NoTrans, n, n, n, 1, a, n, a, n, 1, c, n) })
		run("syrk", func(i blas.Float64) { i.Dsyrk(blas.Upper, blas.NoTrans, n, n, 1, a, n, 1, c, n) })
		run("gemvN", func(i blas.Float64) { i.Dgemv(blas.NoTrans, n, n, 1, a, n, a, 1, 1, c, 1) })
		run("gemvT", func(i blas.Float64) { i.Dgemv(blas.Trans, n, n, 1, a, n, a, 1, 1, c, 1) })
		run("ger", func(i blas.Float64) { i.Dger(n, n, 1, a, 1, a, 1, c, n) })
	}
}
