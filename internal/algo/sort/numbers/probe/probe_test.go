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

func TestLooks(t *testing.T) {
	const n = 1 << 16
	r := rand.New(rand.NewPCG(1, 2))
	inputs := map[string]*Input{
		"random":   describe(n, func(int) uint64 { return r.Uint64() }),
		"sorted":   describe(n, func(i int) float64 { return float64(i - n/2) }),
		"reversed": describe(n, func(i int) int16 { return int16(n/2 - 1 - i) }),
		"few":      describe(n, func(int) int32 { return r.Int32N(4) << 8 }),
		"runs":     describe(n, func(i int) int { return i % (n / 16) }),
		"jittered": describe(n, func(i int) int32 { return int32(-(i ^ 7)) }),
	}
	for _, c := range []struct {
		input, attribute string
		of               func(*Looks, *Input) float64
		want, within     float64
	}{
		{"random", "bends", func(_ *Looks, in *Input) float64 { return in.Bends() }, 0.5, 0.25},
		{"runs", "bends", func(_ *Looks, in *Input) float64 { return in.Bends() }, 0, 0},
		{"random", "disorder", func(_ *Looks, in *Input) float64 { return in.Disorder() }, 0.5, 0.25},
		{"reversed", "disorder", func(_ *Looks, in *Input) float64 { return in.Disorder() }, 0, 0},
		{"runs", "disorder", func(_ *Looks, in *Input) float64 { return in.Disorder() }, 0.35, 0.1},
		{"random", "order", func(l *Looks, in *Input) float64 { return l.Order(in).Strength }, 0, 0.4},
		{"sorted", "order", func(l *Looks, in *Input) float64 { return l.Order(in).Strength }, 1, 0},
		{"reversed", "monotone", func(l *Looks, in *Input) float64 { return l.Order(in).Monotone }, 1, 0},
		{"few", "ties", func(l *Looks, in *Input) float64 { return l.Order(in).Ties }, 0.25, 0.2},
		{"reversed", "strays", func(l *Looks, in *Input) float64 { return l.Trend(in).Strays }, 0, 0},
		{"random", "strays", func(l *Looks, in *Input) float64 { return l.Trend(in).Strays }, 0.5, 0.1},
		{"runs", "pieces", func(l *Looks, in *Input) float64 { return l.Trend(in).Pieces }, 16, 0},
		{"runs", "inversions", func(l *Looks, in *Input) float64 { return l.Trend(in).Inversions }, 0.5, 0.15},
		{"jittered", "inversions", func(l *Looks, in *Input) float64 { return l.Trend(in).Inversions }, 0, 0},
		{"sorted", "descents", func(l *Looks, in *Input) float64 { return l.Descents(in).Share }, 0, 0},
		{"jittered", "descents", func(l *Looks, in *Input) float64 { return l.Descents(in).Share }, 7.0 / 8, 0.1},
		{"jittered", "reach", func(l *Looks, in *Input) float64 { return l.Descents(in).Reach }, 3, 0},
		{"random", "reach", func(l *Looks, in *Input) float64 { return l.Descents(in).Reach }, farthest, 0},
		{"few", "window", func(l *Looks, in *Input) float64 { return l.Values(in).Window }, 2, 0.5},
		{"few", "distinct", func(l *Looks, in *Input) float64 { return l.Values(in).Distinct }, 2, 0.2},
		{"runs", "sparsity", func(l *Looks, in *Input) float64 { return l.Values(in).Sparsity }, -4.3, 0.4},
	} {
		if got := c.of(new(Looks), inputs[c.input]); !(math.Abs(got-c.want) <= c.within) {
			t.Errorf("%s of %s is %v, want %v ± %v", c.attribute, c.input, got, c.want, c.within)
		}
	}
}

// No look may read outside an input, whatever its length.
func TestLooksAtEveryLength(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for n := range 3 * LeastSampled {
		for _, noise := range []int{1, 20, 1 << 20} {
			var l Looks
			in := describe(n, func(i int) int { return i + r.IntN(noise) })
			if sum := in.Disorder() + l.Order(in).Strength + l.Trend(in).Inversions + l.Descents(in).Share + l.Values(in).Skew; !(sum >= 0 && sum < 100) {
				t.Fatalf("%d keys: %+v", n, l)
			}
		}
	}
}
