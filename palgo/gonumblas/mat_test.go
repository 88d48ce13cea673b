package gonumblas_test

import (
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/blas/gonum"
	"gonum.org/v1/gonum/mat"

	"github.com/attune/attune/palgo/gonumblas"
)

func normal(rows, cols int) *mat.Dense {
	r := rand.New(rand.NewPCG(uint64(rows), uint64(cols)))
	data := make([]float64, rows*cols)
	for i := range data {
		data[i] = r.NormFloat64()
	}
	return mat.NewDense(rows, cols, data)
}

func positiveDefinite(n int) *mat.SymDense {
	a := mat.NewSymDense(n, normal(n, n).RawMatrix().Data)
	for i := range n {
		a.SetSym(i, i, float64(n))
	}
	return a
}

// A use is a call of package mat. It returns what is to be compared.
type use func(t testing.TB) mat.Matrix

func mul(a, b mat.Matrix) use {
	return func(testing.TB) mat.Matrix {
		var c mat.Dense
		c.Mul(a, b)
		return &c
	}
}

func solve(a, b mat.Matrix) use {
	return func(t testing.TB) mat.Matrix {
		var x mat.Dense
		if err := x.Solve(a, b); err != nil {
			t.Fatal(err)
		}
		return &x
	}
}

func TestMat(t *testing.T) {
	const n = 330 // beyond the sizes up to which gonum's LAPACK is unblocked
	a, tall, symmetric := normal(n, n), normal(n+90, n), positiveDefinite(n)
	for name, run := range map[string]use{
		"Mul":               mul(tall, a),
		"Mul, transposed":   mul(a.T(), tall.T()),
		"Mul, views":        mul(a.Slice(3, 200, 5, 105), a.Slice(100, 200, 7, 300)),
		"Mul, triangular":   mul(mat.NewTriDense(n, mat.Lower, a.RawMatrix().Data), a),
		"Solve, square":     solve(a, normal(n, 70)),
		"Solve, one column": solve(a, normal(n, 1)),
		"Solve, tall":       solve(tall, normal(n+90, 40)),
		"Solve, narrow":     solve(normal(30000, 20), normal(30000, 1)),
		"Solve, wide":       solve(tall.T(), normal(n, 3)),
		"LU": func(testing.TB) mat.Matrix {
			var lu mat.LU
			var l, u mat.TriDense
			lu.Factorize(a)
			lu.LTo(&l)
			lu.UTo(&u)
			var both mat.Dense
			both.Add(&l, &u)
			return &both
		},
		"Cholesky": func(t testing.TB) mat.Matrix {
			var chol mat.Cholesky
			if !chol.Factorize(symmetric) {
				t.Fatal("not positive definite")
			}
			return chol.RawU()
		},
		"QR": func(testing.TB) mat.Matrix {
			var qr mat.QR
			var q, r, both mat.Dense
			qr.Factorize(tall)
			qr.QTo(&q)
			qr.RTo(&r)
			both.Augment(&q, &r)
			return &both
		},
		"condition numbers": func(testing.TB) mat.Matrix {
			var chol mat.Cholesky
			chol.Factorize(symmetric)
			return mat.NewVecDense(3, []float64{chol.Cond(), mat.Cond(a, 1), mat.Cond(tall, 1)})
		},
		"Inverse": func(t testing.TB) mat.Matrix {
			var inverse mat.Dense
			if err := inverse.Inverse(a); err != nil {
				t.Fatal(err)
			}
			return &inverse
		},
		"SVD": func(t testing.TB) mat.Matrix {
			var svd mat.SVD
			if !svd.Factorize(tall, mat.SVDNone) {
				t.Fatal("no convergence")
			}
			return mat.NewVecDense(n, svd.Values(nil))
		},
		"EigenSym": func(t testing.TB) mat.Matrix {
			var eigen mat.EigenSym
			if !eigen.Factorize(symmetric, false) {
				t.Fatal("no convergence")
			}
			return mat.NewVecDense(n, eigen.Values(nil))
		},
	} {
		t.Run(name, func(t *testing.T) {
			on := func(impl blas.Float64) mat.Matrix {
				defer blas64.Use(blas64.Implementation())
				blas64.Use(impl)
				return run(t)
			}
			if !mat.EqualApprox(on(gonumblas.Implementation{}), on(gonum.Implementation{}), 1e-9) {
				t.Error("the result differs from plain gonum's")
			}
		})
	}
}
