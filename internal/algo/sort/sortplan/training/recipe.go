package training

import (
	"math"
	"math/bits"
	"slices"
	"strings"

	"github.com/attune/attune/internal/algo/chance"
	"github.com/attune/attune/internal/algo/define"
	"github.com/attune/attune/internal/algo/sort/numbers/pattern"
	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/problem"
)

// allot starts a recipe with the processors: all of them in most.
func allot(d problem.Draw) problem.Values {
	processors := d.Processors
	if d.Rand.IntN(4) == 0 {
		processors = 1 + d.Rand.IntN(max(1, processors/2))
	}
	return problem.Values{}.WithInt("processors", processors)
}

// DrawMode adds to a recipe whether the user's functions are confined to the
// calling goroutine, as they are by default. In a recipe that does not say, they
// run concurrently.
func DrawMode(recipe problem.Values, d problem.Draw) problem.Values {
	return recipe.WithBool("confined", d.Rand.IntN(2) == 0)
}

// options returns the options of the call that a recipe describes.
func options(recipe problem.Values) call.Options {
	return call.Options{Workers: recipe.Int("processors"), MaxScratch: call.Unlimited, Concurrent: !recipe.Bool("confined")}
}

// drawPattern adds the keys' values and order. Validation has some of each that
// training never sees.
func drawPattern(recipe problem.Values, d problem.Draw) problem.Values {
	r := d.Rand
	distributions := []string{pattern.Full, pattern.Full, pattern.Uniform, pattern.Zipf, pattern.Few}
	orders := []string{pattern.Sorted, pattern.Sorted, pattern.Reversed, pattern.Runs, pattern.Tail}
	if d.Role == problem.Validation {
		distributions, orders = pattern.Distributions, pattern.Orders[1:]
	}
	order := pattern.Random
	if r.IntN(2) == 0 {
		order = chance.Pick(r, orders...)
	}
	return recipe.WithEnum("distribution", chance.Pick(r, distributions...)).WithEnum("order", order).
		WithFloat("spread", chance.LogUniform(r, 1e-3, 10)).WithInt("distinct", int(chance.LogUniform(r, 2, 300))).
		WithFloat("disorder", chance.LogUniform(r, 2e-3, 0.2)).WithInt("parts", int(chance.LogUniform(r, 7, 128)))
}

// Keys returns the numbers of an input that is not cut from a column.
func Keys(in problem.Input) []int64 { return Numbers[int64](in) }

// DrawType adds to a recipe the type of its elements: "int32", "int64", "float64" or
// "string". An input that is cut from a column has strings whatever it says.
func DrawType(recipe problem.Values, d problem.Draw) problem.Values {
	kind := chance.Pick(d.Rand, "int32", "int32", "int64", "int64", "float64", "float64", "string")
	if kind == "string" {
		recipe = DrawText(recipe, d)
	}
	return recipe.WithEnum("type", kind)
}

// Numbers is Keys for any type.
func Numbers[E pattern.Number](in problem.Input) []E {
	v, keys := in.Recipe, make([]E, in.Size)
	pattern.Fill(keys, pattern.Pattern{
		Distribution: v.Enum("distribution"), Spread: v.Float("spread"), Distinct: v.Int("distinct"),
		Order: v.Enum("order"), Disorder: v.Float("disorder"), Parts: v.Int("parts"),
	}, in.Seed)
	return keys
}

// Sweep returns the sweep of an algorithm's parameters on one worker, with inputs of
// each size and recipe. They are in random order unless the recipe has another.
// Settings may follow the algorithm's name.
func Sweep(algorithm string, parameters []string, sizes []int64, recipes ...string) problem.Sweep {
	var inputs []problem.Input
	for _, size := range sizes {
		for _, recipe := range recipes {
			if !strings.Contains(recipe, " order=") {
				recipe += " order=random"
			}
			inputs = append(inputs, define.Input(size, "processors=1 "+recipe))
		}
	}
	return define.Sweep("workers=one algorithm="+algorithm, parameters, inputs...)
}

// TextSweeps returns the sweeps of a radix sort of strings, on inputs with the given
// settings of a problem's own.
func TextSweeps(own string) []problem.Sweep {
	paths := "distribution=full alphabet=10 letters=18 separator=4 " + own
	return []problem.Sweep{
		Sweep("radix", []string{"prefetch"}, []int64{3000, 15_000, 60_000}, paths),
		Sweep("radix", []string{"group"}, []int64{4000, 15_000}, paths),
	}
}

// DrawText adds what Text needs to a recipe: words, names under a common
// prefix, or paths, whose parts are separated by text that they all share.
func DrawText(recipe problem.Values, d problem.Draw) problem.Values {
	r := d.Rand
	alphabets := []int{10, 26, 64}
	if d.Role == problem.Validation {
		alphabets = append(alphabets, 4, 200)
	}
	return recipe.WithInt("alphabet", chance.Pick(r, alphabets...)).WithInt("letters", int(chance.LogUniform(r, 6, 24))).
		WithInt("prefix", chance.Pick(r, 0, 0, int(chance.LogUniform(r, 2, 100)))).WithInt("separator", chance.Pick(r, 0, 0, 1+r.IntN(8)))
}

// Text returns the strings of an input: a stretch of the column if there is
// one, and otherwise its keys, spelt so that they keep their order.
func Text(in problem.Input, column *problem.Column) []string {
	if column != nil {
		n := min(int(in.Size), len(column.Strings))
		from := in.Rand().IntN(len(column.Strings) - n + 1)
		return column.Strings[from : from+n]
	}
	v, keys := in.Recipe, Keys(in)
	alphabet, letters := uint64(v.Int("alphabet")), v.Int("letters")
	prefix, separator := strings.Repeat("p", v.Int("prefix")), strings.Repeat("/", v.Int("separator"))
	least := slices.Min(keys)
	scale := math.MaxUint64 / max(uint64(slices.Max(keys)-least), 1)

	var all strings.Builder
	all.Grow(len(keys) * (len(prefix) + letters + letters/3*len(separator)))
	text := make([]string, len(keys))
	for i, key := range keys {
		start, fraction := all.Len(), uint64(key-least)*scale
		all.WriteString(prefix)
		for k := range letters - int(pattern.Mix(fraction)%4) {
			var letter uint64
			letter, fraction = bits.Mul64(fraction, alphabet)
			all.WriteByte('0' + byte(letter))
			if k%3 == 2 {
				all.WriteString(separator)
			}
		}
		text[i] = all.String()[start:]
	}
	return text
}
