// Package training defines low-rank approximation as a problem for the tuner. The
// size of an input is its number of elements.
package training

import (
	"fmt"

	"github.com/attune/attune/internal/algo/chance"
	"github.com/attune/attune/internal/algo/define"
	"github.com/attune/attune/internal/algo/lowrank"
	"github.com/attune/attune/problem"
)

// bytesPerElement covers an input half again as large as the greatest, with a
// whole basis and its decomposition.
const bytesPerElement = 200

// Problem returns the problem "lowrank".
func Problem() *problem.Problem {
	d := problem.Definition[*input]{
		Accuracy: &problem.Accuracy{Name: "digits beyond the target"},
		Traits: problem.Traits{
			Optional: true, Weight: 0.7, SizeUnit: "elements",
			Sizes: func(env problem.Env) (_, _ int64) {
				return 100, max(1<<12, min(1<<20, env.Memory/bytesPerElement))
			},
			Draw: recipe,
			FromColumn: func(c *problem.Column, d problem.Draw) (problem.Values, bool) {
				return limit(recipe(d).WithEnum("pattern", chance.Pick(d.Rand, "folded", "lagged")), d), chance.Numeric(c)
			},
			Revision: define.Revision(2, nil),
			Terms:    terms,
		},
		Generate:   generate,
		Reset:      func(m *input) { m.result = lowrank.Result{} },
		Repeatable: true,
		Check:      (*input).check,
		Quality: func(m *input) float64 {
			target, _ := m.Target()
			return min(m.result.Accuracy, 16) - target
		},
	}
	return define.Problem(&lowrank.Problem, define.Training[*input, lowrank.Call, lowrank.Plan]{
		Definition: d,
		Call:       func(m *input) *lowrank.Call { return &m.Call },
		Run:        (*input).run,
		Resolve: func(m *input, plan *lowrank.Plan) (string, bool) {
			return fmt.Sprint(plan.Resolve(&m.Call)), plan.Applies(&m.Call)
		},
	})
}

// terms models the time as products with the matrix, and a decomposition that is
// cubic in the shorter side.
func terms(problem.Configuration) []problem.Term {
	size, short := problem.Factor{Attribute: "size", Power: 1}, problem.Factor{Attribute: "short", Power: 1}
	return []problem.Term{{size}, {size, short}, {size, {Attribute: "rank", Power: 1}}}
}
