package gonumblas

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/gonum"
)

var sides = []blas.Side{blas.Left, blas.Right}

func TestSolvesDivide(t *testing.T) {
	solvesDivide(t, double(Implementation{}), 1e-310, 5e-324, 1.7e308)
	solvesDivide(t, single(Implementation{}), 1e-40, 3.3e38)
}

// solvesDivide solves x·I·X = x, on both sides of each cut-off.
func solvesDivide[F float32 | float64](t *testing.T, ours routines[F], values ...F) {
	for _, x := range values {
		for _, n := range []int{1, 3, 70, 320} {
			a, others := make([]F, n*n), 1+n%9
			for i := range n {
				a[i*n+i] = x
			}
			check := func(name string, size int, solve func(b []F)) {
				b := slices.Repeat([]F{x}, size)
				solve(b)
				if !slices.Equal(b, slices.Repeat([]F{1}, size)) {
					t.Errorf("%s of order %d, with %v: %v", name, n, x, b[0])
				}
			}
			for _, ul := range triangles {
				for _, trans := range transposes {
					check("left", n*others, func(b []F) { ours.trsm(blas.Left, ul, trans, blas.NonUnit, n, others, 1, a, n, b, others) })
					check("right", n*others, func(b []F) { ours.trsm(blas.Right, ul, trans, blas.NonUnit, others, n, 1, a, n, b, n) })
					check("trsv", n, func(b []F) { ours.trsv(ul, trans, blas.NonUnit, n, a, n, b, 1) })
				}
			}
		}
	}
}

func TestNoWorseThanGonumAtAnyMagnitude(t *testing.T) {
	eager(t)
	ours, theirs := Implementation{}, gonum.Implementation{}
	noWorse(t, double(ours), double(theirs), []int{-1050, -1000, -600, -530, -40, -1, 0, 0, 3, 40, 509, 600, 1000, 1023}, -1018, 1e-12)
	noWorse(t, single(ours), single(theirs), []int{-135, -120, -80, -66, -10, -1, 0, 0, 3, 10, 61, 80, 120, 127}, -122, 1e-4)
}

// noWorse scales each operand by a power of two, which scales the true result by a
// known one. Wherever gonum is near that, we must be too.
func noWorse[F float32 | float64](t *testing.T, ours, theirs routines[F], exponents []int, least int, tolerance float64) {
	r, compared := rand.New(rand.NewPCG(5, 6)), map[string]int{}
	for trial := range 8000 {
		n := 6
		if trial%29 == 0 {
			n = 67
		}
		// Eighths stay exact among the subnormal numbers, and no sum of them cancels.
		a, b := make([]F, n*n), make([]F, n*n)
		for i := range a {
			a[i], b[i] = 1+F(r.IntN(8))/8, 1+F(r.IntN(8))/8
		}
		scaled := func(x []F, e int) []F {
			x = slices.Clone(x)
			for i := range x {
				x[i] = F(math.Ldexp(float64(x[i]), e))
			}
			return x
		}
		side, ul, tA, tB := sides[r.IntN(2)], triangles[r.IntN(2)], transposes[r.IntN(2)], transposes[r.IntN(2)]
		name := []string{"gemm", "syrk", "trmm", "gemv", "ger", "trsm", "trsv"}[trial%7]
		ea, eb, eAlpha := exponents[r.IntN(len(exponents))], exponents[r.IntN(len(exponents))], exponents[r.IntN(len(exponents))]
		exponent := eAlpha + ea + eb
		switch name {
		case "syrk":
			exponent = eAlpha + 2*ea
		case "trsv":
			eAlpha = 0
			fallthrough
		case "trsm":
			exponent = eAlpha - ea + eb
			for i := range a {
				if i%(n+1) != 0 {
					a[i] /= -256
				}
			}
		}
		run := func(by routines[F], alpha F, a, b []F) []F {
			c := make([]F, n*n)
			switch name {
			case "gemm":
				by.gemm(tA, tB, n, n, n, alpha, a, n, b, n, 0, c, n)
			case "syrk":
				by.syrk(ul, tA, n, n, alpha, a, n, 0, c, n)
			case "gemv":
				by.gemv(tA, n, n, alpha, a, n, b, 1, 0, c, 1)
			case "ger":
				by.ger(n, n, alpha, a, 1, b, 1, c, n)
			case "trmm":
				c = slices.Clone(b)
				by.trmm(side, ul, tA, blas.NonUnit, n, n, alpha, a, n, c, n)
			case "trsm":
				c = slices.Clone(b)
				by.trsm(side, ul, tA, blas.NonUnit, n, n, alpha, a, n, c, n)
			case "trsv":
				c = slices.Clone(b[:n])
				by.trsv(ul, tA, blas.NonUnit, n, a, n, c, 1)
			}
			return c
		}
		truth := run(theirs, 1, a, b)
		isRight := func(c []F, tolerance float64) bool {
			return slices.EqualFunc(c, truth, func(got, want F) bool {
				return math.Abs(math.Ldexp(float64(got), -exponent)-float64(want)) <= tolerance*float64(want)
			})
		}
		alpha, a, b := F(math.Ldexp(1, eAlpha)), scaled(a, ea), scaled(b, eb)
		if exponent < least || !isRight(run(theirs, alpha, a, b), tolerance/30) {
			continue
		}
		compared[name]++
		if got := run(ours, alpha, a, b); !isRight(got, tolerance) {
			t.Errorf("%s %c%c%c%c of order %d, exponents %d, %d and for alpha %d: %v, want %v",
				name, side, ul, tA, tB, n, ea, eb, eAlpha, got[0], math.Ldexp(float64(truth[0]), exponent))
		}
	}
	for name, count := range compared {
		if count < 100 || len(compared) < 7 {
			t.Errorf("%s was compared only %d times", name, count)
		}
	}
}

func TestComplexGemmAtAnyMagnitude(t *testing.T) {
	const n = 10
	for _, c := range []struct{ alpha, element complex128 }{{1e-200i, 1e200i}, {1e200i, 1e-200i}} {
		a, got := slices.Repeat([]complex128{c.element}, n*n), make([]complex128, n*n)
		Implementation{}.Zgemm(blas.NoTrans, blas.NoTrans, n, n, n, c.alpha, a, n, a, n, 0, got, n)
		if want := n * (c.alpha * c.element) * c.element; !(cmplx.Abs(got[0]/want-1) < 1e-12) {
			t.Errorf("%v: %v, want %v", c, got[0], want)
		}
	}
}
