package training

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/attune/attune/internal/algo/chance"
	"github.com/attune/attune/problem"
)

// capacity is that of all generated inputs.
const capacity = 1 << 30

// A distribution returns a source of sizes, as fractions of a bin. They lie
// mostly between low and high.
type distribution func(r *rand.Rand, low, high float64) func() float64

var distributions = map[string]distribution{
	"uniform": func(r *rand.Rand, low, high float64) func() float64 {
		return func() float64 { return low + (high-low)*r.Float64() }
	},
	"normal": func(r *rand.Rand, low, high float64) func() float64 {
		return func() float64 { return (low+high)/2 + (high-low)/5*r.NormFloat64() }
	},
	"exponential": func(r *rand.Rand, low, high float64) func() float64 {
		return func() float64 { return low + (high-low)/4*r.ExpFloat64() }
	},
	"two-peaks": func(r *rand.Rand, low, high float64) func() float64 {
		return func() float64 {
			return [...]float64{low, low, high}[r.IntN(3)] + (high-low)/20*r.NormFloat64()
		}
	},
	"catalogue": func(r *rand.Rand, low, high float64) func() float64 {
		return func() float64 { return low + (high-low)*float64(r.IntN(8))/7 }
	},
	// Full bins cut into pieces, so that a perfect packing exists.
	"pieces": func(r *rand.Rand, low, high float64) func() float64 {
		room := 0.0
		return func() float64 {
			if room <= 0 {
				room = 1
			}
			size := min(low+(high-low)*r.Float64(), room)
			room -= size
			return size
		}
	},
	"lognormal": func(r *rand.Rand, low, high float64) func() float64 {
		return func() float64 { return low + (high-low)/5*math.Exp(0.7*r.NormFloat64()) }
	},
	"halves": func(r *rand.Rand, _, high float64) func() float64 {
		return func() float64 { return high / float64(int(1)<<r.IntN(6)) }
	},
}

// The distributions of training, and those that only validation sees.
var (
	trained = []string{"uniform", "normal", "exponential", "two-peaks", "catalogue", "pieces"}
	unseen  = []string{"lognormal", "halves"}
)

var orders = []string{"shuffled", "shuffled", "drawn", "rising", "falling", "runs"}

// drawTarget returns the default target half of the time.
func drawTarget(r *rand.Rand) float64 {
	if r.IntN(2) == 0 {
		return 0.95
	}
	return chance.Pick(r, 0.6, 0.7, 0.8, 0.85, 0.9, 0.93, 0.97, 0.98, 0.99)
}

func draw(d problem.Draw) problem.Values {
	names := trained
	if d.Role == problem.Validation {
		names = slices.Concat(trained, unseen)
	}
	high := math.Pow(50, -d.Rand.Float64()*d.Rand.Float64())
	return problem.Values{}.
		WithEnum("distribution", chance.Pick(d.Rand, names...)).
		WithEnum("order", chance.Pick(d.Rand, orders...)).
		WithFloat("high", high).
		WithFloat("low", high*0.6*d.Rand.Float64()*d.Rand.Float64()).
		WithFloat("target", drawTarget(d.Rand))
}

// fromColumn takes any column of sizes. A file does not say how large its bins
// are, so they vary from the largest item to ten times that.
func fromColumn(c *problem.Column, d problem.Draw) (problem.Values, bool) {
	negative := slices.ContainsFunc(c.Ints, func(n int64) bool { return n < 0 }) ||
		slices.ContainsFunc(c.Floats, func(x float64) bool { return x < 0 || math.IsInf(x, 0) })
	return problem.Values{}.
		WithFloat("high", math.Pow(10, -d.Rand.Float64())).
		WithFloat("target", drawTarget(d.Rand)), c.Strings == nil && !negative
}

// fractions returns the sizes of an input as fractions of a bin.
func fractions(in problem.Input, column *problem.Column) ([]float64, error) {
	r, high := in.Rand(), in.Recipe.Float("high")
	if column != nil {
		return cut(column, int(in.Size), high, r), nil
	}
	source, order := distributions[in.Recipe.Enum("distribution")], in.Recipe.Enum("order")
	if source == nil || !slices.Contains(orders, order) {
		return nil, fmt.Errorf("%q is not a recipe for items to pack", in.Recipe)
	}
	next, x := source(r, in.Recipe.Float("low"), high), make([]float64, in.Size)
	for i := range x {
		x[i] = min(math.Abs(next()), 1)
	}
	switch order {
	case "shuffled":
		r.Shuffle(len(x), func(i, j int) { x[i], x[j] = x[j], x[i] })
	case "rising":
		slices.Sort(x)
	case "falling":
		slices.Sort(x)
		slices.Reverse(x)
	case "runs":
		for run := range slices.Chunk(x, 100) {
			slices.Sort(run)
		}
	}
	return x, nil
}

// cut returns a stretch of a column without its gaps, the largest being high.
func cut(c *problem.Column, n int, high float64, r *rand.Rand) []float64 {
	n = min(n, c.Len())
	first, x, largest := r.IntN(c.Len()-n+1), make([]float64, 0, n), math.SmallestNonzeroFloat64
	for i := first; i < first+n; i++ {
		switch {
		case c.Ints != nil:
			x = append(x, float64(c.Ints[i]))
		case math.IsNaN(c.Floats[i]):
			continue
		default:
			x = append(x, c.Floats[i])
		}
		largest = max(largest, x[len(x)-1])
	}
	for i := range x {
		x[i] = x[i] / largest * high
	}
	return x
}
