package pde_test

import (
	"context"
	"errors"
	"flag"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/attune/attune/palgo"
	"gonum.org/v1/gonum/floats"
)

var side = flag.Int("side", 21, "the side of the grid in TestHighContrastOnALargerGrid")

// eliminated returns the solution by Gaussian elimination in which each pivot is a
// sum of couplings (Grassmann, Taksar and Heyman). It is exact at any contrast.
func (e equation) eliminated() []float64 {
	points := e.inner()
	n, width := len(points), (e.u.NX-2)*(e.u.NY-2)
	later, ground, f := make([][]float64, n), make([]float64, n), make([]float64, n)
	for i, p := range points {
		later[i], f[i] = make([]float64, min(width, n-1-i)), e.f.Data[p]
		shift := e.couplings(p, func(q int, c float64) {
			if j, unknown := slices.BinarySearch(points, q); !unknown {
				ground[i] += c
				f[i] += c * e.u.Data[q]
			} else if j > i {
				later[i][j-i-1] = c
			}
		})
		ground[i] += shift
	}
	for i, row := range later {
		pivot := ground[i] + floats.Sum(row)
		for k, c := range row {
			j := i + 1 + k
			ground[j] += c / pivot * ground[i]
			f[j] += c / pivot * f[i]
			floats.AddScaled(later[j][:len(row)-k-1], c/pivot, row[k+1:])
		}
	}
	u := slices.Clone(e.u.Data)
	for i, row := range slices.Backward(later) {
		f[i] = (f[i] + floats.Dot(row, f[i+1:][:len(row)])) / (ground[i] + floats.Sum(row))
		u[points[i]] = f[i]
	}
	return u
}

// mixed has f = 1, a = 0, and b = high at a random share of the points, else 1.
func mixed(n int, high, share float64, r *rand.Rand) equation {
	e := newEquation([3]int{n, n, n}, 1, r)
	for p := range e.u.Data {
		e.u.Data[p], e.f.Data[p], e.a.Data[p] = 0, 1, 0
		if r.Float64() < share {
			e.b.Data[p] = high
		}
	}
	return e
}

func (e equation) holdTo(t *testing.T, name string, exact []float64, opts ...palgo.Option) {
	t.Helper()
	u, got, err := e.solve(opts...)
	if truly := e.digits(u, exact); err != nil || !got.Met || !(truly >= min(got.Accuracy, 13)) {
		t.Errorf("%s: %+v, %v; the true accuracy is %.2f", name, got, err, truly)
	}
}

func TestHighContrast(t *testing.T) {
	const n = 12
	r := random()
	rough := func(e equation) equation {
		e.u.Fill(func(_, _, _ float64) float64 { return r.NormFloat64() })
		return e
	}
	layers, held, pinned := mixed(n, 1, 0, r), mixed(n, 1, 0, r), mixed(n, 1, 0, r)
	for p := range layers.b.Data {
		layers.b.Data[p] = math.Pow(1e20, float64(p/(3*n*n)%2))
		if r.IntN(20) == 0 {
			held.a.Data[p], held.f.Data[p] = 1e30, 1e30*r.Float64()
			pinned.a.Data[p], pinned.f.Data[p], pinned.u.Data[p] = 1e200, 1e200, 1
		}
	}
	for name, e := range map[string]equation{
		"three in ten":        mixed(n, 1e9, 0.3, r),
		"islands":             mixed(n, 1e12, 0.15, r),
		"from a rough guess":  rough(mixed(n, 1e10, 0.25, r)),
		"pores":               rough(mixed(n, 1e-40, 0.05, r)),
		"every magnitude":     newEquation([3]int{n, n - 3, n + 2}, 1e12, r),
		"layers":              rough(layers),
		"points held by an a": held,
		"and guessed right":   pinned,
	} {
		exact := e.eliminated()
		e.holdTo(t, name, exact)
		for _, algorithm := range palgo.Algorithms("helmholtz") {
			e.holdTo(t, name+" by "+algorithm, exact, palgo.Algorithm(algorithm))
		}
	}
}

func TestHighContrastOnALargerGrid(t *testing.T) {
	e := mixed(*side, 1e9, 0.3, random())
	if *side <= 34 { // beyond which the reference takes too long
		e.holdTo(t, "three in ten", e.eliminated())
		return
	}
	if _, got, err := e.solve(); err != nil || !got.Met {
		t.Errorf("%+v, %v", got, err)
	}
}

func TestCancelAtHighContrast(t *testing.T) {
	e := mixed(10, 1e14, 0.2, random())
	guess := slices.Clone(e.u.Data)
	for asks := int32(0); ; asks += 7 {
		ctx := &fuse{Context: context.Background()}
		ctx.left.Store(asks)
		_, err := e.solveInPlace(ctx)
		if err == nil && ctx.left.Load() >= 0 {
			return
		}
		if !errors.Is(err, context.Canceled) || !slices.Equal(e.u.Data, guess) {
			t.Fatalf("after %d asks: %v", asks, err)
		}
	}
}

// Poisson's equation has its contrast in the spacings. With one row of unknowns and
// nothing across it, the solution is a parabola.
func TestPoissonWithFarApartSpacings(t *testing.T) {
	const n = 20_001
	for axis, shape := range [][3]int{{n, 3, 1}, {3, n, 1}} {
		e := newEquation(shape, 1, random())
		spacings := [2]float64{1e15, 1e15}
		spacings[axis] = 1
		e.space(spacings[0], spacings[1], 1)
		clear(e.u.Data)
		exact := slices.Clone(e.u.Data)
		for i, p := range e.inner() {
			e.f.Data[p], exact[p] = 2, float64((i+1)*(n-2-i))
		}
		e.holdTo(t, "by the predictor", exact)
		e.holdTo(t, "by multigrid", exact, palgo.Algorithm("multigrid"))
	}
}
