// Package training defines the problem "sort", on which the dispatcher of
// package numbers gets its predictor.
package training

import (
	"fmt"
	"slices"

	"github.com/attune/attune/internal/algo/define"
	"github.com/attune/attune/internal/algo/sort/numbers"
	"github.com/attune/attune/internal/algo/sort/numbers/algo"
	"github.com/attune/attune/internal/algo/sort/numbers/kernel"
	"github.com/attune/attune/problem"
)

// Problem returns the problem of sorting numbers.
func Problem() *problem.Problem {
	d := problem.Definition[*input]{
		Traits: problem.Traits{
			Group: "sort", Suites: []string{paperSuite},
			Sizes: sizes, SizeUnit: "keys", Scored: 1000, Draw: draw, FromColumn: fromColumn,
			Allowed:   allowed,
			Fallbacks: fallbacks(),
			Label:     label,
			// Every algorithm hands on to quick, and those that use order to each other.
			Revision: define.Revision(7, define.Raised{"extract": 1, "local": 1, "insertion": 1}),
			Sweeps:   sweeps(),
			Terms: func(problem.Configuration) []problem.Term {
				return []problem.Term{{}, {{Attribute: "size", Power: 1}}, {{Attribute: "size", Power: 1, LogPower: 1}}}
			},
		},
		Generate: generate,
		Reset:    (*input).reset,
		Check:    func(in *input) error { return in.check() },
		Peers:    []problem.Peer[*input]{{Name: "slices.Sort", Run: func(in *input) { in.sortByPeer() }}},
	}
	return define.Problem(&numbers.Problem, define.Training[*input, numbers.Call, algo.Plan]{
		Definition: d,
		Call:       (*input).freshCall,
		Run:        func(in *input, plan *algo.Plan) { in.sort(&in.options, plan) },
		Resolve:    resolve,
	})
}

// fallbacks need no scratch, so one of them applies under any cap.
func fallbacks() []problem.Configuration {
	quick := problem.Configuration{}.WithEnum(problem.AlgorithmParameter, "quick")
	many, one := quick.WithEnum("workers", "many"), quick.WithEnum("workers", "one")
	return []problem.Configuration{many, one}
}

// resolve replaces the grain by the workers that it gives, and drops what makes
// no difference.
func resolve(in *input, p *algo.Plan) (string, bool) {
	job, ok := numbers.Resolve(&in.described, &in.options, p)
	plan := *p
	plan.Grain = 0
	if plan.Selector.Small == plan.Selector.Large {
		plan.Selector.UpTo = 0
	}
	return fmt.Sprint(plan, job.Workers), ok
}

// allowed keeps the sorts that are slow on long inputs to short recursive calls.
// The algorithm "hybrid" is no step of its own, and is never measured.
func allowed(c problem.Configuration) bool {
	slow := func(large string) bool { return large == "insertion" || large == "bitonic" }
	return c.Enum(problem.AlgorithmParameter) != "hybrid" && kernelsAllowed(c) && !slow(c.Enum("bucket2")) && !slow(c.Enum("part2"))
}

// kernelsAllowed makes every configuration name the kernels that it is measured
// with. The preferred set goes by "vector". Another is raced against it in the
// algorithms that spend their time comparing.
func kernelsAllowed(c problem.Configuration) bool {
	name := c.Enum("kernels")
	if name == "plain" || name == "vector" {
		return (name == "vector") == kernel.Vector()
	}
	return slices.Contains([]string{"quick", "runs", "extract", "local"}, c.Enum(problem.AlgorithmParameter)) &&
		slices.ContainsFunc(kernel.Sets()[1:], func(s kernel.Set) bool { return s.Machine().String() == name })
}
