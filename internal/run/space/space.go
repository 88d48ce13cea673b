// Package space lets a numerical problem state its parameters and attributes
// once, for both its dispatcher and its training.
package space

import (
	"math"
	"math/rand/v2"

	"github.com/attune/attune/internal/run/parallel"
	"github.com/attune/attune/internal/run/registry"
	"github.com/attune/attune/problem"
)

// sampledLevels is the number of levels of a sampled attribute.
const sampledLevels = 3

// An Attribute is a property of a call C, and how to compute it.
type Attribute[C any] struct {
	Name string
	// Whole says that it is an integer, and Log that it matters by its ratios.
	Whole, Log bool
	Sampled    bool
	Of         func(c C, level int) float64
}

// A Space holds what is known of a call C, and what may be chosen for it. P is a
// configuration in the form that runs.
type Space[C, P any] struct {
	registry.Slot[P]
	Attributes []Attribute[C]
	// Parameters starts with the algorithm and the workers.
	Parameters []problem.Parameter
}

// New returns the space of a problem. Its parameters are the algorithm,
// "workers", and the given ints and bools. plan reads a complete configuration.
func New[C, P any](name string, algorithms, fallback []string, attributes []Attribute[C], parameters []problem.Parameter, plan func(problem.Configuration) P) *Space[C, P] {
	s := &Space[C, P]{Attributes: attributes}
	s.Parameters = append([]problem.Parameter{
		{Field: problem.Field{Name: problem.AlgorithmParameter, Kind: problem.Enum, Values: algorithms}, Primary: true},
		{Field: problem.Field{Name: "workers", Kind: problem.Enum, Values: []string{"many", "one"}}, Primary: true},
	}, parameters...)
	s.Problem, s.Algorithms, s.Fallback = name, algorithms, fallback
	for _, a := range attributes {
		s.Slot.Attributes = append(s.Slot.Attributes, registry.Attribute{Name: a.Name, Levels: a.levels()})
	}
	s.Parse = func(algorithm int, settings *registry.Settings) P {
		c := problem.Configuration{}.WithEnum(problem.AlgorithmParameter, algorithms[algorithm])
		for _, p := range s.Parameters[1:] {
			switch {
			case !p.InEffect(c):
			case p.Kind == problem.Enum:
				c = c.WithEnum(p.Name, p.Values[settings.Enum(p.Name, 0, p.Values...)])
			case p.Kind == problem.Bool:
				c = c.WithBool(p.Name, settings.Bool(p.Name, p.Default.Bool()))
			default:
				c = c.WithInt(p.Name, settings.Int(p.Name, int(p.Default.Int()), int(p.Min), int(p.Max)))
			}
		}
		return plan(c)
	}
	return s
}

func (a Attribute[C]) levels() int {
	if a.Sampled {
		return sampledLevels
	}
	return 0
}

// Int returns an int parameter. One with a wide range is logarithmic.
func Int(name string, def, least, most int, when []problem.Condition) problem.Parameter {
	return problem.Parameter{
		Field:   problem.Field{Name: name, Kind: problem.Int, Min: float64(least), Max: float64(most), Log: least > 0 && most >= 8*least},
		Default: problem.IntValue(int64(def)), When: when,
	}
}

// Bool returns a bool parameter, both of whose values are always measured.
func Bool(name string, def bool, when []problem.Condition) problem.Parameter {
	return problem.Parameter{Field: problem.Field{Name: name, Kind: problem.Bool}, Default: problem.BoolValue(def), When: when, Primary: true}
}

// Processors returns how many workers a call may have, given its option Workers.
func Processors(workers int) int {
	if workers > 0 {
		return min(workers, parallel.Procs())
	}
	return parallel.Procs()
}

// A Sample summarises some values. What it tells does not depend on their unit.
type Sample struct{ n, zeros, sum, squares, least, most float64 }

// Add takes in one value.
func (s *Sample) Add(x float64) {
	if s.n == 0 || x < s.least {
		s.least = x
	}
	if s.n == 0 || x > s.most {
		s.most = x
	}
	if x == 0 {
		s.zeros++
	}
	s.n, s.sum, s.squares = s.n+1, s.sum+x, s.squares+x*x
}

// RMS returns the root of the mean square.
func (s *Sample) RMS() float64 { return math.Sqrt(s.squares / s.n) }

// Deviation returns the standard deviation ÷ the RMS.
func (s *Sample) Deviation() float64 {
	return math.Sqrt(Ratio(max(0, s.squares-s.sum*s.sum/s.n), s.squares))
}

// Range returns the greatest value less the least, ÷ the RMS.
func (s *Sample) Range() float64 { return Ratio(s.most-s.least, s.RMS()) }

// Zeros returns the share of zeros.
func (s *Sample) Zeros() float64 { return s.zeros / s.n }

// Ratio returns a ÷ b, or 0 if that is not finite.
func Ratio(a, b float64) float64 {
	if r := a / b; r-r == 0 {
		return r
	}
	return 0
}

// Sampler returns the generator that picks samples, the same ones every time.
func Sampler() rand.PCG { return *rand.NewPCG(1, 2) }

// Below returns a random index below n.
func Below(r *rand.PCG, n int) int { return int(float64(r.Uint64()>>12) / (1 << 52) * float64(n)) }
