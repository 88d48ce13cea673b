package gemm_test

import (
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/attune/attune/internal/algo/gemm"
	"github.com/attune/attune/internal/algo/gemm/gemmtest"
	"github.com/attune/attune/internal/algo/gemm/kernel"
	"github.com/attune/attune/internal/algo/gemm/kernel/sets"
	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/internal/run/dispatch"
	"github.com/attune/attune/internal/run/machine"
)

// randomPlan returns a configuration with small blocks more often than large
// ones, and the least grain, so that small products reach every loop.
func randomPlan(rng *rand.Rand, algorithm string) dispatch.Configuration {
	c := dispatch.Use(algorithm)
	for _, p := range gemm.Problem.Declaration().Parameters {
		switch {
		case p.Name == "workers":
		case p.Values != nil:
			c = c.With(p.Name, rng.IntN(len(p.Values)))
		case p.Name == "grain":
			c = c.With(p.Name, p.Least)
		default:
			c = c.With(p.Name, p.Least+int(math.Pow(rng.Float64(), 4)*float64(p.Most-p.Least)))
		}
	}
	return c
}

// eachSet runs a test for every kernel set that runs here.
func eachSet(t *testing.T, test func(*testing.T, *kernel.Set)) {
	for name := range machine.KernelSets {
		if name.RunsWithFMA() {
			t.Run(name.String(), func(t *testing.T) { test(t, sets.Of(name)) })
		}
	}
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
		m, n, k = side(), side(), side()
		if float64(m)*float64(n)*float64(k) < 6e5 && m*n+(m+n)*k < 1e5 {
			return m, n, k
		}
	}
}

// checkPlan reports whether the plan applied. If it did, it must be right.
func checkPlan[T gemm.Scalar](t *testing.T, set *kernel.Set, chosen dispatch.Configuration, c gemmtest.Case, o call.Options) (applied bool) {
	t.Helper()
	plan := gemm.Problem.Plan(chosen).On(set)
	err := gemmtest.Check(c, func(x *gemmtest.Operands[T]) {
		_, applied = plan.Resolve(gemm.Describe(x.TA, x.TB, &x.A, &x.B, &x.C), &o)
		gemm.GemmWith(plan, x.TA, x.TB, x.Alpha, &x.A, &x.B, x.Beta, &x.C, &o)
	})
	if err != nil {
		t.Fatalf("%v, %+v: %v", chosen, o, err)
	}
	return applied
}

var checkPlanOf = []func(*testing.T, *kernel.Set, dispatch.Configuration, gemmtest.Case, call.Options) bool{
	checkPlan[float32], checkPlan[float64], checkPlan[complex64], checkPlan[complex128],
}

func TestEveryTile(t *testing.T) {
	eachSet(t, func(t *testing.T, set *kernel.Set) {
		rng := rand.New(rand.NewPCG(1, 1))
		for typ, check := range checkPlanOf {
			for tile, shape := range []kernel.Shape{set.Tall, set.Wide} {
				for m := 1; m <= shape.Rows(kernel.Type(typ))+1; m++ {
					for n := 1; n <= set.Flat.Cols(kernel.Type(typ))+1; n++ {
						// A long k prefetches C, and a packed B has a loop of its own.
						c := gemmtest.Random(rng, m, n, []int{1, 48}[rng.IntN(2)]+rng.IntN(9))
						c.TB = gemm.NoTrans
						check(t, set, dispatch.Use("direct").With("kernel", tile+1), c, call.Options{})
						if n%2 == 0 {
							c = gemmtest.Random(rng, m, n, 1+rng.IntN(20))
							check(t, set, dispatch.Use("packed").With("kernel", tile+1), c, call.Options{MaxScratch: call.Unlimited})
						}
					}
				}
			}
		}
	})
}

func TestEveryGroupOfDots(t *testing.T) {
	eachSet(t, func(t *testing.T, set *kernel.Set) {
		rng := rand.New(rand.NewPCG(7, 7))
		for k := 1; k <= 34; k++ {
			for n := 1; n <= kernel.MaxDots; n++ {
				c := gemmtest.Random(rng, 4+rng.IntN(6), n, k)
				c.TA = gemm.NoTrans
				checkPlanOf[rng.IntN(2)](t, set, dispatch.Use("matvec"), c, call.Options{MaxScratch: call.Unlimited})
			}
		}
	})
}

func TestRandomPlans(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(12))
	eachSet(t, func(t *testing.T, set *kernel.Set) {
		for i, algorithm := range gemm.Algorithms {
			rng := rand.New(rand.NewPCG(uint64(set.Name), uint64(i)))
			for round := range rounds(36) {
				m, n, k := randomDims(rng)
				o := call.Options{Workers: 1 + rng.IntN(12), MaxScratch: call.Unlimited}
				if rng.IntN(4) == 0 {
					o.MaxScratch = rng.IntN(200 << 10)
				}
				chosen := randomPlan(rng, algorithm)
				if !checkPlanOf[round%4](t, set, chosen, gemmtest.Random(rng, m, n, k), o) && o.MaxScratch == call.Unlimited {
					t.Fatalf("%v does not apply to %d×%d×%d", chosen, m, n, k)
				}
			}
		}
	})
}

func TestPackedUnderRandomPlans(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(5))
	eachSet(t, func(t *testing.T, set *kernel.Set) {
		rng := rand.New(rand.NewPCG(8, uint64(set.Name)))
		for round := range rounds(12) {
			n := 48 + rng.IntN(100)
			c := gemmtest.Random(rng, 1+rng.IntN(20), n, machine.L1()/8/n+1+rng.IntN(2)*rng.IntN(600))
			plan := gemm.Problem.Plan(randomPlan(rng, "packb").With("split", 0)).On(set)
			check := []func(*gemm.Plan, gemmtest.Case) error{
				checkPacked[float32], checkPacked[float64], checkPacked[complex64], checkPacked[complex128],
			}[round%4]
			if err := check(plan, c); err != nil {
				t.Error(err)
			}
		}
	})
}

func checkPacked[T gemm.Scalar](plan *gemm.Plan, c gemmtest.Case) error {
	c.TA, c.Alpha, c.Beta = gemm.NoTrans, 1, 0
	return gemmtest.Check(c, func(x *gemmtest.Operands[T]) {
		o := &call.Options{MaxScratch: call.Unlimited}
		b := gemm.PackFor(plan, x.TB, &x.B, o)
		gemm.MatMulPacked(&x.C, &x.A, &b, o)
	})
}

// 0·Inf spoils the last row and the last column of C, and nothing else: not the
// lanes beside them, nor what is packed after them.
func TestZeroTimesInfinity(t *testing.T) {
	eachSet(t, func(t *testing.T, set *kernel.Set) {
		for _, algorithm := range gemm.Algorithms {
			plan := gemm.Problem.Plan(dispatch.Use(algorithm)).On(set)
			for _, n := range []int{3, 67} {
				zeroTimesInfinity[float32](t, plan, n)
				zeroTimesInfinity[float64](t, plan, n)
				zeroTimesInfinity[complex64](t, plan, n)
				zeroTimesInfinity[complex128](t, plan, n)
			}
		}
	})
}

func zeroTimesInfinity[T gemm.Scalar](t *testing.T, plan *gemm.Plan, n int) {
	const m, k = 9, 19
	zeros := func(rows, cols int) *gemm.Matrix[T] {
		return &gemm.Matrix[T]{Rows: rows, Cols: cols, Stride: cols, Data: make([]T, rows*cols)}
	}
	for tb, b := range []*gemm.Matrix[T]{gemm.NoTrans: zeros(k, n), gemm.Trans: zeros(n, k)} {
		a, c, inf := zeros(m, k), zeros(m, n), gemmtest.Narrow[T](complex(math.Inf(1), 0))
		a.Data[m*k-1], b.Data[k*n-1] = inf, inf
		a.Data[(m-1)*k] = inf
		gemm.GemmWith(plan, gemm.NoTrans, gemm.Transpose(tb), 1, a, b, 0, c, &call.Options{MaxScratch: call.Unlimited})
		for i, x := range c.Data {
			if want := i/n == m-1 || i%n == n-1; math.IsNaN(real(gemmtest.Widen(x))) != want {
				t.Fatalf("%T, %d columns, transposition %d: %v at (%d, %d)", x, n, tb, x, i/n, i%n)
			}
		}
	}
}

func TestANamedSetRunsIfItCan(t *testing.T) {
	for value, name := range []machine.KernelSet{sets.Preferred().Name, machine.AVX2, machine.AVX512} {
		if !name.RunsWithFMA() {
			name = sets.Preferred().Name
		}
		a := &gemm.Matrix[float32]{Rows: 99, Cols: 99, Stride: 99, Data: make([]float32, 2*99*99)}
		c := &gemm.Matrix[float32]{Rows: 99, Cols: 99, Stride: 99, Data: a.Data[99*99:]}
		p, o := gemm.Describe(gemm.NoTrans, gemm.NoTrans, a, a, c), &call.Options{MaxScratch: call.Unlimited}
		got, _ := gemm.Problem.Plan(dispatch.Use("packed").With("kernels", value)).Resolve(p, o)
		eachSet(t, func(t *testing.T, set *kernel.Set) {
			// The tuner races all plans that resolve to different texts, and only those.
			if other, _ := gemm.Problem.Plan(dispatch.Use("packed")).On(set).Resolve(p, o); (got == other) != (set.Name == name) {
				t.Errorf("value %d should run %v, and resolves to %q beside %q", value, name, got, other)
			}
		})
		o.Explain = new(call.Decision)
		gemm.Gemm(gemm.NoTrans, gemm.NoTrans, 1, a, a, 0, c, o)
		if !slices.ContainsFunc(o.Explain.Parameters, func(p call.Parameter) bool {
			return p.Name == "kernels" && slices.Contains([]string{"plain", "sse2", "avx2", "avx512", "neon"}, p.Value)
		}) {
			t.Errorf("no set is named in %v", o.Explain.Parameters)
		}
	}
}

// Strides of whole pages make a streamed B go in short slices, and its C through a copy.
func TestStridesOfWholePages(t *testing.T) {
	eachSet(t, func(t *testing.T, set *kernel.Set) {
		rng := rand.New(rand.NewPCG(5, uint64(set.Name)))
		for round := range rounds(12) {
			c := gemmtest.Random(rng, 1+rng.IntN(14), 40+rng.IntN(60), 260+rng.IntN(40))
			c.TB, c.Gap = gemm.NoTrans, 1024-c.N
			chosen := dispatch.Use("matvec").With("grain", 1<<15).With("stream_c", 6).With("split", round/4%4)
			checkPlanOf[round%4](t, set, chosen, c, call.Options{Workers: 2, MaxScratch: call.Unlimited})
		}
	})
}

// A B beyond the second-level cache is prefetched block by block, or turns the
// product round if it is transposed.
func TestFewRowsAndALargeB(t *testing.T) {
	rng := rand.New(rand.NewPCG(6, 6))
	c := gemmtest.Random(rng, 11, 301, machine.L2()/16/280)
	for _, c.TB = range []gemm.Transpose{gemm.NoTrans, gemm.ConjTrans} {
		checkPlan[complex128](t, sets.Preferred(), dispatch.Use("packed").With("workers", 0), c, call.Options{MaxScratch: call.Unlimited})
	}
}

func TestEveryStencil(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(64))
	rng := rand.New(rand.NewPCG(3, 3))
	for _, algorithm := range []string{"cannon", "bmr", "summa"} {
		for _, ranks := range []int{6, 64, 2, 3, 4, 12}[:rounds(6)] {
			for stencil := 0; stencil <= 100; stencil += 20 {
				chosen := dispatch.Use(algorithm).With("grain", 1<<15).With("block", 16+rng.IntN(6)).With("stencil", stencil)
				c := gemmtest.Random(rng, 60+rng.IntN(20), 60+rng.IntN(20), 500+rng.IntN(100))
				checkPlan[float64](t, sets.Preferred(), chosen, c, call.Options{Workers: ranks, MaxScratch: call.Unlimited})
			}
		}
	}
}

// Whatever the predictor may choose is some plan, so all plans must agree, in
// every kernel set that they may name.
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
			chosen := randomPlan(rng, algorithm)
			copy(c.Data, before)
			o := call.Options{Workers: 1 + rng.IntN(8), MaxScratch: 1 << (12 + rng.IntN(16)), Reproducible: true}
			gemm.GemmWith(gemm.Problem.Plan(chosen), ta, tb, alpha, a, b, beta, c, &o)
			if !slices.Equal(c.Data, want) {
				t.Fatalf("%T %d×%d×%d, transpositions %d %d: %v, %+v gives other bits", alpha, m, n, k, ta, tb, chosen, o)
			}
		}
	}
}
