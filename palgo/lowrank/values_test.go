package lowrank_test

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/attune/attune/palgo"
	"github.com/attune/attune/palgo/lowrank"
	"gonum.org/v1/gonum/mat"
)

var sweep = flag.Bool("sweep", false, "try many more spectra, on larger matrices")

func filled(rows, cols int, element func(i, k int) float64) matrix {
	a := matrix{Rows: rows, Cols: cols, Stride: cols, Data: make([]float64, rows*cols)}
	for p := range a.Data {
		a.Data[p] = element(p/cols, p%cols)
	}
	return a
}

func diagonal(values []float64) matrix {
	n := len(values)
	a := matrix{Rows: n, Cols: n, Stride: n, Data: make([]float64, n*n)}
	for i, at := range rand.New(rand.NewPCG(1, 2)).Perm(n) {
		a.Data[at*n+at] = values[i]
	}
	return a
}

// shortfall returns the greatest share by which a value of Truncate is too low.
func shortfall(t *testing.T, a matrix, values []float64, rank int, opts ...palgo.Option) (worst float64) {
	t.Helper()
	r, err := lowrank.Truncate(t.Context(), a, rank, opts...)
	if err != nil {
		t.Fatal(err)
	}
	for i, s := range r.S {
		worst = max(worst, (values[i]-s-1e-13*values[0])/values[i])
	}
	return worst
}

func TestOneValueAboveAFlatSpectrum(t *testing.T) {
	for _, top := range []float64{1.02, 1.4, 1.8, 2} {
		values := make([]float64, 300)
		for i := range values {
			values[i] = 1
		}
		values[0] = top
		for _, opts := range [][]palgo.Option{nil, {palgo.Algorithm("subspace")}, {palgo.Algorithm("lanczos")}, {palgo.Accuracy(1e-4)}, {palgo.Accuracy(3)}} {
			if short := shortfall(t, diagonal(values), values, 1, opts...); !(short < 1e-9) {
				t.Errorf("%v comes out as %v", top, top*(1-short))
			}
		}
	}
}

// The spectra are a few leading values, a plateau that may slope, and a tail.
func TestValuesAreNearTheTrueOnes(t *testing.T) {
	inputs, side := 40, 300
	if *sweep {
		inputs, side = 1000, 400
	}
	r, worst := rand.New(rand.NewPCG(3, 4)), 0.0
	pick := func(x ...float64) float64 { return x[r.IntN(len(x))] }
	for range inputs {
		values := make([]float64, side/2+r.IntN(side/2))
		n, rank := float64(len(values)), int(pick(1, 1, 2, 3, 6, 10, 20))
		leading, height, giant := pick(0, 1, 1, 2, 5, 12), pick(0.02, 0.05, 0.1, 0.4, 1, 3), pick(1, 1, 1, 1e3, 1e7)
		plateau, slope, tail, power := pick(0, 8, 30, n/2, n), pick(0, 1e-3, 0.01, 0.1, 0.5), pick(0, 0.03, 0.5, 0.9), pick(0, 0, 0.2, 0.5, 1)
		for k := range values {
			switch i := float64(k); {
			case i < leading:
				values[k] = 1 + height*(1-i/leading/2)
			case i <= leading+plateau:
				values[k] = 1 - slope*(i-leading)/(plateau+1)
			default:
				values[k] = max(1e-5, tail) * (1 - slope) * math.Pow(i-leading-plateau, -power)
			}
		}
		values[0] *= giant
		for _, algorithm := range []string{"subspace", "lanczos"} {
			short := shortfall(t, diagonal(values), values, rank, palgo.Algorithm(algorithm))
			worst = max(worst, short)
			if !(short <= 0.015) {
				t.Errorf("rank %d of %v by %s: a value is %.1f%% too low; the spectrum is %v",
					rank, n, algorithm, 100*short, []float64{leading, height, giant, plateau, slope, tail, power})
			}
		}
	}
	t.Logf("the worst value is %.2f%% too low", 100*worst)
}

// Rounding errors in such matrices repeat their pattern, and so give no new direction.
func TestRankAboveTheMatrixsOwn(t *testing.T) {
	patterns := map[string]func(i, k int) float64{
		"ones":    func(_, _ int) float64 { return 1 },
		"tenths":  func(_, _ int) float64 { return 0.1 },
		"columns": func(_, k int) float64 { return float64(k) },
		"chequer": func(i, k int) float64 { return float64((i + k) % 2) },
		"corner":  func(i, k int) float64 { return float64(max(0, 1-i-k)) },
		"sums":    func(i, k int) float64 { return float64(i%3 + k%5) },
	}
	for name, element := range patterns {
		for _, shape := range [][2]int{{3000, 40}, {13, 1500}, {64, 64}} {
			a := filled(shape[0], shape[1], element)
			var svd mat.SVD
			if !svd.Factorize(dense(a), mat.SVDNone) {
				t.Fatal("gonum did not converge")
			}
			values := svd.Values(nil)
			for _, rank := range []int{3, 13} {
				for _, algorithm := range []string{"subspace", "lanczos"} {
					r, err := lowrank.Truncate(t.Context(), a, rank, palgo.Algorithm(algorithm))
					if err != nil || len(r.S) != rank || math.Abs(r.S[0]/values[0]-1) > 1e-12 || r.S[2] > 1e-12*values[0] {
						t.Fatalf("%s %v by %s: %v, %v", name, shape, algorithm, r.S, err)
					}
					verify(t, fmt.Sprint(name, shape, algorithm), a, values, r)
				}
			}
			if r, err := lowrank.Approximate(t.Context(), a, palgo.Accuracy(20)); err != nil || r.Accuracy < 13 {
				t.Errorf("%s %v: accuracy %v, %v", name, shape, r.Accuracy, err)
			}
		}
	}
}
