// Package feasible holds a problem's configurations as points, and finds those
// that meet a constraint, however few they are.
package feasible

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/attune/attune/internal/lists"
	"github.com/attune/attune/problem"
)

// A Point is a configuration as [problem.Field.Number] encodes it: a number for
// each parameter, which is NaN where the parameter is not in effect.
type Point []float64

// Key returns a text that only equal points share.
func (p Point) Key() string {
	key := make([]byte, 0, 8*len(p))
	for _, x := range p {
		key = binary.LittleEndian.AppendUint64(key, math.Float64bits(x+0))
	}
	return string(key)
}

// A Space is all the configurations of a problem, before any constraint.
type Space struct {
	Parameters []problem.Parameter
	when       [][]condition // by parameter
	// governs marks the parameters on which others' conditions depend.
	governs []bool
}

type condition struct {
	parameter int
	in        []float64
}

// NewSpace returns the space of some parameters.
func NewSpace(parameters []problem.Parameter) *Space {
	s := &Space{Parameters: parameters, when: make([][]condition, len(parameters)), governs: make([]bool, len(parameters))}
	for i, p := range parameters {
		for _, c := range p.When {
			on := slices.IndexFunc(parameters, func(q problem.Parameter) bool { return q.Name == c.Parameter })
			s.when[i] = append(s.when[i], condition{on, lists.Map(c.In, parameters[on].Number)})
			s.governs[on] = true
		}
	}
	return s
}

// Point returns the point of a complete configuration.
func (s *Space) Point(c problem.Configuration) Point {
	p := make(Point, len(s.Parameters))
	for i, q := range s.Parameters {
		p[i] = q.Number(c.Get(q.Name))
	}
	return p
}

// Configuration is the inverse of Point.
func (s *Space) Configuration(p Point) problem.Configuration {
	var c problem.Configuration
	for i, q := range s.Parameters {
		c = c.With(q.Name, q.Value(p[i]))
	}
	return c
}

func (s *Space) inEffect(p Point, i int) bool {
	for _, c := range s.when[i] {
		if !slices.Contains(c.in, p[c.parameter]) {
			return false
		}
	}
	return true
}

// Fill makes p complete. Parameters that are not in effect lose their values,
// and those that lack one get it from the function.
func (s *Space) Fill(p Point, value func(parameter int) float64) {
	for i := range p {
		if !s.inEffect(p, i) {
			p[i] = math.NaN()
		} else if math.IsNaN(p[i]) {
			p[i] = value(i)
		}
	}
}

// Set gives one parameter of p a value. Others that come into effect by it take
// their defaults.
func (s *Space) Set(p Point, parameter int, x float64) {
	p[parameter] = x
	if s.governs[parameter] {
		s.Fill(p, func(i int) float64 { return s.Parameters[i].Number(s.Parameters[i].Start()) })
	}
}

// Make returns a point whose values come from the function.
func (s *Space) Make(value func(parameter int) float64) Point {
	p := slices.Repeat(Point{math.NaN()}, len(s.Parameters))
	s.Fill(p, value)
	return p
}

// Random returns a point whose values are drawn evenly.
func (s *Space) Random(rng *rand.Rand) Point {
	return s.Make(func(i int) float64 { return At(s.Parameters[i].Field, rng.Float64()) })
}

// size returns the number of points, or +Inf if that is more than limit.
func (s *Space) size(limit float64) float64 {
	p := make(Point, len(s.Parameters))
	var from func(i int) float64
	from = func(i int) float64 {
		if i == len(p) {
			return 1
		}
		f := s.Parameters[i].Field
		p[i] = math.NaN()
		switch {
		case !s.inEffect(p, i):
			return from(i + 1)
		case !s.governs[i] || Count(f) > limit:
			return Count(f) * from(i+1)
		}
		sum := 0.0
		for k := 0; k < int(Count(f)) && sum <= limit; k++ {
			p[i] = Nth(f, k)
			sum += from(i + 1)
		}
		return sum
	}
	if n := from(0); n <= limit {
		return n
	}
	return math.Inf(1)
}

// IsRange reports whether f is a range of numbers.
func IsRange(f problem.Field) bool { return f.Kind == problem.Int || f.Kind == problem.Float }

// Count returns the number of values that f has, which is +Inf for reals.
func Count(f problem.Field) float64 {
	switch {
	case f.Kind == problem.Enum:
		return float64(len(f.Values))
	case f.Kind == problem.Bool:
		return 2
	case f.Kind == problem.Int || f.Min == f.Max:
		return f.Max - f.Min + 1
	}
	return math.Inf(1)
}

// Nth returns one of the Count values of f.
func Nth(f problem.Field, n int) float64 {
	if IsRange(f) {
		return f.Min + float64(n)
	}
	return float64(n)
}

// Position maps a number in f's range onto 0 to 1, by its logarithm if f says so.
func Position(f problem.Field, x float64) float64 {
	switch {
	case f.Min == f.Max:
		return 0
	case f.Log:
		return math.Log(x/f.Min) / math.Log(f.Max/f.Min)
	}
	return (x - f.Min) / (f.Max - f.Min)
}

// At returns the value of f at a position, which is clamped to 0 to 1.
func At(f problem.Field, position float64) float64 {
	position = min(max(position, 0), 1)
	x := f.Min + position*(f.Max-f.Min)
	switch {
	case f.Log && IsRange(f):
		x = f.Min * math.Pow(f.Max/f.Min, position)
	case f.Kind != problem.Float:
		return Nth(f, 0) + min(math.Floor(position*Count(f)), Count(f)-1)
	}
	if f.Kind == problem.Int {
		x = math.Round(x)
	}
	return min(max(x, f.Min), f.Max)
}
