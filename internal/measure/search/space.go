package search

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/attune/attune/internal/measure/feasible"
	"github.com/attune/attune/problem"
)

// A Space is the set of configurations to search.
type Space struct {
	Spec *problem.Spec
	// Allowed is a constraint on complete configurations; nil allows all.
	Allowed func(problem.Configuration) bool
	// Held names the parameters that draws and mutations leave alone.
	Held []string
}

func (s Space) allows(c problem.Configuration) bool { return s.Allowed == nil || s.Allowed(c) }

// finder returns one that checks all of a space of up to limit configurations.
func (s Space) finder(limit int, rng *rand.Rand) *feasible.Finder {
	return &feasible.Finder{Space: feasible.NewSpace(s.Spec.Parameters), Allowed: s.allows, Rand: rng, Limit: limit}
}

func configurations(f *feasible.Finder, points []feasible.Point) []problem.Configuration {
	all := make([]problem.Configuration, len(points))
	for i, p := range points {
		all[i] = f.Space.Configuration(p)
	}
	return all
}

// All returns every configuration, or false if there are more than limit.
func (s Space) All(limit int) ([]problem.Configuration, bool) {
	// Constraints can only be checked at the end, and may rule out most.
	const slack = 16
	f := s.finder(slack*limit, nil)
	points, whole := f.All(limit)
	return configurations(f, points), whole
}

// find returns up to n configurations, however few the constraint allows.
func (s Space) find(n int, rng *rand.Rand) []problem.Configuration {
	// The search is one of many, and can do without, so this does not look for long.
	f := s.finder(feasible.Checks/64, rng)
	points, _, _ := f.Find(n)
	return configurations(f, points)
}

// at is the inverse of [feasible.Position].
func at(p problem.Parameter, u float64) problem.Value {
	x := p.Min + u*(p.Max-p.Min)
	if p.Log {
		x = p.Min * math.Pow(p.Max/p.Min, u)
		// Nearby values cannot be told apart under noise. Four to an octave,
		// powers of two among them, let different searches meet.
		if p.Kind == problem.Int {
			step := math.Max(1, math.Exp2(math.Floor(math.Log2(x))-2))
			x = math.Round(x/step) * step
		}
	}
	return p.Value(min(max(x, p.Min), p.Max))
}

func randomValue(p problem.Parameter, rng *rand.Rand) problem.Value {
	if !p.Log {
		return p.Value(feasible.At(p.Field, rng.Float64()))
	}
	return at(p, rng.Float64())
}

// nudge returns a value near v, at a scale that is itself drawn at random.
func nudge(p problem.Parameter, v problem.Value, rng *rand.Rand) problem.Value {
	if !feasible.IsRange(p.Field) {
		return randomValue(p, rng)
	}
	step := rng.NormFloat64() * [...]float64{0.06, 0.15, 0.35}[rng.IntN(3)]
	next := at(p, feasible.Position(p.Field, v.Float())+step)
	if next == v && p.Kind == problem.Int {
		next = p.Value(min(max(v.Float()+math.Copysign(1, step), p.Min), p.Max))
	}
	return next
}

// tries bounds the attempts at meeting the constraint by chance.
const tries = 200

// Random returns a uniformly drawn configuration, or false if a few draws give
// none that the constraint allows.
func (s Space) Random(rng *rand.Rand) (problem.Configuration, bool) {
	for range tries {
		var c problem.Configuration
		for _, p := range s.Spec.Parameters {
			if p.InEffect(c) && slices.Contains(s.Held, p.Name) {
				c = c.With(p.Name, p.Start())
			} else if p.InEffect(c) {
				c = c.With(p.Name, randomValue(p, rng))
			}
		}
		if s.allows(c) {
			return c, true
		}
	}
	return problem.Configuration{}, false
}

// mutate changes one parameter of c, and now and then more.
func (s Space) mutate(c problem.Configuration, rng *rand.Rand) problem.Configuration {
	for {
		var open []problem.Parameter
		for _, p := range s.Spec.Parameters {
			// The primary parameters have all been tried already, so they are
			// worth a change less often.
			if p.InEffect(c) && feasible.Count(p.Field) > 1 && !slices.Contains(s.Held, p.Name) && (!p.Primary || rng.IntN(4) == 0) {
				open = append(open, p)
			}
		}
		if len(open) > 0 {
			p := open[rng.IntN(len(open))]
			c = s.Spec.Complete(c.With(p.Name, nudge(p, c.Get(p.Name), rng)))
		}
		if rng.IntN(5) < 3 {
			return c
		}
	}
}

// cross takes each parameter from either of two configurations.
func (s Space) cross(a, b problem.Configuration, rng *rand.Rand) problem.Configuration {
	for name, v := range b.All() {
		if a.Get(name).Kind() == 0 || rng.IntN(2) == 0 {
			a = a.With(name, v)
		}
	}
	return s.Spec.Complete(a)
}
