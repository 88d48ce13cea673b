package tabular

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/attune/attune/learners"
	"github.com/attune/attune/model"
	"github.com/attune/attune/problem"
)

const (
	mostReserves = 8
	// Reserves are sought for so many imagined inputs, among the neighbours of the
	// first configuration and so many random ones.
	probeInputs      = 256
	randomCandidates = 500
)

// Complete prepares the table of a user's problem for a predictor that must answer
// by itself, with no dispatcher to try a ranking in turn. The table's configurations
// are given, and usable says which others may be chosen.
//
// It states the constraints. Where they would forbid all configurations on some
// input, such as one that is smaller than any measured, it appends reserves that
// they allow there, as never measured.
func Complete(t *learners.Table, p *problem.Problem, configurations []problem.Configuration, usable func(problem.Configuration) bool) {
	t.FirstOnly = true
	t.Recurring = len(p.Inputs) > 0 || repeatsValues(t)
	if p.Constraints == nil || len(t.Rows) == 0 || len(configurations) == 0 {
		return
	}
	for _, c := range configurations {
		t.Constraints = append(t.Constraints, p.Constraints(c))
	}
	for _, c := range reserves(t, p, configurations[0], usable) {
		t.Configurations, t.Constraints = append(t.Configurations, Configuration(c)), append(t.Constraints, p.Constraints(c))
		for i := range t.Rows {
			row := &t.Rows[i]
			row.Fitness = append(row.Fitness, math.NaN())
			if row.Censored != nil {
				row.Censored = append(row.Censored, false)
			}
			if row.Accuracy != nil {
				row.Accuracy = append(row.Accuracy, math.NaN())
			}
		}
	}
	// Measurements may be older than a constraint.
	for _, row := range t.Rows {
		for k := range row.Fitness {
			if t.Forbids(k, row.Values) {
				row.Fitness[k] = math.Inf(1)
			}
		}
	}
}

// repeatsValues reports whether every free attribute seems to be drawn from a list.
func repeatsValues(t *learners.Table) bool {
	for j, a := range t.Attributes {
		values := map[uint64]bool{}
		for _, row := range t.Rows {
			values[math.Float64bits(row.Values[j])] = true
		}
		if a.Level == 0 && a.Categories() == 0 && 2*len(values) > len(t.Rows) {
			return false
		}
	}
	return true
}

func reserves(t *learners.Table, p *problem.Problem, first problem.Configuration, usable func(problem.Configuration) bool) []problem.Configuration {
	random := rand.New(rand.NewPCG(1, 1))
	unserved := probes(t, p, random)
	for _, constraints := range t.Constraints {
		unserved = forbidding(constraints, unserved)
	}
	if len(unserved) == 0 {
		return nil
	}
	candidates := slices.DeleteFunc(variations(&p.Spec, first, random), func(c problem.Configuration) bool { return !usable(c) })
	var chosen []problem.Configuration
	for len(chosen) < mostReserves {
		best, left := -1, unserved
		for i, c := range candidates {
			if rest := forbidding(p.Constraints(c), unserved); len(rest) < len(left) {
				best, left = i, rest
			}
		}
		if best < 0 {
			break
		}
		chosen, unserved = append(chosen, candidates[best]), left
	}
	return chosen
}

// forbidding returns the inputs on which one of the constraints is broken.
func forbidding(constraints []model.Constraint, inputs [][]float64) [][]float64 {
	return slices.DeleteFunc(slices.Clone(inputs), func(values []float64) bool { return !model.Forbids(constraints, values) })
}

// probes returns the attributes of imagined inputs: those of a measured one, of
// which some are changed to anything from 0 to far beyond it.
func probes(t *learners.Table, p *problem.Problem, random *rand.Rand) [][]float64 {
	inputs, readings := make([][]float64, probeInputs), p.Readings()
	for i := range inputs {
		inputs[i] = slices.Clone(t.Rows[random.IntN(len(t.Rows))].Values)
		for j, reading := range readings {
			f, x := p.Attributes[reading.Attribute].Field, inputs[i][j]
			switch way := random.IntN(4); {
			case way == 0:
			case way == 1 || t.Attributes[j].Categories() > 0:
				x = f.Number(draw(f, random))
			case way == 2:
				x = float64(random.IntN(3))
			default:
				x = f.Number(f.Value(x * math.Pow(1000, 2*random.Float64()-1)))
			}
			inputs[i][j] = x
		}
	}
	return inputs
}

// variations returns configurations that differ from c in one parameter, and then random ones.
func variations(spec *problem.Spec, c problem.Configuration, random *rand.Rand) []problem.Configuration {
	const drawsOfOne = 16
	var all []problem.Configuration
	for _, p := range spec.Parameters {
		for range max(drawsOfOne, 4*len(p.Values)) {
			all = append(all, spec.Complete(c.With(p.Name, draw(p.Field, random))))
		}
	}
	for range randomCandidates {
		for _, p := range spec.Parameters {
			c = c.With(p.Name, draw(p.Field, random))
		}
		all = append(all, spec.Complete(c))
	}
	return all
}

// draw returns a random value of a field, and often an end of its range.
func draw(f problem.Field, random *rand.Rand) problem.Value {
	switch f.Kind {
	case problem.Enum:
		return f.Value(float64(random.IntN(len(f.Values))))
	case problem.Bool:
		return f.Value(float64(random.IntN(2)))
	}
	share := 3*random.Float64() - 1
	x := f.Min + share*(f.Max-f.Min)
	if f.Log && f.Min > 0 {
		x = f.Min * math.Pow(f.Max/f.Min, share)
	}
	return f.Value(max(f.Min, min(x, f.Max)))
}
