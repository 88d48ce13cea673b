package pde_test

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/attune/attune/palgo"
	"github.com/attune/attune/palgo/pde"
	"gonum.org/v1/gonum/floats"
)

func random() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

func zero(float64) float64 { return 0 }

func TestEveryAlgorithmMatchesGonum(t *testing.T) {
	r := random()
	shapes := [][3]int{{3, 3, 1}, {3, 60, 1}, {61, 3, 1}, {4, 4, 1}, {3, 3, 3}, {3, 3, 40}, {41, 3, 4}, {3, 12, 13}}
	for range 15 {
		shapes = append(shapes, [3]int{3 + r.IntN(16), 3 + r.IntN(16), 1}, [3]int{3 + r.IntN(7), 3 + r.IntN(7), 3 + r.IntN(7)})
	}
	for i, n := range shapes {
		e := newEquation(n, 20, r)
		if i%3 == 0 {
			e.space(0.02+r.Float64(), 0.02+r.Float64(), 0.02+r.Float64())
		}
		exact := e.dense()
		for _, algorithm := range palgo.Algorithms("poisson") {
			var d palgo.Decision
			u, got, err := e.solve(palgo.Algorithm(algorithm), palgo.Explain(&d))
			if err != nil || d.Algorithm != algorithm || !got.Met || got.Target != 7 || e.digits(u, exact) < min(got.Accuracy, 13) {
				t.Errorf("%v by %s (ran %s): %+v, %v; the true accuracy is %.2f", n, algorithm, d.Algorithm, got, err, e.digits(u, exact))
			}
			for _, p := range e.inner() {
				u[p] = e.u.Data[p]
			}
			if !slices.Equal(u, e.u.Data) {
				t.Errorf("%v by %s: the boundary changed", n, algorithm)
			}
		}
	}
}

func TestSecondOrder(t *testing.T) {
	for name, errorAt := range map[string]func(refine int) float64{
		"Poisson": func(refine int) float64 {
			u, f := pde.NewGrid2D(10*refine+1, 7*refine+1), pde.NewGrid2D(10*refine+1, 7*refine+1)
			u.Fill(func(x, y float64) float64 { return math.Sin(3*x) * math.Exp(y) })
			f.Fill(func(x, y float64) float64 { return 8 * math.Sin(3*x) * math.Exp(y) })
			exact := slices.Clone(u.Data)
			if _, err := pde.Poisson(context.Background(), u, f); err != nil {
				t.Fatal(err)
			}
			return floats.Distance(u.Data, exact, math.Inf(1))
		},
		"Helmholtz": func(refine int) float64 {
			grid := func(f func(x, y, z float64) float64) pde.Grid3D {
				g := pde.NewGrid3D(7*refine+1, 6*refine+1, 5*refine+1)
				g.Fill(f)
				return g
			}
			u := grid(func(x, y, z float64) float64 { return math.Sin(2*x + y + 3*z) })
			f := grid(func(x, y, z float64) float64 {
				sin, cos := math.Sincos(2*x + y + 3*z)
				return (x*y+14*(1+x+y*y+z))*sin - (5+2*y)*cos
			})
			a, b := grid(func(x, y, _ float64) float64 { return x * y }), grid(func(x, y, z float64) float64 { return 1 + x + y*y + z })
			exact := slices.Clone(u.Data)
			if _, err := pde.Helmholtz(context.Background(), u, f, a, b); err != nil {
				t.Fatal(err)
			}
			return floats.Distance(u.Data, exact, math.Inf(1))
		},
	} {
		for refine := 2; refine <= 4; refine *= 2 {
			if order := math.Log2(errorAt(refine) / errorAt(2*refine)); !(math.Abs(order-2) < 0.1) {
				t.Errorf("%s: the order is %.2f at refinement %d", name, order, refine)
			}
		}
	}
}

func TestAccuracyIsHonest(t *testing.T) {
	r := random()
	guesses := map[string]func(float64) float64{
		"zero": zero, "noise": func(float64) float64 { return r.NormFloat64() }, "near": func(u float64) float64 { return u * 1.001 },
	}
	for _, c := range []struct {
		n        [3]int
		contrast float64
	}{{[3]int{70, 45, 1}, 1}, {[3]int{14, 17, 12}, 1}, {[3]int{14, 17, 12}, 1e4}} {
		for name, guess := range guesses {
			e := newEquation(c.n, c.contrast, r)
			e.u.Fill(func(x, y, z float64) float64 { return math.Sin(x+2*y) + z })
			exact := e.pose(guess)
			for _, algorithm := range []string{"multigrid", "cg", "sor"} {
				for _, target := range []float64{0.2, 3, 8} {
					u, got, err := e.solve(palgo.Algorithm(algorithm), palgo.Accuracy(target))
					rms := floats.Distance(u, exact, 2) / math.Sqrt(float64(len(e.inner())))
					if err != nil || !got.Met || got.Accuracy < target || e.digits(u, exact) < got.Accuracy || rms > got.MaxRMSError {
						t.Errorf("%v from %s by %s: %+v, %v; truly %.2f and %g", c, name, algorithm, got, err, e.digits(u, exact), rms)
					}
				}
			}
		}
	}
}

func TestMultigridTakesFewCyclesOnAnyGrid(t *testing.T) {
	r := random()
	shapes := [][3]int{{257, 257, 1}, {258, 130, 1}, {259, 256, 1}, {3000, 5, 1}, {6, 2000, 1}, {34, 35, 33}, {200, 4, 30}}
	for n := 20; n < 36; n++ {
		shapes = append(shapes, [3]int{n, 97 - n, 1}, [3]int{n, 40 - n, 18})
	}
	for i, n := range shapes {
		e := newEquation(n, 1, r)
		e.space(1, []float64{1, 30, 0.6, 0.01}[i%4], 1)
		exact := e.pose(zero)
		u, got, err := e.solve(palgo.Algorithm("multigrid"))
		if err != nil || !got.Met || got.Iterations > 16 || e.digits(u, exact) < 7 {
			t.Errorf("%v: %+v, %v", n, got, err)
		}
	}
}

func TestJumpingCoefficients(t *testing.T) {
	rescued := false
	for _, inside := range []float64{1e-5, 1e5} {
		e := newEquation([3]int{24, 23, 26}, 1, random())
		e.b.Fill(func(x, y, z float64) float64 {
			if math.Sin(5*x)*math.Sin(4*y)*math.Sin(3*z) > 0.2 {
				return inside
			}
			return 1
		})
		exact := e.pose(zero)
		for _, algorithm := range []string{"multigrid", "sor"} {
			var d palgo.Decision
			u, got, err := e.solve(palgo.Algorithm(algorithm), palgo.Explain(&d))
			if err != nil || !got.Met || e.digits(u, exact) < got.Accuracy {
				t.Fatalf("b = %g by %s: %+v, %v; truly %.2f", inside, algorithm, got, err, e.digits(u, exact))
			}
			rescued = rescued || d.Parameters[len(d.Parameters)-1].Name == "rescue"
		}
	}
	if !rescued {
		t.Error("no algorithm stalled, so the rescue went untested")
	}
}

func TestTargetsOutOfReach(t *testing.T) {
	for _, n := range [][3]int{{20, 17, 1}, {8, 9, 7}} {
		e := newEquation(n, 5, random())
		exact := e.pose(zero)
		for _, algorithm := range palgo.Algorithms("helmholtz") {
			for _, target := range []float64{17, math.Inf(1)} {
				u, got, err := e.solve(palgo.Algorithm(algorithm), palgo.Accuracy(target))
				if err != nil || got.Met || got.Accuracy < 12 || e.digits(u, exact) < got.Accuracy {
					t.Errorf("%v by %s: %+v, %v; truly %.2f", n, algorithm, got, err, e.digits(u, exact))
				}
			}
		}
		e.u.Data = exact
		if u, got, err := e.solve(); err != nil || got.Met && !math.IsInf(got.Accuracy, 1) || got.MaxRMSError > 1e-12 || !floats.EqualApprox(u, exact, 1e-13) {
			t.Errorf("%v from the solution: %+v, %v", n, got, err)
		}
	}
}

func TestNothingToDo(t *testing.T) {
	e := newEquation([3]int{9, 9, 1}, 1, random())
	if u, got, err := e.solve(palgo.Accuracy(0)); err != nil || !got.Met || !slices.Equal(u, e.u.Data) {
		t.Errorf("accuracy 0: %+v, %v", got, err)
	}
	clear(e.u.Data)
	clear(e.f.Data)
	if _, got, err := e.solve(); err != nil || !got.Met || !math.IsInf(got.Accuracy, 1) {
		t.Errorf("all zeros: %+v, %v", got, err)
	}
}

func TestUnitsDoNotMatter(t *testing.T) {
	for _, n := range [][3]int{{20, 17, 1}, {8, 9, 7}} {
		for _, c := range []struct{ value, length float64 }{{1e-290, 1}, {1e290, 1}, {1, 1e-60}, {1e100, 1e60}} {
			e := newEquation(n, 5, random())
			floats.Scale(c.value, e.u.Data)
			floats.Scale(1/c.length/c.length, e.a.Data)
			e.a.Data[e.inner()[3]] = math.Copysign(0, -1)
			e.space(c.length, c.length, c.length)
			exact := e.pose(zero)
			if u, got, err := e.solve(); err != nil || !got.Met || !(e.digits(u, exact) >= 7) {
				t.Errorf("%v, %v: %+v, %v", n, c, got, err)
			}
		}
	}
}

func TestConcurrentCalls(t *testing.T) {
	var wg sync.WaitGroup
	for workers, n := range [][3]int{{200, 190, 1}, {30, 31, 50}, {200, 190, 1}, {30, 31, 50}} {
		wg.Go(func() {
			e := newEquation(n, 3, random())
			exact := e.pose(zero)
			var d palgo.Decision
			u, _, err := e.solve(palgo.Workers(workers), palgo.Explain(&d))
			if err != nil || !(e.digits(u, exact) >= 7) || workers > 0 && d.Workers > workers {
				t.Errorf("%v on %d workers: %v, %+v", n, workers, err, d)
			}
		})
	}
	wg.Wait()
}

func TestErrors(t *testing.T) {
	for _, c := range []struct {
		nz    int
		spoil func(e *equation)
		is    error
		says  string
	}{
		{1, func(e *equation) { e.f.NX++ }, pde.ErrGrid, "f.NX is 6, but u.NX is 5"},
		{4, func(e *equation) { e.b = pde.Grid3D{} }, pde.ErrGrid, "b.NX is 0"},
		{1, func(e *equation) { e.u.NY = 2 }, pde.ErrGrid, "u.NY is 2"},
		{4, func(e *equation) { e.a.Data = e.a.Data[1:] }, pde.ErrGrid, "a has 120 points, but its Data holds 119"},
		{1, func(e *equation) { e.u.DX = math.NaN() }, pde.ErrGrid, "u.DX is NaN"},
		{4, func(e *equation) { e.f.DZ = 3 }, pde.ErrGrid, "f.DZ is 3"},
		{1, func(e *equation) { e.f.Set(2, 3, 0, math.NaN()) }, pde.ErrNotFinite, "f(2, 3) is NaN"},
		{1, func(e *equation) { e.u.Set(0, 3, 0, math.Inf(1)) }, pde.ErrNotFinite, "u(0, 3) is +Inf"},
		{4, func(e *equation) { e.u.Set(1, 3, 2, math.NaN()) }, pde.ErrNotFinite, "u(1, 3, 2) is NaN"},
		{4, func(e *equation) { e.b.Set(1, 3, 2, math.NaN()) }, pde.ErrNotFinite, "b(1, 3, 2) is NaN"},
		{4, func(e *equation) { e.a.Set(1, 3, 2, math.Inf(1)) }, pde.ErrNotFinite, "a(1, 3, 2) is +Inf"},
		{4, func(e *equation) { e.a.Set(1, 3, 2, -1) }, pde.ErrCoefficient, "a(1, 3, 2) is -1"},
		{4, func(e *equation) { e.b.Set(0, 3, 2, 0) }, pde.ErrCoefficient, "b(0, 3, 2) is 0"},
		{1, func(e *equation) { e.space(1e-200, 1, 1) }, pde.ErrCoefficient, "spacings"},
		{1, func(e *equation) { e.space(1e9, 1e9, 1); e.f.Set(2, 2, 0, 1e300) }, pde.ErrNotFinite, "too large"},
	} {
		e := newEquation([3]int{5, 6, c.nz}, 2, random())
		c.spoil(&e)
		u, _, err := e.solve()
		if !errors.Is(err, c.is) || !strings.Contains(err.Error(), c.says) || !floats.Same(u, e.u.Data) {
			t.Errorf("want %q and u unchanged, got %v", c.says, err)
		}
	}
	if _, _, err := newEquation([3]int{5, 6, 1}, 1, random()).solve(palgo.Accuracy(-1)); !errors.Is(err, pde.ErrAccuracy) {
		t.Errorf("a negative target: %v", err)
	}
}

// A fuse is a context that ends once it has been asked so many times.
type fuse struct {
	context.Context
	left atomic.Int32
}

func (f *fuse) Err() error {
	if f.left.Add(-1) < 0 {
		return context.Canceled
	}
	return nil
}

func TestCancelLeavesTheGuess(t *testing.T) {
	for _, n := range [][3]int{{30, 31, 1}, {9, 10, 11}} {
		e := newEquation(n, 2, random())
		guess := slices.Clone(e.u.Data)
		for _, algorithm := range palgo.Algorithms("poisson") {
			for asks := range int32(5) {
				ctx := &fuse{Context: context.Background()}
				ctx.left.Store(asks)
				_, err := e.solveInPlace(ctx, palgo.Algorithm(algorithm))
				// The predictor's parameters decide how often a call asks, beyond
				// before, during and after its work.
				if finished := ctx.left.Load() >= 0; finished && err == nil && asks >= 3 {
					copy(e.u.Data, guess)
					break
				}
				if !errors.Is(err, context.Canceled) || !slices.Equal(e.u.Data, guess) {
					t.Fatalf("%v by %s after %d asks: %v", n, algorithm, asks, err)
				}
			}
		}
	}
}
