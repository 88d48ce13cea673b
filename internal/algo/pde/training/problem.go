// Package training defines the elliptic equations as problems for the tuner. The
// size of an input is its number of unknowns.
package training

import (
	"fmt"

	"github.com/attune/attune/internal/algo/pde"
	"github.com/attune/attune/internal/run/space"
	"github.com/attune/attune/problem"
)

// Poisson returns the problem "poisson".
func Poisson() *problem.Problem { return define(pde.Poisson, false, 1<<20) }

// Helmholtz returns the problem "helmholtz".
func Helmholtz() *problem.Problem { return define(pde.Helmholtz, true, 1<<18) }

// bytesPerUnknown covers an input half again as large as the greatest, with the
// scratch of accelerated multigrid.
const bytesPerUnknown = 400

func define(s *pde.Space, variable bool, greatest int64) *problem.Problem {
	return space.Define(s, func(e *input) *pde.Call { return &e.Call }, problem.Definition[*input]{
		Accuracy: &problem.Accuracy{Name: "digits beyond the target"},
		Traits: problem.Traits{
			Group: "pde", Weight: 0.7, SizeUnit: "unknowns",
			Sizes: func(env problem.Env) (_, _ int64) {
				return 100, max(1<<12, min(greatest, env.Memory/bytesPerUnknown))
			},
			Draw: func(d problem.Draw) problem.Values { return recipe(d, variable) },
			FromColumn: func(c *problem.Column, d problem.Draw) (problem.Values, bool) {
				return recipe(d, variable).WithEnum("solution", "column"), space.Numeric(c)
			},
			Revision: func(problem.Configuration) int { return 1 },
			Terms:    func(c problem.Configuration) []problem.Term { return terms(c, variable) },
		},
		Generate: generate,
		Reset:    (*input).reset,
		Resolve: func(e *input, c problem.Configuration) (problem.Values, bool) {
			plan := *s.Plan(c.String())
			if plan.Workers(&e.System, e.Options.Workers) == 1 {
				plan.Grain = 0
			}
			plan.Strip = min(plan.Strip, e.Unknowns()/e.Section())
			return problem.Values{}.WithEnum("plan", fmt.Sprint(plan)), plan.Applies(&e.System, false)
		},
		Prepare: func(c problem.Configuration) func(*input) {
			plan := s.Plan(c.String())
			return func(e *input) { e.run(plan) }
		},
		Check:    (*input).check,
		Quality:  func(e *input) float64 { return min(e.outcome.Accuracy, 16) - e.Target() },
		Adaptive: func(e *input) { e.run(nil) },
	})
}

// terms models the time as passes over the grid, whose number grows with the
// target and the stiffness or, for a band, with the cross-section.
func terms(c problem.Configuration, variable bool) []problem.Term {
	size := problem.Factor{Attribute: "size", Power: 1}
	work := problem.Term{size, {Attribute: "target", Power: 1}}
	switch c.Enum(problem.AlgorithmParameter) {
	case "direct":
		if work = work[:1]; variable {
			work = append(work, problem.Factor{Attribute: "section", Power: 2})
		}
	case "cg", "sor":
		work = append(work, problem.Factor{Attribute: "stiffness", Power: 0.5})
	case "jacobi":
		work = append(work, problem.Factor{Attribute: "stiffness", Power: 1})
	}
	if c.Enum("workers") == "many" {
		work = append(work, problem.Factor{Attribute: "processors", Power: -1})
	}
	return []problem.Term{work, {size}}
}
