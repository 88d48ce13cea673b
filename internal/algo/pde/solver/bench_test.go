package solver_test

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/attune/attune/internal/algo/pde/solver"
	"github.com/attune/attune/palgo/pde"
)

// An equation has a known solution, of waves and a little noise, and a guess of 0.
type equation struct {
	solver.System
	exact, guess []float64
}

func newEquation(b *testing.B, n int, variable bool) *equation {
	h, r := 1/float64(n-1), rand.New(rand.NewPCG(1, 1))
	e := &equation{System: solver.System{N: [3]int{n, 1, n}, H: [3]float64{h, h, h}}}
	if variable {
		e.N[1] = n
	}
	sample := func(f func(x, y, z float64) float64) []float64 {
		g := pde.NewGrid3D(n, e.N[1], n)
		g.Fill(f)
		return g.Data
	}
	e.exact = sample(func(x, y, z float64) float64 {
		return math.Sin(5*x+y)*math.Cos(3*z) + x*z + 0.3*math.Sin(23*x*z+7*y) + 0.01*r.Float64()
	})
	if variable {
		e.A = sample(func(x, y, z float64) float64 { return 1 + x*y + z })
		e.B = sample(func(x, y, z float64) float64 { return math.Pow(10, math.Sin(4*x+1)*math.Cos(3*y)*math.Sin(5*z)/2) })
	}
	e.U, e.F, e.guess = e.exact, make([]float64, len(e.exact)), slices.Clone(e.exact)
	if err := e.Survey(); err != nil {
		b.Fatal(err)
	}
	m := e.Interior()
	for row := range m[1] * m[2] {
		for i := range m[0] {
			p := e.Row(1+row%m[1], 1+row/m[1]) + 1 + i
			_, e.F[p] = e.Terms(p)
			e.guess[p] = 0
		}
	}
	e.U = slices.Clone(e.guess)
	return e
}

// solve returns the median time of five calls of the public function.
func (e *equation) solve(b *testing.B) time.Duration {
	var times []time.Duration
	for range 5 {
		copy(e.U, e.guess)
		n, start := e.N[0], time.Now()
		var r pde.Result
		var err error
		if e.B == nil {
			grid := func(v []float64) pde.Grid2D { return pde.Grid2D{NX: n, NY: n, Data: v} }
			r, err = pde.Poisson(context.Background(), grid(e.U), grid(e.F))
		} else {
			grid := func(v []float64) pde.Grid3D { return pde.Grid3D{NX: n, NY: n, NZ: n, Data: v} }
			r, err = pde.Helmholtz(context.Background(), grid(e.U), grid(e.F), grid(e.A), grid(e.B))
		}
		times = append(times, time.Since(start))
		var before, after float64
		for p, v := range e.exact {
			before, after = before+(e.guess[p]-v)*(e.guess[p]-v), after+(e.U[p]-v)*(e.U[p]-v)
		}
		if err != nil || !r.Met || !(after <= 1e-14*before) {
			b.Fatalf("%+v, %v; the true accuracy is %.1f", r, err, math.Log10(before/after)/2)
		}
	}
	copy(e.U, e.guess)
	slices.Sort(times)
	return times[2]
}

// race reports the speed-up over plain conjugate gradients at accuracy 7, and the
// growth in time per unknown from grids with an eighth and a sixteenth as many.
func race(b *testing.B, n, eighth, sixteenth int, variable bool) {
	grids := []*equation{newEquation(b, n, variable), newEquation(b, eighth, variable), newEquation(b, sixteenth, variable)}
	var ours [3]time.Duration
	var theirs time.Duration
	for b.Loop() {
		for range turns {
			for i, e := range grids {
				ours[i] += e.solve(b) / turns
			}
		}
		took, steps, err := solver.PlainCG(grids[0].System, grids[0].exact, 7)
		if err != nil {
			b.Fatal(err)
		}
		theirs += took
		b.ReportMetric(float64(steps), "cg-steps")
	}
	perUnknown := func(i int) float64 { return float64(ours[i]) / float64(grids[i].Unknowns()) }
	b.ReportMetric(float64(ours[0])/float64(b.N), "ns/op")
	b.ReportMetric(float64(theirs)/float64(ours[0]), "x-cg")
	b.ReportMetric(perUnknown(0)/perUnknown(1), "x-eighth")
	b.ReportMetric(perUnknown(0)/perUnknown(2), "x-sixteenth")
}

const turns = 3

func BenchmarkPoisson1025(b *testing.B)  { race(b, 1025, 363, 257, false) }
func BenchmarkHelmholtz129(b *testing.B) { race(b, 129, 65, 52, true) }
