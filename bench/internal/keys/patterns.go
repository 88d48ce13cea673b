// Package keys makes and reads the inputs of the sorting benchmark, and checks
// sorted output. It shares no code with the generators that palgo is trained on.
package keys

import (
	"math"
	"math/rand/v2"
	"slices"
)

// Number is a type of key that patterns are made for.
type Number interface {
	uint8 | int32 | int64 | float64
}

// A Pattern is a distribution or an order of keys.
type Pattern string

// The patterns. n is the length of the input.
const (
	Random    Pattern = "random"       // uniform over the type; floats over ±1e9
	Narrow    Pattern = "range-n/1000" // uniform over n/1000 values, at least two
	Dense     Pattern = "range-n"      // uniform over n values
	Zipf      Pattern = "zipf"         // ranks up to n, with exponent 1.1
	Normal    Pattern = "normal"       // deviation 1e6; floats 1
	Displaced Pattern = "displaced"    // ascending, with 1% of the keys swapped at random
	Runs      Pattern = "16-runs"      // 16 ascending runs over the same range
	Sorted    Pattern = "sorted"
	Reversed  Pattern = "reversed"
	Equal     Pattern = "equal"
	OrganPipe Pattern = "organ-pipe" // up, then down
	Appended  Pattern = "appended"   // ascending, then one random key
)

// Grid lists the patterns that every contestant sorts.
var Grid = []Pattern{Random, Narrow, Dense, Zipf, Normal, Displaced, Runs, Sorted, Reversed}

// All adds to Grid the patterns that slices.Sort is good at, or that fool pivot rules.
var All = slices.Concat(Grid, []Pattern{Equal, OrganPipe, Appended})

// Rand returns the source of an input, the same in every process.
func Rand(n int) *rand.Rand { return rand.New(rand.NewPCG(0x5eed, uint64(n))) }

// Make returns count different inputs of n keys, end to end.
func Make[E Number](p Pattern, n, count int) []E {
	r := Rand(n)
	x := make([]E, n*count)
	if n > 0 {
		for input := range slices.Chunk(x, n) {
			fill(input, p, r)
		}
	}
	return x
}

func fill[E Number](x []E, p Pattern, r *rand.Rand) {
	n := len(x)
	_, float := any(x).([]float64)
	draw := func(next func() E) {
		for i := range x {
			x[i] = next()
		}
	}
	switch p {
	case Random:
		if float {
			draw(func() E { return E((2*r.Float64() - 1) * 1e9) })
		} else {
			draw(func() E { return E(r.Uint64()) })
		}
	case Narrow:
		draw(func() E { return E(r.IntN(max(2, n/1000))) })
	case Dense:
		draw(func() E { return E(r.IntN(n)) })
	case Zipf:
		z := rand.NewZipf(r, 1.1, 1, uint64(n))
		draw(func() E { return E(z.Uint64()) })
	case Normal:
		if float {
			draw(func() E { return E(r.NormFloat64()) })
		} else {
			draw(func() E { return E(int64(r.NormFloat64() * 1e6)) })
		}
	case Displaced:
		ascend(x, r)
		for range (n + 199) / 200 {
			i, j := r.IntN(n), r.IntN(n)
			x[i], x[j] = x[j], x[i]
		}
	case Runs:
		for run := range slices.Chunk(x, (n+15)/16) {
			ascend(run, r)
		}
	case Sorted:
		ascend(x, r)
	case Reversed:
		ascend(x, r)
		slices.Reverse(x)
	case Equal:
		key := E(r.Uint32())
		draw(func() E { return key })
	case OrganPipe:
		ascend(x[:n/2], r)
		ascend(x[n/2:], r)
		slices.Reverse(x[n/2:])
	case Appended:
		ascend(x, r)
		x[n-1] = x[r.IntN(n)]
	default:
		panic("keys: unknown pattern " + string(p))
	}
}

// ascend fills x with ascending keys over the range of Random, without
// sorting: each is drawn from its own share of the range.
func ascend[E Number](x []E, r *rand.Rand) {
	var low, high float64
	switch any(x).(type) {
	case []uint8:
		low, high = 0, math.MaxUint8
	case []int32:
		low, high = math.MinInt32, math.MaxInt32
	case []int64:
		low, high = -9.2e18, 9.2e18
	case []float64:
		low, high = -1e9, 1e9
	}
	step := (high - low) / float64(len(x))
	for i := range x {
		x[i] = E(low + (float64(i)+r.Float64())*step)
	}
}
