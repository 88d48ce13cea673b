package training

import (
	"math"
	"math/rand/v2"

	"github.com/attune/attune/internal/algo/chance"
	"github.com/attune/attune/internal/algo/gemm"
	"github.com/attune/attune/internal/algo/gemm/kernel"
	"github.com/attune/attune/problem"
)

// paperSuite is the inputs of Table 2 in Thomas et al., "A Framework for
// Adaptive Algorithm Selection in STAPL": squares of float64 and complex128.
const paperSuite = "paper"

// sizes goes from 8³ to squares whose three float64 matrices overflow L3.
func sizes(env problem.Env) (least, greatest int64) {
	cube := func(bytes int64) int64 { return int64(math.Pow(float64(bytes)/(3*8), 1.5)) }
	// A square of complex128 needs twice the bytes, and validation more still.
	greatest = max(cube(min(env.L3*9/8, 64<<20, env.Memory/8)), 64*64*64)
	if env.Suite == paperSuite {
		return min(cube(200_000*int64(env.Processors)), greatest/8), greatest
	}
	return 512, greatest
}

// A family is a kind of shape. It returns m, n and k: a positive number is the
// dimension itself, and the others share what is left of the size in the ratio
// of their magnitudes.
type family func(*rand.Rand) [3]float64

func ratio(rng *rand.Rand, most float64) float64 { return -chance.LogUniform(rng, 1, most) }

// either swaps m and n half of the time.
func either(rng *rand.Rand, m, n, k float64) [3]float64 {
	if rng.IntN(2) == 0 {
		m, n = n, m
	}
	return [3]float64{m, n, k}
}

func square(*rand.Rand) [3]float64 { return [3]float64{-1, -1, -1} }

func box(r *rand.Rand) [3]float64 { return [3]float64{ratio(r, 12), ratio(r, 12), ratio(r, 12)} }

func vectors(r *rand.Rand) [3]float64 {
	return either(r, chance.LogUniform(r, 1, 6), ratio(r, 16), ratio(r, 16))
}

func batch(r *rand.Rand) [3]float64 {
	return either(r, chance.LogUniform(r, 6, 160), ratio(r, 16), ratio(r, 16))
}

func update(r *rand.Rand) [3]float64 {
	return [3]float64{ratio(r, 8), ratio(r, 8), chance.LogUniform(r, 1, 80)}
}

func tall(r *rand.Rand) [3]float64 {
	return either(r, -1, chance.LogUniform(r, 1, 80), chance.LogUniform(r, 2, 300))
}

func deep(r *rand.Rand) [3]float64 {
	return [3]float64{chance.LogUniform(r, 1, 100), chance.LogUniform(r, 1, 100), -1}
}

func gram(r *rand.Rand) [3]float64 { return [3]float64{-1, -1, -chance.LogUniform(r, 16, 256)} }

func staircase(r *rand.Rand) [3]float64 {
	step := chance.LogUniform(r, 4, 10)
	return either(r, -1, -step*step, -step)
}

// trained holds the families of training inputs, the commoner ones twice.
// unseen holds those that only validation has.
var (
	trained = []family{square, square, box, vectors, vectors, batch, batch, update, tall, deep}
	unseen  = []family{gram, staircase}
)

// The ways to lay out rows.
const (
	tight   = "tight"
	round   = "round"   // tight, and the free sides have three significant bits, as programs' often do
	odd     = "odd"     // three elements between rows
	aligned = "aligned" // the stride is a multiple of a power of two, up to 512
)

var dimensionNames = [3]string{"m", "n", "k"}

// draw returns a recipe that comes close to the size, and needs a prediction. A thin
// shape cannot come close at the greatest sizes, where its matrices would be many times the size of L3.
func draw(d problem.Draw) (recipe problem.Values) {
	for range 16 {
		recipe = drawAny(d)
		m, n, k := dimensions(problem.Input{Recipe: recipe, Size: d.Size}, kernel.Float32)
		if int64(m)*int64(n)*int64(k) >= d.Size/2 && !gemm.IsTiny(m, n, k, recipe.Int("trans_b") != 0) {
			break
		}
	}
	return recipe
}

func drawAny(d problem.Draw) problem.Values {
	rng := d.Rand
	families := trained
	if d.Role == problem.Validation {
		families = append(unseen[:len(unseen):len(unseen)], trained...)
	}
	shape := families[rng.IntN(len(families))](rng)
	element := kernel.Type(chance.Pick(rng, 0, 0, 0, 0, 1, 1, 1, 1, 1, 2, 3))
	ta, tb := chance.Pick(rng, 0, 0, 0, 0, 1, 2), chance.Pick(rng, 0, 0, 0, 1, 1, 2)
	strides := []string{tight, tight, round, round, odd, aligned}[rng.IntN(6)]
	workers := chance.Pick(rng, 0, 0, 0, 0, 1)
	if d.Suite == paperSuite {
		shape, element = square(rng), []kernel.Type{kernel.Float64, kernel.Complex128}[rng.IntN(2)]
		ta, tb, strides, workers = 0, 0, tight, 0
		// The paper draws the processors from the powers of two from 2.
		if p := 2 << rng.IntN(max(math.Ilogb(float64(d.Processors)), 1)); p < d.Processors {
			workers = p
		}
	}
	recipe := problem.Values{}.WithEnum("type", gemm.TypeNames[element]).WithEnum("strides", strides).
		WithInt("trans_a", ta).WithInt("trans_b", tb).WithInt("workers", workers).
		WithInt("bytes", int(min(2*d.L3, 128<<20, d.Memory/8)))
	for i, name := range dimensionNames {
		if shape[i] > 0 {
			shape[i] = math.Floor(shape[i])
		}
		recipe = recipe.WithFloat(name, shape[i])
	}
	return recipe
}

// dimensions returns m, n and k for an input. Their product is close to its
// size, unless the matrices of a thin shape would take more than the recipe's
// bytes, which are well beyond L3.
func dimensions(in problem.Input, element kernel.Type) (m, n, k int) {
	if in.Recipe.Enum("strides") == recorded {
		return recordedSides(in)
	}
	size := max(float64(in.Size), 1)
	for {
		var dims [3]float64
		given, free := 1.0, 0.0
		for i, name := range dimensionNames {
			dims[i] = in.Recipe.Float(name)
			given *= math.Abs(dims[i])
			if dims[i] < 0 {
				free++
			}
		}
		scale := math.Pow(size/given, 1/max(free, 1))
		for i, d := range dims {
			if d < 0 {
				dims[i] = max(1, math.Round(-d*scale))
			}
			if d < 0 && in.Recipe.Enum("strides") == round {
				unit := math.Ldexp(1, math.Ilogb(dims[i])-2)
				dims[i] = math.Round(dims[i]/unit) * unit
			}
		}
		bytes := (dims[0]*dims[1] + (dims[0]+dims[1])*dims[2]) * float64(element.Size())
		if bytes <= float64(in.Recipe.Int("bytes")) || size < 2 {
			return int(dims[0]), int(dims[1]), int(dims[2])
		}
		size *= 0.7
	}
}
