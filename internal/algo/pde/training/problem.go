// Package training defines the elliptic equations as problems for the tuner. The
// size of an input is its number of unknowns.
package training

import (
	"fmt"

	"github.com/attune/attune/internal/algo/chance"
	"github.com/attune/attune/internal/algo/define"
	"github.com/attune/attune/internal/algo/pde"
	"github.com/attune/attune/internal/algo/pde/solver"
	"github.com/attune/attune/problem"
)

// Poisson returns the problem "poisson".
func Poisson() *problem.Problem { return equation(&pde.Poisson, false, 1<<20) }

// Helmholtz returns the problem "helmholtz".
func Helmholtz() *problem.Problem { return equation(&pde.Helmholtz, true, 1<<18) }

// bytesPerUnknown covers an input half again as large as the greatest, with the
// scratch of accelerated multigrid.
const bytesPerUnknown = 400

func equation(declared *pde.Problem, variable bool, greatest int64) *problem.Problem {
	d := problem.Definition[*input]{
		Accuracy: &problem.Accuracy{Name: "digits beyond the target"},
		Traits: problem.Traits{
			Group: "pde", Optional: true, Weight: 0.7, SizeUnit: "unknowns",
			Sizes: func(env problem.Env) (_, _ int64) {
				return 100, max(1<<12, min(greatest, env.Memory/bytesPerUnknown))
			},
			Draw: func(d problem.Draw) problem.Values { return recipe(d, variable) },
			FromColumn: func(c *problem.Column, d problem.Draw) (problem.Values, bool) {
				return recipe(d, variable).WithEnum("solution", "column"), chance.Numeric(c)
			},
			Revision: define.Revision(1, nil),
			Terms:    func(c problem.Configuration) []problem.Term { return terms(c, variable) },
		},
		Generate: generate,
		Reset:    (*input).reset,
		Check:    (*input).check,
		Quality:  func(e *input) float64 { return min(e.outcome.Accuracy, 16) - e.Target() },
	}
	return define.Problem(declared, define.Training[*input, pde.Call, solver.Plan]{
		Definition: d,
		Call:       func(e *input) *pde.Call { return &e.Call },
		Run:        (*input).run,
		Resolve:    resolve,
	})
}

// resolve drops from a plan what makes no difference to an input.
func resolve(e *input, p *solver.Plan) (string, bool) {
	plan := *p
	if plan.Workers(&e.System, e.Options.Workers) == 1 {
		plan.Grain = 0
	}
	plan.Strip = min(plan.Strip, e.Unknowns()/e.Section())
	return fmt.Sprint(plan), plan.Applies(&e.System, false)
}

// terms models the time as passes over the grid, whose number grows with the
// target and the stiffness or, for a band, with the cross-section.
func terms(c problem.Configuration, variable bool) []problem.Term {
	size := problem.Factor{Attribute: "size", Power: 1}
	work := problem.Term{size, {Attribute: "target", Power: 1}}
	switch c.Enum(problem.AlgorithmParameter) {
	case "direct":
		work = work[:1]
		if variable {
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
