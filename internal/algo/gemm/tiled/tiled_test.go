//go:build amd64 && !purego

package tiled_test

import (
	"math"
	"math/rand/v2"
	"testing"
	"unsafe"

	"github.com/attune/attune/internal/algo/gemm"
	"github.com/attune/attune/internal/algo/gemm/gemmtest"
	"github.com/attune/attune/internal/algo/gemm/kernel"
	"github.com/attune/attune/internal/algo/gemm/tiled"
	"github.com/attune/attune/internal/run/machine"
)

func untyped[T gemm.Scalar](m *gemm.Matrix[T]) *tiled.Matrix {
	return (*tiled.Matrix)(unsafe.Pointer(m))
}

func eachSet(t *testing.T, test func(*testing.T)) {
	for _, set := range []machine.KernelSet{machine.AVX2, machine.AVX512} {
		t.Run(set.String(), func(t *testing.T) {
			if !set.RunsWithFMA() {
				t.Skip("the set does not run here")
			}
			defer tiled.Use(set)()
			test(t)
		})
	}
}

// check runs a product through one of the three entries, between guard pages.
func check[T float32 | float64](t *testing.T, rng *rand.Rand, m, n, k, gap int) {
	t.Helper()
	c := gemmtest.Case{M: m, N: n, K: k, Alpha: 1, Gap: gap, AtStart: rng.IntN(4) == 0, Seed: rng.Uint64()}
	err := gemmtest.Check(c, func(x *gemmtest.Operands[T]) {
		c, a, b, element := untyped(&x.C), untyped(&x.A), untyped(&x.B), kernel.TypeOf[T]()
		switch rng.IntN(3) {
		case 0:
			tiled.Try(c, a, b, int(element))
		case 1:
			var ahead tiled.Ahead
			ahead.Aim(c, a, b, element)
			tiled.Compute(c, a, b, int(element), []*tiled.Ahead{nil, &ahead}[rng.IntN(2)])
		default:
			p := tiled.Plan{Unless: unsafe.Pointer(new(*int))}
			p.Prepare(c, a, b, element)
			tiled.Run(unsafe.Pointer(&c.Data[0]), unsafe.Pointer(&a.Data[0]), unsafe.Pointer(&b.Data[0]), &p, len(c.Data), len(a.Data), len(b.Data))
		}
	})
	if err != nil {
		t.Fatal(err)
	}
}

// Each width meets each height, with a k for the plain loop and one for the long loop.
func TestEveryTile(t *testing.T) {
	eachSet(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(1, 1))
		for n := 1; n <= 66; n++ {
			for m := 1; m <= 17; m++ {
				if m > 10 && m < 17 && n > 20 && rng.IntN(8) > 0 || testing.Short() && rng.IntN(8) > 0 {
					continue
				}
				rows := m + m/17*rng.IntN(40)
				for _, k := range []int{1 + rng.IntN(7), 20 + rng.IntN(12)} {
					check[float32](t, rng, rows, n, k, rng.IntN(2)*rng.IntN(9))
					check[float64](t, rng, rows, n, k, rng.IntN(2)*rng.IntN(9))
				}
			}
		}
		for i := range 64 { // the exact kernels
			n, k := 1+i/8, 1+i%8
			for _, m := range []int{n, n + 1 + rng.IntN(9)} {
				check[float32](t, rng, m, n, k, 0)
				check[float64](t, rng, m, n, k, 0)
			}
		}
		for _, s := range [][3]int{{64, 64, 64}, {1, 16384, 1}, {16384, 1, 1}, {1, 1, 16384}, {2048, 8, 8}, {3, 131, 125}, {127, 129, 16}} {
			check[float32](t, rng, s[0], s[1], s[2], 0)
			check[float64](t, rng, s[0], s[1], s[2], 0)
		}
	})
}

// Pieces overlap and lanes idle, and neither may carry a NaN to another element.
func TestAnInfinitySpoilsOnlyItsOwnRowOrColumn(t *testing.T) {
	eachSet(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(2, 2))
		for range 300 {
			m, n, k := 1+rng.IntN(9), 1+rng.IntN(20), 1+rng.IntN(30)
			c, a, b := zeros(m, n), zeros(m, k), zeros(k, n)
			inA, inB := rng.IntN(m*k), rng.IntN(k*n)
			a.Data[inA], b.Data[inB] = float32(math.Inf(1)), float32(math.Inf(-1))
			tiled.Try(untyped(c), untyped(a), untyped(b), int(kernel.Float32))
			for i, x := range c.Data {
				if want := i/n == inA/k || i%n == inB%n; (math.Float32bits(x) != 0) != want {
					t.Fatalf("%d×%d×%d with infinities at %d and %d: element %d is %v", m, n, k, inA, inB, i, x)
				}
			}
		}
	})
}

func zeros(rows, cols int) *gemm.Matrix[float32] {
	return &gemm.Matrix[float32]{Rows: rows, Cols: cols, Stride: cols, Data: make([]float32, rows*cols)}
}

func TestOnlySmallRealProductsAreTaken(t *testing.T) {
	try := func(m, n, k int, element kernel.Type) bool {
		return tiled.Try(untyped(zeros(m, n)), untyped(zeros(m, k)), untyped(zeros(k, n)), int(element))
	}
	eachSet(t, func(t *testing.T) {
		for _, s := range [][3]int{{0, 1, 1}, {1, 0, 1}, {1, 1, 0}, {65, 64, 64}, {129, 128, 1}, {1, 129, 128}, {128, 1, 129}, {1, 16385, 1}, {2049, 8, 8}} {
			if try(s[0], s[1], s[2], kernel.Float32) {
				t.Errorf("%v was taken", s)
			}
		}
		if try(1, 1, 1, kernel.Complex64) {
			t.Error("a complex product was taken")
		}
	})
	defer tiled.Use(machine.SSE2)()
	if try(1, 1, 1, kernel.Float32) {
		t.Error("a product was taken without AVX2")
	}
}
