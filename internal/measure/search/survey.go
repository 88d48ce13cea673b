package search

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/attune/attune/problem"
)

const (
	// A survey runs surveyField configurations on each input, and ends at
	// mostReadings, where a fit takes a tenth of a second.
	surveyField  = 6
	mostReadings = 900
	// It is blind up to firstFit readings, and then fits again whenever they
	// have grown by a half. The shape is settled from settledAt on.
	firstFit  = 96
	settledAt = 500
	// worstLoss bounds a loss, so that hopeless runs do not bend the surface.
	worstLoss = 2.5
	// daring is the expected loss that makes a configuration e times less likely
	// to be tried.
	daring = 0.12
	// steps is the length of a climb on the surface.
	steps = 60

	// A landmark must add leastGain to the share of the oracle that the surface
	// expects, and rest on readingsEach readings.
	leastGain     = 0.001
	readingsEach  = 20
	mostLandmarks = 20
)

// A Survey finds landmarks for all inputs at once. Where runs are few, that goes
// further than a search on each kind of input, since the best parameters tend to
// change gradually with the attributes. It runs a few configurations on each of
// many inputs, fits one surface to them, and proposes what is best on it.
type Survey struct {
	space Space
	rng   *rand.Rand
	// attributes holds the range of each, in the form that position takes.
	attributes []problem.Parameter
	surface    surface
	// leaders holds the best configuration that ran on each input.
	leaders []problem.Configuration
}

// NewSurvey starts a survey. The examples hold the attributes of some inputs, as
// [problem.Field.Number] encodes them; there must be at least one attribute.
func NewSurvey(space Space, examples [][]float64, rng *rand.Rand) *Survey {
	s := &Survey{space: space, rng: rng}
	for i, a := range space.Spec.Attributes {
		a.Min, a.Max = math.Inf(1), math.Inf(-1)
		for _, example := range examples {
			if x := example[i]; x-x == 0 {
				a.Min, a.Max = min(a.Min, x), max(a.Max, x)
			}
		}
		a.Log = a.Log && a.Min > 0
		s.attributes = append(s.attributes, problem.Parameter{Field: a.Field})
		s.surface.unorderedInput = append(s.surface.unorderedInput, !isNumber(s.attributes[i]))
	}
	for _, p := range space.Spec.Parameters {
		s.surface.unorderedConfiguration = append(s.surface.unorderedConfiguration, !isNumber(p))
	}
	return s
}

func coordinate(p problem.Parameter, x float64) float64 {
	if isNumber(p) && x == x {
		x = position(p, x)
	}
	if math.IsInf(x, 0) {
		return math.NaN()
	}
	return x
}

func (s *Survey) input(attributes []float64) point {
	at := make(point, len(attributes))
	for i, a := range s.attributes {
		at[i] = coordinate(a, attributes[i])
	}
	return at
}

func (s *Survey) configuration(c problem.Configuration) point {
	at := make(point, len(s.space.Spec.Parameters))
	for i, p := range s.space.Spec.Parameters {
		at[i] = coordinate(p, p.Number(c.Get(p.Name)))
	}
	return at
}

// Done reports whether the survey has no use for more runs.
func (s *Survey) Done() bool { return len(s.surface.readings) >= mostReadings }

// Field returns the configurations to run on an input: mostly promising ones, and
// some at random.
func (s *Survey) Field(attributes []float64) []problem.Configuration {
	var field []problem.Configuration
	if s.surface.weights != nil {
		met, losses := s.climb(s.input(attributes))
		for range min(surveyField-1, len(met)) {
			// The least loss under Gumbel noise is a draw by the exponential of the loss.
			best, least := 0, math.Inf(1)
			for i, loss := range losses {
				if loss += daring * math.Log(s.rng.ExpFloat64()); loss < least {
					best, least = i, loss
				}
			}
			field, losses[best] = append(field, met[best]), math.Inf(1)
		}
	}
	for range surveyField - len(field) {
		if c, ok := s.space.Random(s.rng); ok {
			field = union(field, []problem.Configuration{c})
		}
	}
	return field
}

// climb looks for the least loss on the surface, and returns what it met.
func (s *Survey) climb(input point) (met []problem.Configuration, losses []float64) {
	expect, best := s.surface.on(input), 0
	for step := range 2 * steps {
		c, ok := s.leaders[s.rng.IntN(len(s.leaders))], true
		if step >= steps/2 {
			c = s.space.mutate(met[best], s.rng)
			ok = s.space.allows(c)
		} else if step%3 == 2 {
			c, ok = s.space.Random(s.rng)
		}
		if ok && !slices.ContainsFunc(met, c.Equal) {
			met, losses = append(met, c), append(losses, expect(s.configuration(c)))
			if losses[len(met)-1] < losses[best] {
				best = len(met) - 1
			}
		}
	}
	return met, losses
}

// Add records the share of the best fitness that each of a field reached on an
// input; 0 if it did not run.
func (s *Survey) Add(attributes []float64, field []problem.Configuration, shares []float64) {
	if len(field) < 2 || slices.Max(shares) <= 0 {
		return
	}
	f := &s.surface
	for i, c := range field {
		f.readings = append(f.readings, reading{len(f.inputs), s.configuration(c), min(-math.Log(max(shares[i], 0)), worstLoss)})
	}
	f.inputs, s.leaders = append(f.inputs, s.input(attributes)), append(s.leaders, field[slices.Index(shares, slices.Max(shares))])
	if len(f.readings) >= max(firstFit, len(f.weights)*3/2) {
		s.fit()
	}
}

func (s *Survey) fit() {
	shapes := []shape{s.surface.shape}
	if len(s.surface.readings) < settledAt {
		shapes = nil
		for _, reach := range []float64{0.35, 0.7, 1.4} {
			for _, noise := range []float64{0.0005, 0.005, 0.05} {
				shapes = append(shapes, shape{reach, noise})
			}
		}
	}
	s.surface.fit(shapes)
}

// Landmarks returns a few configurations of which one should be near the best on
// every input, in the order of what each adds. They are only expected to be good.
func (s *Survey) Landmarks() []problem.Configuration {
	f := &s.surface
	if len(f.readings) < readingsEach {
		return nil
	}
	if len(f.weights) < len(f.readings) {
		s.fit()
	}
	var candidates []problem.Configuration
	for _, input := range f.inputs {
		met, losses := s.climb(input)
		best := slices.Index(losses, slices.Min(losses))
		candidates = union(candidates, met[best:best+1])
	}
	shares := make([][]float64, len(f.inputs))
	for i, input := range f.inputs {
		expect := f.on(input)
		for _, c := range candidates {
			shares[i] = append(shares[i], expect(s.configuration(c)))
		}
		least := slices.Min(shares[i])
		for c, loss := range shares[i] {
			shares[i][c] = math.Exp(least - loss)
		}
	}
	var landmarks []problem.Configuration
	for _, c := range cover(shares, min(mostLandmarks, len(f.readings)/readingsEach)) {
		landmarks = append(landmarks, candidates[c])
	}
	return landmarks
}

// cover picks up to most columns, each the one that most raises the mean over the
// rows of the greatest share picked.
func cover(shares [][]float64, most int) []int {
	var picked []int
	reached := make([]float64, len(shares))
	for len(picked) < most {
		gains := make([]float64, len(shares[0]))
		for i, row := range shares {
			for c, share := range row {
				gains[c] += max(0, share-reached[i]) / float64(len(shares))
			}
		}
		best := slices.Index(gains, slices.Max(gains))
		if gains[best] < leastGain {
			break
		}
		picked = append(picked, best)
		for i, row := range shares {
			reached[i] = max(reached[i], row[best])
		}
	}
	return picked
}
