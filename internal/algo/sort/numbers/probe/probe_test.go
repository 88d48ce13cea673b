package probe

import (
	"cmp"
	"math"
	"math/rand/v2"
	"testing"
)

func describe[E cmp.Ordered](n int, element func(i int) E) *Input {
	x := make([]E, n)
	for i := range x {
		x[i] = element(i)
	}
	in := new(Input)
	Describe(in, x, false)
	return in
}

func TestStatistics(t *testing.T) {
	const n = 1 << 16
	r := rand.New(rand.NewPCG(1, 2))
	random := describe(n, func(int) uint64 { return r.Uint64() })
	sorted := describe(n, func(i int) float64 { return float64(i - n/2) })
	reversed := describe(n, func(i int) int16 { return int16(n/2 - 1 - i) })
	few := describe(n, func(int) int32 { return r.Int32N(4) << 8 })
	runs := describe(n, func(i int) int { return i % (n / 16) })
	for _, c := range []struct {
		name         string
		in           *Input
		statistic    Statistic
		want, within float64
	}{
		{"random", random, Range, 48, 0.1},
		{"four values", few, Range, -14, 0},
		{"random", random, Duplication, 0, 0},
		{"four values", few, Duplication, 252.0 / 255, 0},
		{"sorted", sorted, Presortedness, 0, 0},
		{"random", random, Presortedness, 1.0 / 3, 0.04},
		{"reversed", reversed, Presortedness, 0.5, 0},
		{"sorted", sorted, Sortedness, 1, 0},
		{"random", random, Sortedness, 0.5, 0.08},
		{"reversed", reversed, Sortedness, 0, 0},
		{"16 runs", runs, Runs, 15.0 / 255, 0},
		{"random", random, Deviation, 1 / math.Sqrt(12), 0.03},
		{"sorted", sorted, Turns, 0, 0},
		{"reversed", reversed, Turns, 0, 0},
		{"random", random, Turns, 11.0 / 12, 0.1},
		{"sorted", sorted, TestSort, 0, 0},
		{"reversed", reversed, TestSort, 1, 0},
	} {
		got := c.in.Measure(c.statistic, Levels)
		if !(math.Abs(got-c.want) <= c.within) {
			t.Errorf("statistic %d of %s is %v, want %v ± %v", c.statistic, c.name, got, c.want, c.within)
		}
		for level := 1; level <= Levels; level++ {
			first := c.in.Measure(c.statistic, level)
			if allocs := testing.AllocsPerRun(2, func() { got = c.in.Measure(c.statistic, level) }); allocs != 0 || got != first {
				t.Errorf("statistic %d at level %d: %v then %v, with %v allocations", c.statistic, level, first, got, allocs)
			}
		}
	}
}
