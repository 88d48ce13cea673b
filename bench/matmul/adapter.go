package main

import (
	"errors"
	"fmt"
	"math/rand/v2"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	plain "gonum.org/v1/gonum/blas/gonum"
	"gonum.org/v1/gonum/mat"

	"github.com/attune/attune/bench/internal/harness"
	"github.com/attune/attune/bench/internal/shapes"
	"github.com/attune/attune/palgo/gonumblas"
)

const adapted = "adapter"

// A task is one of gonum's calls, with the check of its result.
type task struct {
	reset, run func()
	check      func() error
}

// adapter times gonum's own calls with and without gonumblas, and
// palgo.MatMul against mat.Dense.Mul.
func (b *bench) adapter() {
	t := &harness.Table{
		Title:  "gonum with and without the adapter",
		Note:   "Times are ms.",
		Header: []string{"call", "gonum", "with the adapter", "speed-up"},
	}
	for _, c := range []struct {
		cell, work string
		floor      float64 // 0 sets no target
		task       func() task
	}{
		{"adapter/mul", "`Dense.Mul`, n = 2000", 7, func() task { return mulTask(newBatch[float64, float64](&b.pool, shapes.Cube(2000))) }},
		{"adapter/lu", "`LU.Factorize`, n = 2000", 3, func() task { return luTask(2000) }},
		{"adapter/cholesky", "`Cholesky.Factorize`, n = 2000", 3, func() task { return choleskyTask(2000) }},
		{"adapter/qr", "`QR.Factorize`, n = 1000", 0, func() task { return qrTask(1000) }},
		{"adapter/solve", "`Dense.Solve`, 10⁵ × 20", 1.5, func() task { return solveTask(100_000, 20) }},
	} {
		if !b.Wants(c.cell) {
			continue
		}
		work := c.task()
		r := b.Race(c.cell, headline, work.on(gonum, plain.Implementation{}), work.on(adapted, gonumblas.Implementation{}))
		t.Add(c.work, harness.Number(1e3*r[gonum].Median()), harness.Number(1e3*r[adapted].Median()),
			r.Speedup(adapted, gonum).String())
		if c.floor > 0 {
			b.AtLeast("With the adapter: "+c.work, c.floor, "gonum without", r.Speedup(adapted, gonum))
		}
	}
	b.Print(t)

	if cell := "dense-mul"; b.Wants(cell) {
		x := newBatch[float64, float64](&b.pool, shapes.Cube(1024))
		r := b.Race(cell, headline, mulTask(x).on(gonum, plain.Implementation{}), x.palgo(b.options(b.cores), new(outcome)))
		b.AtLeast("`palgo.MatMul`, 1024³ float64", 6, "`mat.Dense.Mul`", r.Speedup(ours, gonum))
	}
}

// on enters the task on one implementation. Checks run on plain gonum.
func (t task) on(name string, impl blas.Float64) harness.Contestant {
	return harness.Contestant{
		Name: name, Reset: t.reset, Check: t.check,
		Run: func() float64 {
			blas64.Use(impl)
			defer blas64.Use(plain.Implementation{})
			return harness.Seconds(t.run)
		},
	}
}

func mulTask(x *batch[float64, float64]) task {
	a, b, c := mat.NewDense(x.M, x.K, x.a), mat.NewDense(x.K, x.N, x.b), mat.NewDense(x.M, x.N, x.c)
	return task{x.spoil, func() { c.Mul(a, b) }, x.check}
}

func luTask(n int) task {
	a := normal(n, n)
	var lu mat.LU
	return task{lu.Reset, func() { lu.Factorize(a) }, solves(a, func(x *mat.VecDense, y mat.Vector) error {
		return lu.SolveVecTo(x, false, y)
	})}
}

func choleskyTask(n int) task {
	a := mat.NewSymDense(n, normal(n, n).RawMatrix().Data)
	for i := range n {
		a.SetSym(i, i, float64(n)) // far above the other entries' spectrum
	}
	var chol mat.Cholesky
	var ok bool
	return task{chol.Reset, func() { ok = chol.Factorize(a) }, solves(a, func(x *mat.VecDense, y mat.Vector) error {
		if !ok {
			return errors.New("a positive definite matrix was refused")
		}
		return chol.SolveVecTo(x, y)
	})}
}

func qrTask(n int) task {
	a := normal(n, n)
	var qr mat.QR
	return task{func() { qr = mat.QR{} }, func() { qr.Factorize(a) }, solves(a, func(x *mat.VecDense, y mat.Vector) error {
		return qr.SolveVecTo(x, false, y)
	})}
}

// solveTask checks that the residual is orthogonal to the columns, which is
// what makes a solution the least-squares one.
func solveTask(m, n int) task {
	a, y := normal(m, n), normal(m, 1)
	var x mat.Dense
	var err error
	return task{x.Reset, func() { err = x.Solve(a, y) }, func() error {
		if err != nil {
			return err
		}
		var residual, gradient mat.Dense
		residual.Mul(a, &x)
		residual.Sub(&residual, y)
		gradient.Mul(a.T(), &residual)
		return small("Aᵀ(Ax − y)", gradient.Norm(2), 1e-12*float64(m))
	}}
}

// solves returns a check that a factorisation of a recovers a known solution.
func solves(a mat.Matrix, solve func(x *mat.VecDense, y mat.Vector) error) func() error {
	_, n := a.Dims()
	want := normal(n, 1).ColView(0)
	var y mat.VecDense
	y.MulVec(a, want)
	return func() error {
		var x mat.VecDense
		if err := solve(&x, &y); err != nil {
			return err
		}
		x.SubVec(&x, want)
		return small("the solution's error", x.Norm(2), 1e-6)
	}
}

func small(what string, norm, limit float64) error {
	if norm <= limit {
		return nil
	}
	return fmt.Errorf("%s has norm %g, over %g", what, norm, limit)
}

func normal(rows, cols int) *mat.Dense {
	r := rand.New(rand.NewPCG(uint64(rows), uint64(cols)))
	data := make([]float64, rows*cols)
	for i := range data {
		data[i] = r.NormFloat64()
	}
	return mat.NewDense(rows, cols, data)
}
