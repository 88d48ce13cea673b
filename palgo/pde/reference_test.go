package pde_test

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/attune/attune/palgo"
	"github.com/attune/attune/palgo/pde"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// An equation is Helmholtz's or, if NZ is 1, Poisson's. The tests' own account of
// it shares nothing with the package.
type equation struct{ u, f, a, b pde.Grid3D }

// newEquation has random data, and b between 1 and the contrast.
func newEquation(n [3]int, contrast float64, r *rand.Rand) equation {
	grid := func(f func() float64) pde.Grid3D {
		g := pde.NewGrid3D(n[0], n[1], n[2])
		g.Fill(func(_, _, _ float64) float64 { return f() })
		g.DX, g.DY, g.DZ = 0.1, 0.1, 0.1
		return g
	}
	return equation{grid(r.NormFloat64), grid(r.NormFloat64), grid(r.Float64), grid(func() float64 { return math.Pow(contrast, r.Float64()) })}
}

func (e *equation) space(dx, dy, dz float64) {
	for _, g := range []*pde.Grid3D{&e.u, &e.f, &e.a, &e.b} {
		g.DX, g.DY, g.DZ = dx, dy, dz
	}
}

// solve returns the package's solution, and leaves the guess alone.
func (e equation) solve(opts ...palgo.Option) ([]float64, pde.Result, error) {
	e.u.Data = slices.Clone(e.u.Data)
	r, err := e.solveInPlace(context.Background(), opts...)
	return e.u.Data, r, err
}

func (e equation) solveInPlace(ctx context.Context, opts ...palgo.Option) (pde.Result, error) {
	if e.u.NZ > 1 {
		return pde.Helmholtz(ctx, e.u, e.f, e.a, e.b, opts...)
	}
	flat := func(g pde.Grid3D) pde.Grid2D { return pde.Grid2D{NX: g.NX, NY: g.NY, DX: g.DX, DY: g.DY, Data: g.Data} }
	return pde.Poisson(ctx, flat(e.u), flat(e.f), opts...)
}

// inner lists the unknowns.
func (e equation) inner() (points []int) {
	g := e.u
	for p := range g.Data {
		i, j, k := p%g.NX, p/g.NX%g.NY, p/g.NX/g.NY
		if i > 0 && i < g.NX-1 && j > 0 && j < g.NY-1 && (g.NZ == 1 || k > 0 && k < g.NZ-1) {
			points = append(points, p)
		}
	}
	return points
}

// couplings visits the neighbours of point p, and returns its a.
func (e equation) couplings(p int, visit func(q int, c float64)) float64 {
	g := e.u
	for d, h := range []float64{g.DX, g.DY, g.DZ}[:min(3, g.NZ+1)] {
		step := []int{1, g.NX, g.NX * g.NY}[d]
		for _, q := range []int{p - step, p + step} {
			b := 1.0
			if g.NZ > 1 {
				b = 2 / (1/e.b.Data[p] + 1/e.b.Data[q])
			}
			visit(q, b/(h*h))
		}
	}
	if g.NZ == 1 {
		return 0
	}
	return e.a.Data[p]
}

// dense returns the solution by gonum's LU factorisation.
func (e equation) dense() []float64 {
	points := e.inner()
	a, f := mat.NewDense(len(points), len(points), nil), mat.NewVecDense(len(points), nil)
	for i, p := range points {
		sum, diagonal := e.f.Data[p], 0.0
		shift := e.couplings(p, func(q int, c float64) {
			diagonal += c
			if j, unknown := slices.BinarySearch(points, q); unknown {
				a.Set(i, j, -c)
			} else {
				sum += c * e.u.Data[q]
			}
		})
		a.Set(i, i, diagonal+shift)
		f.SetVec(i, sum)
	}
	if err := f.SolveVec(a, f); err != nil {
		panic(err)
	}
	u := slices.Clone(e.u.Data)
	for i, p := range points {
		u[p] = f.AtVec(i)
	}
	return u
}

// pose makes the present u the solution, which it returns, and guesses anew.
func (e equation) pose(guess func(exact float64) float64) []float64 {
	exact := slices.Clone(e.u.Data)
	for _, p := range e.inner() {
		flow := 0.0
		shift := e.couplings(p, func(q int, c float64) { flow += c * (exact[p] - exact[q]) })
		e.f.Data[p], e.u.Data[p] = flow+shift*exact[p], guess(exact[p])
	}
	return exact
}

// digits returns the true accuracy of u.
func (e equation) digits(u, exact []float64) float64 {
	return math.Log10(floats.Distance(e.u.Data, exact, 2) / floats.Distance(u, exact, 2))
}
