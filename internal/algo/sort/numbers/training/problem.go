// Package training defines the problem "sort", on which the dispatcher of
// package numsort gets its predictor.
package training

import (
	numsort "github.com/attune/attune/internal/algo/sort/numbers"
	"github.com/attune/attune/internal/algo/sort/numbers/algo"
	"github.com/attune/attune/internal/run/registry"
	"github.com/attune/attune/problem"
)

// Problem returns the problem of sorting numbers.
func Problem() *problem.Problem {
	return problem.MustDefine(problem.Definition[*input]{
		Name:       numsort.Slot.Problem,
		Attributes: attributes(),
		Parameters: parameters(),
		Traits: problem.Traits{
			Group: "sort", Suites: []string{paperSuite},
			Sizes: sizes, SizeUnit: "keys", Scored: 1000, Draw: draw, FromColumn: fromColumn,
			Allowed:   allowed,
			Fallbacks: fallbacks(),
			Revision:  func(problem.Configuration) int { return 5 },
			Terms: func(problem.Configuration) []problem.Term {
				return []problem.Term{{}, {{Attribute: "size", Power: 1}}, {{Attribute: "size", Power: 1, LogPower: 1}}}
			},
		},
		Generate: generate,
		Reset:    (*input).reset,
		Resolve:  resolve,
		Prepare: func(c problem.Configuration) func(*input) {
			choice := choiceOf(c)
			return func(in *input) { in.sort(&in.options, choice) }
		},
		Check:    func(in *input) error { return in.check() },
		Adaptive: func(in *input) { in.sort(&in.options, nil) },
		Peers:    []problem.Peer[*input]{{Name: "slices.Sort", Run: func(in *input) { in.sortByPeer() }}},
	})
}

// fallbacks need no scratch, so one of them applies under any cap. The last two
// hand over to radix sort where there is room, which suits wide keys.
func fallbacks() []problem.Configuration {
	quick := problem.Configuration{}.WithEnum(problem.AlgorithmParameter, "quick")
	many, one := quick.WithEnum("workers", "many"), quick.WithEnum("workers", "one")
	return []problem.Configuration{many, one, many.WithEnum("part2", "radix"), one.WithEnum("part2", "radix")}
}

func choiceOf(c problem.Configuration) *registry.Choice[algo.Plan] {
	choice := numsort.Slot.Choice(c.String())
	if choice == nil {
		panic("palgo: " + c.String() + " is not a configuration of " + numsort.Slot.Problem)
	}
	return choice
}

// resolve replaces the grain by the workers that it gives, and drops what makes
// no difference.
func resolve(in *input, c problem.Configuration) (problem.Values, bool) {
	plan := &choiceOf(c).Plan
	job, ok := numsort.Resolve(&in.described, &in.options, plan)
	c = c.With(numsort.Grain.Name, problem.Value{}).WithInt("workers", job.Workers)
	if plan.Selector.Small == plan.Selector.Large {
		for _, s := range numsort.Selectors() {
			c = c.With(s.Name+"1_upto", problem.Value{})
		}
	}
	if plan.Algorithm == algo.InPlace {
		c = c.WithInt("block", plan.Block)
	}
	return c, ok
}

// allowed keeps the sorts that are slow on long inputs to short recursive calls,
// and makes every configuration name the kernels that it is measured with.
func allowed(c problem.Configuration) bool {
	if k := numsort.Kernels(); c.Enum(k.Name) != k.Values[k.Default] {
		return false
	}
	for _, s := range numsort.Selectors() {
		if large := c.Enum(s.Name + "2"); large == algo.Names[algo.Insertion] || large == algo.Names[algo.Bitonic] {
			return false
		}
	}
	return true
}

func attributes() []problem.AttributeOf[*input] {
	free := map[string]problem.Field{
		"size":       {Kind: problem.Int, Log: true},
		"type":       {Kind: problem.Enum},
		"processors": {Kind: problem.Int, Log: true},
		"cache":      {Kind: problem.Int, Log: true},
		"warm":       {Kind: problem.Bool},
	}
	var all []problem.AttributeOf[*input]
	for i, a := range numsort.Slot.Attributes {
		f := problem.Field{Kind: problem.Float}
		if a.Levels == 0 {
			f = free[a.Name]
		}
		f.Name, f.Values = a.Name, a.Values
		all = append(all, problem.AttributeOf[*input]{
			Attribute: problem.Attribute{Field: f, Levels: a.Levels},
			Of:        func(in *input, level int) float64 { return in.attribute(i, level) },
		})
	}
	return all
}

func parameters() []problem.Parameter {
	enum := func(e numsort.Enum, primary bool, when []problem.Condition) problem.Parameter {
		return problem.Parameter{
			Field:   problem.Field{Name: e.Name, Kind: problem.Enum, Values: e.Values},
			Default: problem.EnumValue(e.Values[e.Default]), Primary: primary, When: when,
		}
	}
	number := func(k numsort.Knob, when []problem.Condition) problem.Parameter {
		return problem.Parameter{
			Field:   problem.Field{Name: k.Name, Kind: problem.Int, Min: float64(k.Least), Max: float64(k.Most), Log: true},
			Default: problem.IntValue(int64(k.Default)), When: when,
		}
	}
	all := []problem.Parameter{
		enum(numsort.Enum{Name: problem.AlgorithmParameter, Values: numsort.Algorithms}, true, nil),
		enum(numsort.Workers(), true, nil),
		number(numsort.Grain, problem.Is("workers", "many")),
		enum(numsort.Kernels(), false, nil),
		enum(numsort.Passes(), false, only(algo.Radix)),
	}
	for _, k := range numsort.Knobs() {
		all = append(all, number(k, only(k.Of...)))
	}
	for _, s := range numsort.Selectors() {
		all = append(all, problem.Selector{
			Name: s.Name, Algorithms: numsort.RecursiveNames(),
			Min: numsort.LeastCutOff, Max: numsort.MostCutOff, When: only(s.Of...),
			Default: []problem.Step{
				{UpTo: s.Default.UpTo, Algorithm: algo.Names[s.Default.Small]},
				{Algorithm: algo.Names[s.Default.Large]},
			},
		}.Parameters()...)
	}
	return all
}

// only returns the condition that the algorithm is one of ids.
func only(ids ...algo.ID) []problem.Condition {
	var names []string
	for _, id := range ids {
		names = append(names, algo.Names[id])
	}
	return problem.Is(problem.AlgorithmParameter, names...)
}
