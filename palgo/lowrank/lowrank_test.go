package lowrank_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/attune/attune/palgo"
	"github.com/attune/attune/palgo/lowrank"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

type matrix = palgo.Matrix[float64]

var spectra = map[string]func(i float64) float64{
	"geometric": func(i float64) float64 { return math.Pow(0.8, i) },
	"steep":     func(i float64) float64 { return math.Pow(0.1, i) },
	"harmonic":  func(i float64) float64 { return 1 / (1 + i) },
	"slow":      func(i float64) float64 { return 1 / math.Sqrt(1+i) },
	"flat":      func(float64) float64 { return 1 },
	"spiked":    func(i float64) float64 { return max(1, min(4, 4*(20-i))) },
	"deficient": func(i float64) float64 { return max(0, 5-i) },
}

// withSpectrum returns a dense matrix with the given singular values: the
// orthonormal cosine transform on each side, with rows and columns shuffled.
func withSpectrum(rows, cols int, value func(i float64) float64) (matrix, []float64) {
	r, values := rand.New(rand.NewPCG(1, 2)), make([]float64, min(rows, cols))
	for i := range values {
		values[i] = value(float64(i))
	}
	factor := func(n int, weight func(k int) float64) matrix {
		m, order := matrix{Rows: len(values), Cols: n, Stride: n, Data: make([]float64, len(values)*n)}, r.Perm(n)
		for k, mode := range r.Perm(n)[:len(values)] {
			for i, at := range order {
				m.Data[k*n+at] = weight(k) * math.Sqrt(2/float64(n)) * math.Cos(math.Pi*float64((2*i+1)*(2*mode+1)%(8*n))/float64(4*n))
			}
		}
		return m
	}
	a := matrix{Rows: rows, Cols: cols, Stride: cols, Data: make([]float64, rows*cols)}
	palgo.Gemm(palgo.Trans, palgo.NoTrans, 1, factor(rows, func(k int) float64 { return values[k] }), factor(cols, func(int) float64 { return 1 }), 0, a)
	return a, values
}

func dense(a matrix) *mat.Dense {
	var d mat.Dense
	d.SetRawMatrix(blas64.General(a))
	return &d
}

// tail returns the least error at a rank, as a Frobenius norm.
func tail(values []float64, rank int) float64 { return floats.Norm(values[rank:], 2) }

func distance(a matrix, r lowrank.Result) float64 {
	var d mat.Dense
	d.Sub(dense(a), dense(r.Matrix()))
	return mat.Norm(&d, 2)
}

// verify holds a result to all that its type promises, and returns its true error.
func verify(t *testing.T, name string, a matrix, values []float64, r lowrank.Result) float64 {
	t.Helper()
	for _, factor := range []matrix{r.U, r.V}[:2*min(1, len(r.S))] {
		var gram mat.Dense
		gram.Mul(dense(factor).T(), dense(factor))
		if !mat.EqualApprox(&gram, mat.NewDiagDense(len(r.S), slices.Repeat([]float64{1}, len(r.S))), 1e-12) {
			t.Errorf("%s: a factor is not orthonormal", name)
		}
	}
	norm := tail(values, 0)
	for i, s := range r.S {
		if !(s >= 0 && s <= values[i]+1e-13*norm) || i > 0 && s > r.S[i-1] {
			t.Errorf("%s: singular value %d is %g, and the matrix's %g", name, i, s, values[i])
		}
	}
	truth, reported := distance(a, r), r.RMSError*math.Sqrt(float64(a.Rows*a.Cols))
	if slack := 1e-5*truth + 1e-15*norm; !(math.Abs(truth-reported) <= slack && math.Abs(truth-norm*math.Pow(10, -r.Accuracy)) <= slack) {
		t.Errorf("%s: the error is %g, but it reported %g and accuracy %g", name, truth, reported, r.Accuracy)
	}
	return truth
}

// each visits matrices of many shapes and spectra, with gonum's singular values.
func each(t *testing.T, visit func(name string, a matrix, values []float64, algorithm palgo.Option)) {
	for _, shape := range [][2]int{{1, 1}, {1, 9}, {9, 1}, {7, 5}, {130, 33}, {34, 120}, {80, 80}} {
		for spectrum, value := range spectra {
			a, _ := withSpectrum(shape[0], shape[1], value)
			var svd mat.SVD
			if !svd.Factorize(dense(a), mat.SVDNone) {
				t.Fatal("gonum did not converge")
			}
			for _, algorithm := range palgo.Algorithms("lowrank") {
				if algorithm != "svd" || shape[0] != 80 {
					visit(fmt.Sprint(shape, " ", spectrum, " by ", algorithm), a, svd.Values(nil), palgo.Algorithm(algorithm))
				}
			}
		}
	}
}

func TestTruncateIsNearTheBest(t *testing.T) {
	each(t, func(name string, a matrix, values []float64, algorithm palgo.Option) {
		for _, rank := range []int{0, 1, 8, 20, len(values)} {
			rank = min(rank, len(values))
			r, err := lowrank.Truncate(context.Background(), a, rank, algorithm)
			if err != nil || len(r.S) != rank || !r.Met {
				t.Fatalf("%s, rank %d: rank %d, %v", name, rank, len(r.S), err)
			}
			if got, best := verify(t, name, a, values, r), tail(values, rank); got > 1.05*best+1e-13*tail(values, 0) {
				t.Errorf("%s, rank %d: the error is %g, and the least %g", name, rank, got, best)
			}
		}
	})
}

func TestApproximateMeetsItsTargetAtALowRank(t *testing.T) {
	each(t, func(name string, a matrix, values []float64, algorithm palgo.Option) {
		for _, target := range []float64{0.1, 0.7, 5.5, 13} {
			r, err := lowrank.Approximate(context.Background(), a, algorithm, palgo.Accuracy(target))
			if err != nil {
				t.Fatal(err)
			}
			allowed, least := tail(values, 0)*math.Pow(10, -target), 0
			for tail(values, least) > allowed {
				least++
			}
			if got := verify(t, name, a, values, r); !r.Met || got > allowed || len(r.S) > least+least/8+1 {
				t.Errorf("%s, target %g: rank %d gives %.2f; the least rank is %d", name, target, len(r.S), r.Accuracy, least)
			}
		}
	})
}

func TestRankAndTargetTogether(t *testing.T) {
	a, values := withSpectrum(90, 70, spectra["geometric"])
	for _, algorithm := range palgo.Algorithms("lowrank") {
		for _, c := range []struct {
			most, rank int
			target     float64
			met        bool
		}{{30, 11, 1, true}, {11, 11, 1, true}, {5, 5, 1, false}, {70, 70, 20, false}, {9, 0, 0, true}} {
			var d palgo.Decision
			r, err := lowrank.Truncate(context.Background(), a, c.most, palgo.Accuracy(c.target), palgo.Algorithm(algorithm), palgo.Explain(&d))
			if err != nil || len(r.S) != c.rank || r.Met != c.met || d.Algorithm != algorithm {
				t.Errorf("%+v by %s: rank %d, met %v, %v", c, algorithm, len(r.S), r.Met, err)
			}
			verify(t, algorithm, a, values, r)
		}
	}
}

func TestViewsAndExtremeValues(t *testing.T) {
	a, values := withSpectrum(40, 30, spectra["harmonic"])
	for _, scale := range []float64{1, 1e-300, 1e-49, 1e49, 1e300, 0} {
		view := matrix{Rows: 40, Cols: 30, Stride: 33, Data: slices.Repeat([]float64{math.NaN()}, 39*33+30)}
		dense(view).Scale(scale, dense(a))
		before := slices.Clone(view.Data)
		for _, algorithm := range palgo.Algorithms("lowrank") {
			r, err := lowrank.Truncate(context.Background(), view, 3, palgo.Algorithm(algorithm))
			if err != nil || len(r.S) != 3 || !floats.Same(view.Data, before) || math.Abs(r.S[0]-scale) > 1e-3*scale {
				t.Fatalf("scale %g by %s: %v, %v", scale, algorithm, r.S, err)
			}
			scaled := slices.Clone(values)
			floats.Scale(scale, scaled)
			verify(t, algorithm, view, scaled, r)
		}
	}
	for _, empty := range []matrix{{}, {Rows: 3}, {Rows: 2, Cols: 2, Stride: 2, Data: make([]float64, 4)}} {
		r, err := lowrank.Approximate(context.Background(), empty)
		if m := r.Matrix(); err != nil || !r.Met || len(r.S) != 0 || m.Rows != empty.Rows || m.Cols != empty.Cols {
			t.Errorf("%v: %+v, %v", empty, r, err)
		}
	}
}

func TestErrors(t *testing.T) {
	square := func(data ...float64) matrix { return matrix{Rows: 2, Cols: 2, Stride: 2, Data: data} }
	for _, c := range []struct {
		a      matrix
		rank   int
		target float64
		is     error
		says   string
	}{
		{square(1, 2, math.NaN(), 4), 1, 1, lowrank.ErrNotFinite, "row 1, column 0 is NaN"},
		{square(1, math.Inf(-1), 3, 4), 0, 1, lowrank.ErrNotFinite, "row 0, column 1 is -Inf"},
		{square(1e308, 1e308, 1e308, 1e308), 1, 1, lowrank.ErrNotFinite, "too large"},
		{square(1, 2, 3), 1, 1, lowrank.ErrShape, "3 values"},
		{matrix{Rows: 2, Cols: 2, Data: make([]float64, 4)}, 1, 1, lowrank.ErrShape, "stride 0"},
		{matrix{Rows: -1}, 0, 1, lowrank.ErrShape, "-1×0"},
		{square(1, 2, 3, 4), 3, 1, lowrank.ErrRank, "3 is not between 0 and 2"},
		{square(1, 2, 3, 4), -1, 1, lowrank.ErrRank, "-1"},
		{square(1, 2, 3, 4), 1, -1, lowrank.ErrAccuracy, "negative"},
	} {
		if _, err := lowrank.Truncate(context.Background(), c.a, c.rank, palgo.Accuracy(c.target)); !errors.Is(err, c.is) || !strings.Contains(err.Error(), c.says) {
			t.Errorf("want %q, got %v", c.says, err)
		}
	}
}

// A countdown is a context that ends once it has been asked so many times.
type countdown struct {
	context.Context
	left atomic.Int32
}

func (c *countdown) Err() error {
	if c.left.Add(-1) >= 0 {
		return nil
	}
	return context.Canceled
}

func TestCancelAtAnyPoint(t *testing.T) {
	a, values := withSpectrum(60, 50, spectra["harmonic"])
	for _, algorithm := range palgo.Algorithms("lowrank") {
		for asks := int32(0); ; asks++ {
			ctx := &countdown{Context: context.Background()}
			ctx.left.Store(asks)
			r, err := lowrank.Approximate(ctx, a, palgo.Algorithm(algorithm))
			if err == nil && asks > 0 {
				verify(t, algorithm, a, values, r)
				break
			}
			if !errors.Is(err, context.Canceled) || r.S != nil {
				t.Fatalf("%s after %d asks: %v", algorithm, asks, err)
			}
		}
	}
}

// TestCancelStartsNoMoreWork tells by the memory that a decomposition of the whole
// matrix would take.
func TestCancelStartsNoMoreWork(t *testing.T) {
	a, _ := withSpectrum(4000, 200, spectra["harmonic"])
	for asks := range int32(8) {
		ctx := &countdown{Context: context.Background()}
		ctx.left.Store(asks)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := lowrank.Truncate(ctx, a, 2, palgo.Algorithm("subspace"), palgo.Workers(1))
		runtime.ReadMemStats(&after)
		if took := after.TotalAlloc - before.TotalAlloc; !errors.Is(err, context.Canceled) || took >= uint64(8*len(a.Data)) {
			t.Errorf("after %d asks: %d bytes, %v", asks, took, err)
		}
	}
}

// TestResultsFarBeyondTheTarget takes matrices whose rank is exactly the least that
// meets the target, so that only rounding is left.
func TestResultsFarBeyondTheTarget(t *testing.T) {
	for _, shape := range [][2]int{{6, 6}, {40, 9}, {90, 120}} {
		a, values := withSpectrum(shape[0], shape[1], spectra["deficient"])
		r, err := lowrank.Approximate(context.Background(), a, palgo.Accuracy(2))
		if err != nil || len(r.S) != 5 || r.Accuracy < 12 {
			t.Fatalf("%v: rank %d, accuracy %.1f, %v", shape, len(r.S), r.Accuracy, err)
		}
		verify(t, fmt.Sprint(shape), a, values, r)
	}
}
