package partial

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/attune/attune/internal/algo/gemm/gemmtest"
)

// checkCollect plants special values among ones, in a slice that ends at an
// unmapped page.
func checkCollect[E float32 | float64](t *testing.T, r *rand.Rand, n int) {
	t.Helper()
	x, free := gemmtest.Guarded[E](n, false)
	defer free()
	for i := range x {
		x[i] = 1
	}
	for range n >> r.IntN(12) {
		x[r.IntN(n)] = []E{E(math.NaN()), -E(r.Float32()), 2 + E(r.Float32())}[r.IntN(3)]
	}
	o := newNatural[E](r.IntN(2) == 0)
	want := slices.DeleteFunc(slices.Clone(x), func(e E) bool { return o.Compare(e, 1) >= 0 })
	all := slices.Sorted(slices.Values(x))
	if got := x[:o.Collect(x, 1)]; slices.Compare(got, want) != 0 {
		t.Fatalf("%d of %T, descending %v: collected %d, want %d in their order", n, x, o.descending, len(got), len(want))
	}
	slices.Sort(x)
	if slices.Compare(x, all) != 0 {
		t.Fatalf("%d of %T: not a permutation", n, x)
	}
}

func TestCollect(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for n := 1; n < 200; n++ {
		checkCollect[float32](t, r, n)
		checkCollect[float64](t, r, n)
	}
	for range 4 { // several calls of the kernel
		checkCollect[float64](t, r, maxCallBytes/4+r.IntN(100))
	}
}
