package palgo_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/attune/attune/palgo"
)

func TestShortSortsKeepTheBitsOfFewValues(t *testing.T) {
	r := rand.New(rand.NewPCG(21, 1))
	values := []float64{math.NaN(), -1, math.Copysign(0, -1), 0, 1, 2}
	bits := func(x []float64) (all []uint64) {
		for _, v := range x {
			all = append(all, math.Float64bits(v))
		}
		slices.Sort(all)
		return all
	}
	for turn := range 6000 {
		x, some := make([]float64, 13+r.IntN(1<<r.IntN(8))), values[r.IntN(4):]
		for i := range x {
			x[i] = some[r.IntN(min(len(some), 2+turn%5))]
		}
		if turn%2 == 0 { // a single peak
			peak := r.IntN(len(x))
			slices.Sort(x[:peak])
			slices.Sort(x[peak:])
			slices.Reverse(x[peak:])
		}
		got := slices.Clone(x)
		palgo.Sort(got)
		if !slices.IsSorted(got) || !slices.Equal(bits(got), bits(x)) {
			t.Fatalf("%v became %v", x, got)
		}
	}
}

func TestSortFewStringsWithStrays(t *testing.T) {
	r := rand.New(rand.NewPCG(22, 1))
	for _, n := range []int{100, 1000, 4000} {
		x := make([]string, n)
		for i := range x {
			x[i] = []string{"b", "d", "f"}[r.IntN(3)]
		}
		copy(x[1:], []string{"g", "e", "a"}[:min(3, n/500)])
		want := slices.Sorted(slices.Values(x))
		slices.Reverse(want)
		var d palgo.Decision
		palgo.Sort(x, palgo.Descending(), palgo.Explain(&d))
		if !slices.Equal(x, want) || d.Algorithm != "fewvalues" {
			t.Errorf("%d strings: sorted by %s, right: %t", n, d.Algorithm, slices.Equal(x, want))
		}
	}
}
