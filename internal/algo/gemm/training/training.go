// Package training defines matrix multiplication as a problem for the tuner.
package training

import (
	"math"

	"github.com/attune/attune/internal/algo/gemm"
	"github.com/attune/attune/problem"
)

// Problem returns the problem "matmul". The size of an input is m·n·k.
func Problem() *problem.Problem {
	return problem.MustDefine(problem.Definition[input]{
		Name:       gemm.Problem,
		Attributes: attributes(),
		Parameters: parameters(),
		Traits: problem.Traits{
			Suites:    []string{paperSuite},
			Sizes:     sizes,
			SizeUnit:  "multiply-adds",
			Scored:    32 * 32 * 32,
			Draw:      draw,
			Fallbacks: fallbacks(),
			Terms:     terms,
		},
		Generate:   generate,
		Reset:      input.spoil,
		Repeatable: true,
		Resolve: func(in input, c problem.Configuration) (problem.Values, bool) {
			plan := gemm.ParsePlan(c.String())
			if plan == nil {
				return c, false
			}
			schedule, ok := plan.Resolve(in.describe())
			return problem.Values{}.WithEnum("schedule", schedule), ok
		},
		Prepare: func(c problem.Configuration) func(input) {
			plan := gemm.ParsePlan(c.String())
			if plan == nil {
				panic("matmul has no configuration " + c.String())
			}
			return func(in input) { in.run(plan) }
		},
		Check:    input.check,
		Adaptive: func(in input) { in.run(nil) },
		Peers: []problem.Peer[input]{{
			Name: "gonum",
			// gonum takes seconds for larger ones, and cannot be held to one processor.
			Applies: func(in input) bool {
				p, o := in.describe()
				flop := 2 * float64(p.M) * float64(p.N) * float64(p.K)
				if p.Type.IsComplex() {
					flop *= 4
				}
				return flop <= 3e8 && o.Workers == 0
			},
			Run: input.gonum,
		}},
	})
}

func attributes() []problem.AttributeOf[input] {
	all := make([]problem.AttributeOf[input], len(gemm.Attributes))
	for i, a := range gemm.Attributes {
		field := problem.Field{Name: a.Name, Kind: problem.Int, Log: true}
		switch {
		case a.Values != nil:
			field = problem.Field{Name: a.Name, Kind: problem.Enum, Values: a.Values}
		case gemm.IsBool(i):
			field = problem.Field{Name: a.Name, Kind: problem.Bool}
		}
		all[i].Field = field
		all[i].Of = func(in input, _ int) float64 {
			p, o := in.describe()
			return math.Round(gemm.Attribute(p, o.Workers, i))
		}
	}
	return all
}

func parameters() []problem.Parameter {
	all := []problem.Parameter{{
		Field:   problem.Field{Name: problem.AlgorithmParameter, Kind: problem.Enum, Values: gemm.Algorithms},
		Primary: true,
	}}
	for _, p := range &gemm.Parameters {
		field := problem.Field{Name: p.Name, Kind: problem.Int, Min: float64(p.Min), Max: float64(p.Max), Log: p.Min > 0}
		if p.Values != nil {
			field = problem.Field{Name: p.Name, Kind: problem.Enum, Values: p.Values}
		}
		parameter := problem.Parameter{Field: field, Default: field.Value(float64(p.Default)), Primary: p.Name == "workers"}
		if p.Algorithms != nil {
			parameter.When = problem.Is(problem.AlgorithmParameter, p.Algorithms...)
		}
		if p.Parallel {
			parameter.When = append(parameter.When, problem.Is("workers", "many")...)
		}
		all = append(all, parameter)
	}
	return all
}

func fallbacks() []problem.Configuration {
	spec := problem.Spec{Parameters: parameters()}
	var all []problem.Configuration
	for _, text := range gemm.Fallback {
		c, err := problem.ParseValues(text)
		if err != nil {
			panic(err)
		}
		all = append(all, spec.Complete(c))
	}
	return all
}

// terms models the time as arithmetic, which workers share, and traffic.
func terms(c problem.Configuration) []problem.Term {
	m, n, k := problem.Factor{Attribute: "m", Power: 1}, problem.Factor{Attribute: "n", Power: 1}, problem.Factor{Attribute: "k", Power: 1}
	work := problem.Term{{Attribute: "work", Power: 1}}
	if c.Enum("workers") == "many" {
		work = append(work, problem.Factor{Attribute: "processors", Power: -1})
	}
	return []problem.Term{work, {m, k}, {k, n}, {m, n}}
}
