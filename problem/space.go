package problem

import (
	"fmt"
	"math"
	"slices"
	"strconv"
)

// Start returns the parameter's default, or what stands in for one.
func (p Parameter) Start() Value {
	switch {
	case p.Default.kind != 0:
		return p.Default
	case p.Kind == Enum || p.Kind == Bool:
		return p.Value(0)
	case p.Log:
		return p.Value(math.Sqrt(p.Min * p.Max))
	}
	return p.Value((p.Min + p.Max) / 2)
}

// InEffect reports whether the parameter's conditions hold in c.
func (p Parameter) InEffect(c Configuration) bool {
	for _, condition := range p.When {
		if !slices.Contains(condition.In, c.Get(condition.Parameter)) {
			return false
		}
	}
	return true
}

// Complete returns c with exactly the parameters that are in effect: missing
// ones get their defaults, and all others are left out.
func (s *Spec) Complete(c Configuration) Configuration {
	var out Configuration
	for _, p := range s.Parameters {
		if !p.InEffect(out) {
			continue
		}
		v := c.Get(p.Name)
		if v.kind == 0 {
			v = p.Start()
		}
		out = out.With(p.Name, v)
	}
	return out
}

// Check returns an error that names the parameter unless every value of c
// belongs to a parameter and is in its domain.
func (s *Spec) Check(c Configuration) error {
	for name, v := range c.All() {
		i := slices.IndexFunc(s.Parameters, func(p Parameter) bool { return p.Name == name })
		if i < 0 {
			return fmt.Errorf("problem %q has no parameter %q", s.Name, name)
		}
		if err := s.Parameters[i].Check(v); err != nil {
			return fmt.Errorf("problem %q: parameter %w", s.Name, err)
		}
	}
	return nil
}

// Baselines returns each combination of the primary parameters, with all
// others at their defaults. The first is the default configuration.
func (s *Spec) Baselines() []Configuration {
	all := []Configuration{s.Complete(Configuration{})}
	for _, p := range s.Parameters {
		if !p.Primary {
			continue
		}
		count := len(p.Values)
		if p.Kind == Bool {
			count = 2
		}
		for _, base := range all {
			for i := range count {
				c := s.Complete(base.With(p.Name, p.Value(float64(i))))
				if !slices.ContainsFunc(all, c.Equal) {
					all = append(all, c)
				}
			}
		}
	}
	return all
}

// A Step of a selector names the algorithm for sizes up to a cut-off.
type Step struct {
	UpTo      int // ignored in the last step, which takes all larger sizes
	Algorithm string
}

// A Selector is a list of ascending size cut-offs, each naming the algorithm
// for a recursive call of that size. A selector "small" of three steps becomes
// the parameters small1, small1_upto, small2, small2_upto and small3.
type Selector struct {
	Name       string
	Algorithms []string
	Min, Max   int    // the range of each cut-off
	Default    []Step // also fixes the number of steps
	When       []Condition
}

func (s Selector) names(step int) (algorithm, upTo string) {
	algorithm = s.Name + strconv.Itoa(step+1)
	return algorithm, algorithm + "_upto"
}

// Parameters returns the parameters that the selector stands for.
func (s Selector) Parameters() []Parameter {
	var all []Parameter
	for i, step := range s.Default {
		algorithm, upTo := s.names(i)
		all = append(all, Parameter{
			Field:   Field{Name: algorithm, Kind: Enum, Values: s.Algorithms},
			Default: EnumValue(step.Algorithm), When: s.When,
		})
		if i < len(s.Default)-1 {
			all = append(all, Parameter{
				Field:   Field{Name: upTo, Kind: Int, Min: float64(s.Min), Max: float64(s.Max), Log: true},
				Default: IntValue(int64(step.UpTo)), When: s.When,
			})
		}
	}
	return all
}

// Ascending is the selector's constraint: it reports whether no cut-off in c
// is below the one before.
func (s Selector) Ascending(c Configuration) bool {
	last := 0
	for i := range len(s.Default) - 1 {
		_, upTo := s.names(i)
		if c.Int(upTo) < last {
			return false
		}
		last = c.Int(upTo)
	}
	return true
}

// Pick returns the algorithm that c names for a call of the given size.
func (s Selector) Pick(c Configuration, size int) string {
	for i := 0; ; i++ {
		algorithm, upTo := s.names(i)
		if i >= len(s.Default)-1 || size <= c.Int(upTo) {
			return c.Enum(algorithm)
		}
	}
}
