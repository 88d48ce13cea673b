package palgo_test

import (
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/attune/attune/internal/algo/chance"
	"github.com/attune/attune/internal/algo/gemm"
	"github.com/attune/attune/internal/algo/gemm/gemmtest"
	"github.com/attune/attune/internal/algo/gemm/training"
	"github.com/attune/attune/internal/run/scratch"
	"github.com/attune/attune/internal/testing/fuzzing"
	"github.com/attune/attune/palgo"
)

// checkGemm runs a case through Gemm, and returns what Explain said.
func checkGemm[T palgo.Scalar](t testing.TB, c gemmtest.Case, opts ...palgo.Option) (d palgo.Decision) {
	t.Helper()
	err := gemmtest.Check(c, func(x *gemmtest.Operands[T]) {
		palgo.Gemm(palgo.Transpose(x.TA), palgo.Transpose(x.TB), x.Alpha, palgo.Matrix[T](x.A), palgo.Matrix[T](x.B),
			x.Beta, palgo.Matrix[T](x.C), append(opts, palgo.Explain(&d))...)
	})
	if err != nil {
		t.Errorf("%s on %d workers: %v", d.Algorithm, d.Workers, err)
	}
	return d
}

var checkGemmOf = []func(testing.TB, gemmtest.Case, ...palgo.Option) palgo.Decision{
	checkGemm[float32], checkGemm[float64], checkGemm[complex64], checkGemm[complex128],
}

func eachMatMulAlgorithm(t *testing.T, test func(t *testing.T, name string)) {
	for _, name := range palgo.Algorithms("matmul") {
		t.Run(name, func(t *testing.T) { test(t, name) })
	}
}

func matrixOf[T palgo.Scalar](rows, cols int, element func(i, j int) T) palgo.Matrix[T] {
	m := palgo.Matrix[T]{Rows: rows, Cols: cols, Stride: cols, Data: make([]T, rows*cols)}
	for i := range m.Data {
		m.Data[i] = element(i/cols, i%cols)
	}
	return m
}

func matrixFull[T palgo.Scalar](rows, cols int, x T) palgo.Matrix[T] {
	return matrixOf(rows, cols, func(_, _ int) T { return x })
}

// Every case has guard pages, NaNs between its rows, and NaNs in C if beta is 0.
func TestGemmForced(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	shapes := [][3]int{{1, 1, 1}, {7, 5, 3}, {13, 35, 50}, {1, 301, 70}, {299, 2, 65}, {97, 90, 1}, {5, 6, 1100}, {101, 94, 105}}
	eachMatMulAlgorithm(t, func(t *testing.T, name string) {
		rng := rand.New(rand.NewPCG(1, 1))
		for p, procs := range []int{1, 2, 3, 64} {
			runtime.GOMAXPROCS(procs)
			for s, shape := range shapes {
				c := gemmtest.Random(rng, shape[0], shape[1], shape[2])
				d := checkGemmOf[(p+s)%4](t, c, palgo.Algorithm(name))
				if d.Algorithm != name || d.Workers > procs {
					t.Errorf("%+v at GOMAXPROCS %d ran as %s on %d workers", c, procs, d.Algorithm, d.Workers)
				}
			}
		}
	})
}

func TestTinyGemmWithoutOptions(t *testing.T) {
	testTinyGemm[float32](t)
	testTinyGemm[float64](t)
	testTinyGemm[complex64](t)
	testTinyGemm[complex128](t)
}

func testTinyGemm[T palgo.Scalar](t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 5))
	for range 300 {
		c := gemmtest.Random(rng, 1+rng.IntN(34), 1+rng.IntN(34), 1+rng.IntN(34))
		err := gemmtest.Check(c, func(x *gemmtest.Operands[T]) {
			palgo.Gemm(palgo.Transpose(x.TA), palgo.Transpose(x.TB), x.Alpha, palgo.Matrix[T](x.A), palgo.Matrix[T](x.B), x.Beta, palgo.Matrix[T](x.C))
		})
		if err != nil {
			t.Fatal(err)
		}
	}
}

func TestGemmLargeOnManyWorkers(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(64))
	// Element (i, j) of the product is (i-j) times the sum of p%3 over all p.
	const m, n, k = 310, 290, 300
	a := matrixOf(m, 2*k, func(i, p int) float64 { return []float64{float64(i), 1}[p%2] * float64(p/2%3) })
	b := matrixOf(2*k, n, func(p, j int) float64 { return []float64{1, float64(-j)}[p%2] })
	want := matrixOf(m, n, func(i, j int) float64 { return float64((i - j) * k) })
	eachMatMulAlgorithm(t, func(t *testing.T, name string) {
		var d palgo.Decision
		c := matrixFull(m, n, math.NaN())
		palgo.MatMul(c, a, b, palgo.Algorithm(name), palgo.Explain(&d))
		if !slices.Equal(c.Data, want.Data) {
			t.Errorf("the product on %d workers is wrong", d.Workers)
		}
		palgo.MatMul(c, a, b, palgo.Algorithm(name), palgo.Workers(5), palgo.Explain(&d))
		if d.Workers > 5 {
			t.Errorf("Workers(5) gave %d", d.Workers)
		}
	})
}

func TestGemmSpecialValues(t *testing.T) {
	eachMatMulAlgorithm(t, func(t *testing.T, name string) {
		testGemmSpecialValues[float32](t, palgo.Algorithm(name))
		testGemmSpecialValues[float64](t, palgo.Algorithm(name))
		testGemmSpecialValues[complex64](t, palgo.Algorithm(name))
		testGemmSpecialValues[complex128](t, palgo.Algorithm(name))
	})
}

func testGemmSpecialValues[T palgo.Scalar](t *testing.T, algorithm palgo.Option) {
	const m, n, k = 9, 19, 11
	nan, inf := gemmtest.NaN[T](), gemmtest.Narrow[T](complex(math.Inf(1), 0))
	for _, test := range []struct {
		name                    string
		k                       int
		alpha, beta, c, product T
	}{
		{"alpha 0", k, 0, 2, 3, 6},
		{"alpha 0 and beta 0", k, 0, 0, nan, 0},
		{"k 0", 0, nan, 2, 3, 6},
		{"k 0 and beta 0", 0, 1, 0, nan, 0},
	} {
		c := matrixFull(m, n, test.c)
		palgo.Gemm(palgo.NoTrans, palgo.NoTrans, test.alpha, matrixFull(m, test.k, nan), matrixFull(test.k, n, nan), test.beta, c, algorithm)
		if !slices.Equal(c.Data, matrixFull(m, n, test.product).Data) {
			t.Errorf("%T, %s: C = %v, want all %v", nan, test.name, c.Data, test.product)
		}
	}

	// 0·Inf spoils the last row and the last column, and nothing else.
	a, b, c := matrixFull[T](m, k, 0), matrixFull[T](k, n, 0), matrixFull[T](m, n, 1)
	a.Data[m*k-1], b.Data[n-1] = inf, inf
	palgo.MatMul(c, a, b, algorithm)
	for i, x := range c.Data {
		if want := i/n == m-1 || i%n == n-1; cmplx.IsNaN(gemmtest.Widen(x)) != want {
			t.Fatalf("%T: 0·Inf left %v at (%d, %d)", x, x, i/n, i%n)
		}
	}

	small := palgo.Matrix[T]{Rows: 2, Cols: 2, Stride: 2, Data: []T{1, 1e-10, 1e-10, 1e-20}}
	c = matrixFull(2, 2, nan)
	palgo.MatMul(c, palgo.Matrix[T]{Rows: 2, Cols: 2, Stride: 2, Data: []T{1, 0, 0, 1}}, small, algorithm)
	if !slices.Equal(c.Data, small.Data) {
		t.Errorf("I·%v = %v", small.Data, c.Data)
	}
}

func TestGemmEmpty(t *testing.T) {
	for _, shape := range [][3]int{{0, 0, 0}, {0, 3, 4}, {3, 0, 4}, {3, 4, 0}} {
		checkGemm[float64](t, gemmtest.Case{M: shape[0], N: shape[1], K: shape[2], TB: gemm.Trans, Alpha: 1, Beta: 2, Gap: 1})
	}
}

// matrixPanic returns the text that f panics with, or "".
func matrixPanic(f func()) (text string) {
	defer func() {
		if r := recover(); r != nil {
			text = fmt.Sprint(r)
		}
	}()
	f()
	return ""
}

func TestGemmRefusesBadMatrices(t *testing.T) {
	type matrix = palgo.Matrix[float64]
	for want, spoil := range map[string]func(a, b, c *matrix, op *palgo.Transpose){
		"do not match (A is 2×3 transposed, B is 3×4, C is 2×4)": func(_, _, _ *matrix, op *palgo.Transpose) { *op = palgo.Trans },
		"do not match (A is 2×3, B is 3×4, C is 1×4)":            func(_, _, c *matrix, _ *palgo.Transpose) { c.Rows = 1 },
		"do not match (A is 2×3, B is 3×3, C is 2×4)":            func(_, b, _ *matrix, _ *palgo.Transpose) { b.Cols = 3 },
		"none of NoTrans":            func(_, _, _ *matrix, op *palgo.Transpose) { *op = 3 },
		"A has a negative dimension": func(a, _, _ *matrix, _ *palgo.Transpose) { a.Rows = -2 },
		"B has a stride of 3":        func(_, b, _ *matrix, _ *palgo.Transpose) { b.Stride = 3 },
		"B has a stride of -4":       func(_, b, _ *matrix, _ *palgo.Transpose) { b.Stride = -4 },
		"C has too little data: 7":   func(_, _, c *matrix, _ *palgo.Transpose) { c.Data = c.Data[:7] },
		"A has too little data: 0":   func(a, _, _ *matrix, _ *palgo.Transpose) { a.Data = nil },
		"B has too little data: 12":  func(_, b, _ *matrix, _ *palgo.Transpose) { b.Stride = math.MaxInt },
		"C overlaps A":               func(a, _, c *matrix, _ *palgo.Transpose) { a.Data = c.Data[2:] },
	} {
		a, b, c, op := matrixFull(2, 3, 1.0), matrixFull(3, 4, 1.0), matrixFull(2, 4, 7.0), palgo.NoTrans
		data := c.Data
		spoil(&a, &b, &c, &op)
		got := matrixPanic(func() { palgo.Gemm(op, palgo.NoTrans, 1, a, b, 0, c) })
		if !strings.HasPrefix(got, "palgo: ") || !strings.Contains(got, want) {
			t.Errorf("the panic is %q, want %q in it", got, want)
		}
		if slices.Min(data) != 7 {
			t.Errorf("%s: C was written", want)
		}
	}
}

func TestGemmPanicsExactlyWhenViewsShareAnElement(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	array := make([]float32, 100)
	view := func(rows, cols int) (m palgo.Matrix[float32], cells []int) {
		start := rng.IntN(30)
		m = palgo.Matrix[float32]{Rows: rows, Cols: cols, Stride: cols + rng.IntN(9), Data: array[start:]}
		for i := range rows * cols {
			cells = append(cells, start+i/cols*m.Stride+i%cols)
		}
		return m, cells
	}
	for range 20000 {
		m, n, k := 1+rng.IntN(4), 1+rng.IntN(3), 1+rng.IntN(4)
		b, read := view(k, n)
		c, written := view(m, n)
		shared := slices.ContainsFunc(read, func(cell int) bool { return slices.Contains(written, cell) })
		got := matrixPanic(func() { palgo.MatMul(c, matrixFull[float32](m, k, 0), b) })
		if shared != (got != "") || shared && !strings.Contains(got, "C overlaps B") {
			t.Fatalf("B at %v, C at %v: the panic is %q", read, written, got)
		}
	}
}

func TestGemmManyCallersAndDirtyScratch(t *testing.T) {
	var callers sync.WaitGroup
	for i, name := range palgo.Algorithms("matmul") {
		callers.Go(func() {
			rng := rand.New(rand.NewPCG(3, uint64(i)))
			for round := range 4 {
				for n := 128; n < 1<<17; n += n / 8 {
					dirty := scratch.Get[float64](n)
					for j := range dirty.S {
						dirty.S[j] = math.Float64frombits(math.MaxUint64) // NaNs in both precisions
					}
					dirty.Release()
				}
				checkGemmOf[round](t, gemmtest.Random(rng, 60+rng.IntN(30), 60+rng.IntN(30), 110), palgo.Algorithm(name))
			}
		})
	}
	callers.Wait()
}

func TestGemmReproducible(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(7))
	rng := rand.New(rand.NewPCG(4, 4))
	noise := func(_, _ int) float64 { return rng.NormFloat64() }
	a, b, want := matrixOf(70, 700, noise), matrixOf(700, 90, noise), matrixFull(70, 90, 0.0)
	palgo.MatMul(want, a, b, palgo.Reproducible(), palgo.Workers(1))
	eachMatMulAlgorithm(t, func(t *testing.T, name string) {
		for _, workers := range []int{1, 2, 7} {
			c := matrixFull(70, 90, 0.0)
			palgo.MatMul(c, a, b, palgo.Reproducible(), palgo.Workers(workers), palgo.Algorithm(name))
			if !slices.Equal(c.Data, want.Data) {
				t.Errorf("%d workers give other bits", workers)
			}
		}
	})
}

func TestGemmKeepsMaxScratch(t *testing.T) {
	const n, bookkeeping = 300, 24 << 10
	a, c := matrixFull[float64](n, n, 1), matrixFull[float64](n, n, 0)
	palgo.MatMul(matrixFull[float64](n, n, 0), a, a) // reads the predictor, which is no scratch
	eachMatMulAlgorithm(t, func(t *testing.T, name string) {
		for _, limit := range []int{0, 150 << 10} {
			for range 3 {
				runtime.GC() // empties the pools
			}
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			palgo.Gemm(palgo.NoTrans, palgo.Trans, 1, a, a, 0, c, palgo.Algorithm(name), palgo.MaxScratch(limit), palgo.Workers(2))
			runtime.ReadMemStats(&after)
			if used := after.TotalAlloc - before.TotalAlloc; used > uint64(limit+bookkeeping) {
				t.Errorf("MaxScratch(%d) allocated %d bytes", limit, used)
			}
			if slices.Min(c.Data) != n || slices.Max(c.Data) != n {
				t.Errorf("the product under MaxScratch(%d) is wrong", limit)
			}
			clear(c.Data)
		}
	})
}

// The race detector makes sync.Pool drop things at random.
func skipUnlessPoolsKeep(t *testing.T) {
	var pool sync.Pool
	for range 100 {
		pool.Put(t)
		if pool.Get() == nil {
			t.Skip("pools do not keep what they are given")
		}
	}
}

func TestSmallGemmAllocatesNothing(t *testing.T) {
	skipUnlessPoolsKeep(t)
	for _, n := range []int{4, 33, 64} {
		a, c := matrixFull[complex128](n, n, 1), matrixFull[complex128](n, n, 0)
		for _, algorithm := range []palgo.Option{{}, palgo.Algorithm("direct"), palgo.Algorithm("packed")} {
			for _, op := range []palgo.Transpose{palgo.NoTrans, palgo.Trans} {
				if allocs := testing.AllocsPerRun(10, func() { palgo.Gemm(op, op, 1, a, a, 0, c, algorithm) }); allocs != 0 {
					t.Errorf("%d³, %+v, transposition %d: %v allocations", n, algorithm, op, allocs)
				}
			}
		}
	}
}

// FuzzGemm runs any configuration, forced and as the predictor's choice.
func FuzzGemm(f *testing.F) {
	fuzzing.Seeds(f, 8)
	matmul := training.Problem()
	f.Fuzz(func(t *testing.T, seed []byte) {
		r := fuzzing.Start(t, seed)
		fuzzing.Predict(t, matmul, r)
		var opts []palgo.Option
		if r.IntN(3) == 0 {
			opts = append(opts, palgo.MaxScratch(fuzzing.Length(r, 4<<20)))
		}
		if r.IntN(8) == 0 {
			opts = append(opts, palgo.Reproducible())
		}
		m, n, k := fuzzing.Sides(r, 5000, 2e7)
		c, check := gemmtest.Random(r, m, n, k), chance.Pick(r, checkGemmOf...)
		check(t, c, opts...)
		check(t, c, append(opts, palgo.Algorithm(chance.Pick(r, palgo.Algorithms("matmul")...)))...)
	})
}
