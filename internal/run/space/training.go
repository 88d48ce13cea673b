package space

import (
	"math"
	"math/rand/v2"

	"github.com/attune/attune/problem"
)

// Define completes a definition with the space's name, parameters, fallbacks and
// attributes. callOf returns the call that an input stands for.
func Define[In, C, P any](s *Space[C, P], callOf func(In) C, d problem.Definition[In]) *problem.Problem {
	d.Name, d.Parameters, d.Optional, d.Library = s.Problem, s.Parameters, true, true
	for _, a := range s.Attributes {
		field := problem.Field{Name: a.Name, Kind: problem.Float, Log: a.Log}
		if a.Whole {
			field.Kind = problem.Int
		}
		d.Attributes = append(d.Attributes, problem.AttributeOf[In]{
			Attribute: problem.Attribute{Field: field, Levels: a.levels()},
			Of:        func(in In, level int) float64 { return a.Of(callOf(in), level) },
		})
	}
	spec := problem.Spec{Parameters: s.Parameters}
	for _, text := range s.Fallback {
		c, err := problem.ParseValues(text)
		if err != nil {
			panic(err)
		}
		d.Fallbacks = append(d.Fallbacks, spec.Complete(c))
	}
	return problem.MustDefine(d)
}

// Plan returns the plan of a configuration, and panics if there is none such.
func (s *Space[C, P]) Plan(configuration string) *P {
	c := s.Choice(configuration)
	if c == nil {
		panic(s.Problem + " has no configuration " + configuration)
	}
	return &c.Plan
}

// Allot starts a recipe with "processors": mostly all, and else some.
func Allot(d problem.Draw) problem.Values {
	processors := d.Processors
	if processors > 1 && d.Rand.IntN(4) == 0 {
		processors = int(LogUniform(d.Rand, 1, float64(processors)))
	}
	return problem.Values{}.WithInt("processors", processors)
}

// Pick returns one of the values at random.
func Pick[T any](r *rand.Rand, among ...T) T { return among[r.IntN(len(among))] }

// LogUniform returns a number whose logarithm is uniformly distributed.
func LogUniform(r *rand.Rand, least, most float64) float64 {
	return least * math.Pow(most/least, r.Float64())
}

// Numeric reports whether a column holds numbers.
func Numeric(c *problem.Column) bool { return len(c.Ints)+len(c.Floats) > 0 }

// Cut fills dst with a random stretch of a numeric column, which repeats if it is
// too short. The values are scaled into [−1, 1], and missing ones become 0.
func Cut(dst []float64, c *problem.Column, r *rand.Rand) {
	start, most := r.IntN(max(1, c.Len()-len(dst)+1)), 0.0
	for i := range dst {
		if at := (start + i) % c.Len(); len(c.Ints) > 0 {
			dst[i] = float64(c.Ints[at])
		} else {
			dst[i] = Ratio(c.Floats[at], 1)
		}
		most = max(most, math.Abs(dst[i]))
	}
	for i := range dst {
		dst[i] = Ratio(dst[i], most)
	}
}
