package search

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/attune/attune/problem"
)

// A Space is the set of configurations to search.
type Space struct {
	Spec *problem.Spec
	// Allowed is a constraint on complete configurations; nil allows all.
	Allowed func(problem.Configuration) bool
}

func (s Space) allows(c problem.Configuration) bool { return s.Allowed == nil || s.Allowed(c) }

// count returns the number of values that p has, which is +Inf for a float.
func count(p problem.Parameter) float64 {
	switch {
	case p.Kind == problem.Enum:
		return float64(len(p.Values))
	case p.Kind == problem.Bool:
		return 2
	case p.Kind == problem.Int || p.Min == p.Max:
		return p.Max - p.Min + 1
	}
	return math.Inf(1)
}

func isNumber(p problem.Parameter) bool { return p.Kind == problem.Int || p.Kind == problem.Float }

// All returns every configuration, or false if there are more than limit.
func (s Space) All(limit int) ([]problem.Configuration, bool) {
	// Constraints can only be checked at the end, and may rule out most.
	const slack = 16
	all := []problem.Configuration{{}}
	for _, p := range s.Spec.Parameters {
		var next []problem.Configuration
		for _, c := range all {
			if !p.InEffect(c) {
				next = append(next, c)
				continue
			}
			if float64(len(next))+count(p) > float64(slack*limit) {
				return nil, false
			}
			for i := range int(count(p)) {
				x := float64(i)
				if isNumber(p) {
					x += p.Min
				}
				next = append(next, c.With(p.Name, p.Value(x)))
			}
		}
		all = next
	}
	all = slices.DeleteFunc(all, func(c problem.Configuration) bool { return !s.allows(c) })
	if len(all) > limit {
		return nil, false
	}
	return all, true
}

// position maps a number in p's range onto 0 to 1, by its logarithm if p says
// so, and at is the inverse.
func position(p problem.Parameter, x float64) float64 {
	switch {
	case p.Min == p.Max:
		return 0
	case p.Log:
		return math.Log(x/p.Min) / math.Log(p.Max/p.Min)
	}
	return (x - p.Min) / (p.Max - p.Min)
}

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
	switch {
	case !isNumber(p):
		return p.Value(float64(rng.IntN(int(count(p)))))
	case p.Kind == problem.Int && !p.Log:
		return p.Value(p.Min + math.Floor(rng.Float64()*count(p)))
	}
	return at(p, rng.Float64())
}

// nudge returns a value near v, at a scale that is itself drawn at random.
func nudge(p problem.Parameter, v problem.Value, rng *rand.Rand) problem.Value {
	if !isNumber(p) {
		return randomValue(p, rng)
	}
	step := rng.NormFloat64() * [...]float64{0.06, 0.15, 0.35}[rng.IntN(3)]
	next := at(p, position(p, v.Float())+step)
	if next == v && p.Kind == problem.Int {
		next = p.Value(min(max(v.Float()+math.Copysign(1, step), p.Min), p.Max))
	}
	return next
}

// tries bounds the attempts at meeting the constraint by chance.
const tries = 200

// Random returns a uniformly drawn configuration, or false if it finds none
// that the constraint allows.
func (s Space) Random(rng *rand.Rand) (problem.Configuration, bool) {
	for range tries {
		var c problem.Configuration
		for _, p := range s.Spec.Parameters {
			if p.InEffect(c) {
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
			if p.InEffect(c) && count(p) > 1 && (!p.Primary || rng.IntN(4) == 0) {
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
