package training

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/attune/attune/internal/algo/chance"
	"github.com/attune/attune/internal/algo/sort/numbers/pattern"
	"github.com/attune/attune/problem"
)

// paperSuite names the inputs of Table 1 in the STAPL paper (Thomas et al., 2005).
const paperSuite = "paper"

const (
	// Shorter inputs seldom get as far as the predictor.
	leastKeys = 64
	// Below leastColdKeys, fresh scratch costs less than making it fresh shows.
	leastColdKeys = 1 << 19
	// From leastDearKeys on, inputs are so few that more of them are skewed on purpose.
	leastDearKeys = 1 << 17
)

// sizes reaches past the last cache, where memory allows. An input takes its
// two copies and up to two more of scratch, at 1.5 times the greatest size.
func sizes(env problem.Env) (least, greatest int64) {
	greatest = max(1<<16, min(max(env.L3/4, 12<<20), 32<<20, env.Memory/(6*8)))
	if env.Suite == paperSuite {
		// The paper starts at 100 KB for each processor.
		return min(100_000*int64(env.Processors)/8, greatest/4), greatest
	}
	return leastKeys, greatest
}

func draw(d problem.Draw) problem.Values {
	r := d.Rand
	if d.Suite == paperSuite {
		return withPattern(allot(d), tableOne(r)).WithEnum("type", chance.Pick(r, "int32", "float64"))
	}
	p := tableOne(r)
	if r.IntN(8) > 0 {
		p = beyondTableOne(r, d.Role)
	}
	if d.Size >= leastDearKeys && d.Role == problem.Training && r.IntN(3) == 0 {
		p = skewed(r)
	}
	kind := chance.Pick(r, "int32", "int32", "int32", "int64", "int64", "int64", "float64", "float64", "float64", "float32", "uint64")
	if r.IntN(12) == 0 {
		kind = chance.Pick(r, "int8", "int16", "int16")
	}
	return withPattern(allot(d), p).WithEnum("type", kind).WithBool("cold", d.Size >= leastColdKeys && r.IntN(8) == 0)
}

// allot starts a recipe with the processors: all in most, else one or, on a
// larger machine, some. The paper's experiment has at least two.
func allot(d problem.Draw) problem.Values {
	processors := d.Processors
	switch {
	case d.Suite != paperSuite && d.Rand.IntN(4) == 0:
		processors = 1
	case processors > 2 && d.Rand.IntN(2) == 0:
		processors = int(math.Round(chance.LogUniform(d.Rand, 2, float64(processors))))
	}
	return problem.Values{}.WithInt("processors", processors)
}

// tableOne draws a maximum value, an order and a displacement as the paper does.
func tableOne(r *rand.Rand) pattern.Pattern {
	p := pattern.Pattern{
		Distribution: pattern.Uniform, Spread: chance.Pick(r, 0.001, 0.01, 0.1, 1, 3), Whole: true,
		Order: chance.Pick(r, pattern.Sorted, pattern.Reversed, pattern.Random),
	}
	if r.IntN(6) == 0 {
		p.Distribution, p.Spread = pattern.Full, 0
	}
	if p.Order != pattern.Random {
		p.Disorder = 0.2 * r.Float64()
	}
	return p
}

// beyondTableOne draws skewed, few-distinct and structured inputs. Validation
// adds patterns that training never sees.
func beyondTableOne(r *rand.Rand, role problem.Role) pattern.Pattern {
	distributions := []string{
		pattern.Full, pattern.Full, pattern.Full, pattern.Uniform, pattern.Uniform, pattern.Uniform, pattern.Normal, pattern.LogNormal,
		pattern.Zipf, pattern.Pareto, pattern.Pareto, pattern.LogUniform, pattern.Repeated, pattern.Few, pattern.Outliers,
	}
	orders := []string{
		pattern.Sorted, pattern.Sorted, pattern.Reversed, pattern.Runs, pattern.Runs, pattern.Patchwork, pattern.Patchwork, pattern.Tail, pattern.Jitter,
	}
	if role == problem.Validation {
		distributions, orders = pattern.Distributions, pattern.Orders[1:]
	}
	p := pattern.Pattern{
		Distribution: chance.Pick(r, distributions...), Spread: chance.LogUniform(r, 1e-4, 1e2),
		Skew: chance.LogUniform(r, 0.05, 1), Signed: r.IntN(2) == 0,
		Distinct: int(chance.LogUniform(r, 2, 1000)), Whole: r.IntN(2) == 0, Order: pattern.Random,
	}
	if r.IntN(2) == 0 {
		p.Order, p.Disorder, p.Parts = chance.Pick(r, orders...), chance.LogUniform(r, 1e-3, 0.3), 1+int(chance.LogUniform(r, 1, 200))
		if r.IntN(3) == 0 { // order comes most often with keys that all differ
			p.Distribution = pattern.Full
		}
	}
	return p
}

// skewed draws keys in no order, of which a few values take a large share. Counting
// and partitioning then differ most, in either direction.
func skewed(r *rand.Rand) pattern.Pattern {
	p := beyondTableOne(r, problem.Training)
	p.Distribution = chance.Pick(r, pattern.Zipf, pattern.Pareto, pattern.Pareto, pattern.LogUniform, pattern.Repeated)
	p.Order, p.Spread = pattern.Random, chance.LogUniform(r, 0.1, 1e2)
	return p
}

func withPattern(v problem.Values, p pattern.Pattern) problem.Values {
	return v.WithEnum("distribution", p.Distribution).WithFloat("spread", p.Spread).
		WithInt("distinct", p.Distinct).WithBool("whole", p.Whole).WithFloat("skew", p.Skew).WithBool("signed", p.Signed).
		WithEnum("order", p.Order).WithFloat("disorder", p.Disorder).WithInt("parts", p.Parts)
}

func patternOf(v problem.Values) pattern.Pattern {
	return pattern.Pattern{
		Distribution: v.Enum("distribution"), Spread: v.Float("spread"),
		Distinct: v.Int("distinct"), Whole: v.Bool("whole"), Skew: v.Float("skew"), Signed: v.Bool("signed"),
		Order: v.Enum("order"), Disorder: v.Float("disorder"), Parts: v.Int("parts"),
	}
}

// fromColumn cuts a stretch of a numeric column, as a type that holds its values.
func fromColumn(c *problem.Column, d problem.Draw) (problem.Values, bool) {
	kind := "float64"
	switch {
	case len(c.Ints) > 0 && slices.Min(c.Ints) >= math.MinInt32 && slices.Max(c.Ints) <= math.MaxInt32:
		kind = chance.Pick(d.Rand, "int32", "int64")
	case len(c.Ints) > 0:
		kind = "int64"
	case len(c.Floats) == 0:
		return problem.Values{}, false
	}
	return allot(d).WithEnum("type", kind), true
}
