package bayes

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/attune/attune/internal/measure/feasible"
	"github.com/attune/attune/internal/measure/gp"
	"github.com/attune/attune/internal/source/written"
	"github.com/attune/attune/problem"
)

// An axis is a parameter or an attribute as the models see it.
type axis struct {
	problem.Field
	// numbers holds the values of an enum of numbers, and sorted the same in order.
	numbers, sorted []float64
	// counts says that the values are whole, and some but not all powers of two.
	counts bool
}

func newAxis(f problem.Field) axis {
	a := axis{Field: f, numbers: written.Numbers(f.Values)}
	a.sorted = slices.Sorted(slices.Values(a.numbers))
	a.counts = a.hasCounts()
	return a
}

func (a *axis) ordered() bool { return feasible.IsRange(a.Field) || a.numbers != nil }

// number returns the number that a value of an ordered axis stands for.
func (a *axis) number(x float64) float64 {
	if a.numbers != nil {
		return a.numbers[int(x)]
	}
	return x
}

// position returns where a value of an ordered axis lies, from 0 to 1. Listed
// numbers are evenly spaced: whoever listed them chose the scale.
func (a *axis) position(x float64) float64 {
	if a.numbers == nil {
		return feasible.Position(a.Field, x)
	}
	place, _ := slices.BinarySearch(a.sorted, a.number(x))
	return float64(place) / float64(max(len(a.sorted)-1, 1))
}

// span returns the least and the greatest number of an ordered axis.
func (a *axis) span() (least, most float64) {
	if a.numbers != nil {
		return a.sorted[0], a.sorted[len(a.sorted)-1]
	}
	return a.Min, a.Max
}

func (a *axis) hasCounts() bool {
	if a.numbers == nil {
		return a.Kind == problem.Int && a.Min >= 0 && a.Max >= 6 && a.Max < 1<<53
	}
	powers := 0
	for _, x := range a.numbers {
		if x < 0 || x != math.Floor(x) || x >= 1<<53 {
			return false
		}
		if roundness(x) == 1 {
			powers++
		}
	}
	return powers >= 2 && powers < len(a.numbers) && len(a.numbers) > 4
}

// roundness is 1 for a power of two, and falls with the odd factor of any other
// count. Hardware comes in powers of two, so speed often depends on it.
func roundness(x float64) float64 {
	n := uint64(x)
	if n == 0 {
		return 0
	}
	odd := float64(n >> bits.TrailingZeros64(n))
	return 1 / odd
}

// oddness returns the number of counts in p that are not powers of two.
func (s *Search) oddness(p feasible.Point) (n float64) {
	for i, x := range p {
		if a := &s.axes[i]; a.counts && !math.IsNaN(x) && roundness(a.number(x)) != 1 {
			n++
		}
	}
	return n
}

// totalWeight is shared out among the parameters, and again among the attributes.
const totalWeight = 2

// How much each aspect of an ordered axis is expected to count, against two names
// being different.
const differentWeight, positionWeight, roundnessWeight = 0.12, 3.5, 0.2

// model returns the axis for a Gaussian process. Weight is how much it is
// expected to matter.
func (a *axis) model(weight float64) gp.Axis {
	if !a.ordered() || feasible.Count(a.Field) <= 2 {
		return gp.Axis{Weights: []float64{weight}}
	}
	features := []func(x float64) float64{a.position}
	weights := []float64{weight * differentWeight, weight * positionWeight}
	if a.Kind == problem.Float {
		weights[0] /= 30
	}
	// What a number does often goes with its ratios, whatever its spacing.
	if least, most := a.span(); !a.Log && least > 0 && most >= 8*least {
		features = append(features, func(x float64) float64 { return math.Log(a.number(x)/least) / math.Log(most/least) })
		weights[1] /= 2
		weights = append(weights, weights[1])
	}
	if a.counts {
		features = append(features, func(x float64) float64 { return roundness(a.number(x)) })
		weights = append(weights, weight*roundnessWeight)
	}
	return gp.Axis{Weights: weights, Describe: func(x float64) (all [gp.MostFeatures]float64) {
		for i, feature := range features {
			all[i] = 0.5
			if !math.IsNaN(x) {
				all[i] = feature(x)
			}
		}
		return all
	}}
}

// everyValue is the most values that an axis may have for all to be considered at once.
const everyValue = 32

// values returns values to consider: all if they are few, and else a spread of
// them, with the round ones, and some at all distances from near.
func (a *axis) values(near float64, rng *rand.Rand) []float64 {
	var values []float64
	count := feasible.Count(a.Field)
	if count <= everyValue || a.Kind == problem.Enum && count <= 8*everyValue {
		for i := range int(count) {
			values = append(values, feasible.Nth(a.Field, i))
		}
		return values
	}
	const spread = 10
	values = append(values, feasible.At(a.Field, 0), feasible.At(a.Field, 1))
	for i := range spread {
		values = append(values, feasible.At(a.Field, (float64(i)+rng.Float64())/spread))
	}
	if a.Kind == problem.Int {
		for _, x := range values[2:] {
			values = append(values, math.Exp2(math.Round(math.Log2(max(x, 1)))))
		}
	}
	if feasible.IsRange(a.Field) && !math.IsNaN(near) {
		values = append(values, near)
		for step := 0.1; step > 0.001; step /= 3 {
			values = append(values, feasible.At(a.Field, a.position(near)+step*rng.Float64()), feasible.At(a.Field, a.position(near)-step*rng.Float64()))
		}
		if a.Kind == problem.Int {
			values = append(values, near-1, near+1)
		}
	}
	slices.Sort(values)
	return slices.DeleteFunc(slices.Compact(values), func(x float64) bool { return feasible.IsRange(a.Field) && (x < a.Min || x > a.Max) })
}

// contextAxes returns the axes of the contexts. An attribute's range is that of
// the inputs known so far.
func (s *Search) contextAxes() []gp.Axis {
	var axes []gp.Axis
	for i, attribute := range s.spec.Attributes {
		f := attribute.Field
		least, most := math.Inf(1), math.Inf(-1)
		for _, in := range s.contexts {
			if x := in.x[i]; !math.IsNaN(x) {
				least, most = min(least, x), max(most, x)
			}
		}
		if feasible.IsRange(f) {
			f.Kind, f.Min, f.Max = problem.Float, min(least, most), most
			f.Log = least > 0 && (f.Log || most >= 100*least)
		}
		a := newAxis(f)
		model := gp.Axis{Weights: []float64{totalWeight / float64(len(s.spec.Attributes))}}
		if least < most {
			model = a.model(model.Weights[0])
		}
		if describe := model.Describe; describe != nil && feasible.IsRange(f) {
			// Beyond the range, nothing is known that its ends do not tell.
			model.Describe = func(x float64) [gp.MostFeatures]float64 { return describe(min(max(x, least), most)) }
		}
		axes = append(axes, model)
	}
	input, host := gp.Axis{Weights: []float64{0.3}}, gp.Axis{Weights: []float64{0.5}}
	if len(s.spec.Attributes) > 0 {
		input.Weights[0] = 0.01
	}
	return append(axes, input, host)
}
