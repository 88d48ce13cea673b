package gemm_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/attune/attune/internal/algo/gemm"
	"github.com/attune/attune/internal/algo/gemm/gemmtest"
	"github.com/attune/attune/internal/run/call"
)

// randomPlan returns a configuration with small blocks more often than large
// ones, and the least grain, so that small products reach every loop.
func randomPlan(rng *rand.Rand, algorithm string) string {
	text := "algorithm=" + algorithm
	for _, p := range gemm.Parameters {
		switch {
		case p.Name == "workers":
		case p.Values != nil:
			text += fmt.Sprintf(" %s=%s", p.Name, p.Values[rng.IntN(len(p.Values))])
		case p.Name == "grain":
			text += fmt.Sprintf(" grain=%d", p.Min)
		default:
			text += fmt.Sprintf(" %s=%d", p.Name, p.Min+int(math.Pow(rng.Float64(), 4)*float64(p.Max-p.Min)))
		}
	}
	return text
}

// rounds cuts a number of rounds down for -short, which emulators need.
func rounds(n int) int {
	if testing.Short() {
		return n / 3
	}
	return n
}

func randomDims(rng *rand.Rand) (m, n, k int) {
	for {
		side := func() int { return int(math.Pow(3000, rng.Float64())) }
		if m, n, k = side(), side(), side(); float64(m)*float64(n)*float64(k) < 6e5 && m*n+(m+n)*k < 1e5 {
			return m, n, k
		}
	}
}

// checkPlan reports whether the plan applied. If it did, it must be right.
func checkPlan[T gemm.Scalar](t *testing.T, text string, c gemmtest.Case, o call.Options) (applied bool) {
	t.Helper()
	plan := gemm.ParsePlan(text)
	err := gemmtest.Check(c, func(x *gemmtest.Operands[T]) {
		_, applied = plan.Resolve(gemm.Describe(x.TA, x.TB, &x.A, &x.B, &x.C), &o)
		gemm.GemmWith(plan, x.TA, x.TB, x.Alpha, &x.A, &x.B, x.Beta, &x.C, &o)
	})
	if err != nil {
		t.Fatalf("%s, %+v: %v", text, o, err)
	}
	return applied
}

var checkPlanOf = []func(*testing.T, string, gemmtest.Case, call.Options) bool{
	checkPlan[float32], checkPlan[float64], checkPlan[complex64], checkPlan[complex128],
}

func TestEveryTile(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, check := range checkPlanOf {
		for _, kernel := range []string{"tall", "wide"} {
			for m := 1; m <= 7; m++ {
				for n := 1; n <= 33; n++ {
					for _, k := range []int{1 + rng.IntN(9), 48 + rng.IntN(4)} {
						check(t, "algorithm=direct kernel="+kernel, gemmtest.Random(rng, m, n, k), call.Options{})
					}
				}
			}
		}
	}
}

func TestRandomPlans(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(12))
	for i, algorithm := range gemm.Algorithms {
		t.Run(algorithm, func(t *testing.T) {
			rng := rand.New(rand.NewPCG(2, uint64(i)))
			for round := range rounds(120) {
				m, n, k := randomDims(rng)
				o := call.Options{Workers: 1 + rng.IntN(12), MaxScratch: call.Unlimited}
				if rng.IntN(4) == 0 {
					o.MaxScratch = rng.IntN(200 << 10)
				}
				text := randomPlan(rng, algorithm)
				if !checkPlanOf[round%4](t, text, gemmtest.Random(rng, m, n, k), o) && o.MaxScratch == call.Unlimited {
					t.Fatalf("%s does not apply to %d×%d×%d", text, m, n, k)
				}
			}
		})
	}
}

func TestEveryStencil(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(64))
	rng := rand.New(rand.NewPCG(3, 3))
	for _, algorithm := range []string{"cannon", "bmr", "summa"} {
		for _, ranks := range []int{6, 64, 2, 3, 4, 12}[:rounds(6)] {
			for stencil := 0; stencil <= 100; stencil += 20 {
				text := fmt.Sprintf("algorithm=%s grain=32768 block=%d stencil=%d", algorithm, 16+rng.IntN(6), stencil)
				c := gemmtest.Random(rng, 60+rng.IntN(20), 60+rng.IntN(20), 500+rng.IntN(100))
				checkPlan[float64](t, text, c, call.Options{Workers: ranks, MaxScratch: call.Unlimited})
			}
		}
	}
}

// Whatever the predictor may choose is some plan, so all plans must agree.
func TestReproducibleUnderEveryPlan(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(8))
	testReproducible[float32](t)
	testReproducible[float64](t)
	testReproducible[complex64](t)
	testReproducible[complex128](t)
}

func testReproducible[T gemm.Scalar](t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 4))
	noise := func() T { return gemmtest.Narrow[T](complex(rng.NormFloat64(), rng.NormFloat64())) }
	matrix := func(rows, cols int, op gemm.Transpose) *gemm.Matrix[T] {
		if op != gemm.NoTrans {
			rows, cols = cols, rows
		}
		m := &gemm.Matrix[T]{Rows: rows, Cols: cols, Stride: cols, Data: make([]T, rows*cols)}
		for i := range m.Data {
			m.Data[i] = noise()
		}
		return m
	}
	for round := range rounds(27) {
		m, n, k := randomDims(rng)
		ta, tb, alpha, beta := gemm.Transpose(round%3), gemm.Transpose(round/3%3), noise(), noise()
		a, b, c := matrix(m, k, ta), matrix(k, n, tb), matrix(m, n, gemm.NoTrans)
		before := slices.Clone(c.Data)
		gemm.Gemm(ta, tb, alpha, a, b, beta, c, &call.Options{Workers: 1, Reproducible: true})
		want := slices.Clone(c.Data)
		for _, algorithm := range gemm.Algorithms {
			text := randomPlan(rng, algorithm)
			copy(c.Data, before)
			o := call.Options{Workers: 1 + rng.IntN(8), MaxScratch: 1 << (12 + rng.IntN(16)), Reproducible: true}
			gemm.GemmWith(gemm.ParsePlan(text), ta, tb, alpha, a, b, beta, c, &o)
			if !slices.Equal(c.Data, want) {
				t.Fatalf("%T %d×%d×%d, transpositions %d %d: %s, %+v gives other bits", alpha, m, n, k, ta, tb, text, o)
			}
		}
	}
}
