// Package training is what the training problems of the sorts of strings and
// records share: their parameters, their patterns, and the way to run an input.
package training

import (
	"fmt"

	"github.com/attune/attune/internal/algo/define"
	"github.com/attune/attune/internal/algo/sort/sortplan"
	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/problem"
)

// An Input is a slice to sort, with all that can be done to it.
type Input struct {
	// Call gives the attributes, and its job says which
	// algorithms apply. That job is not run.
	Call sortplan.Call
	// Sort enters the dispatcher where the library's callers do.
	Sort func(o *call.Options)
	// Peer sorts with the standard library.
	Peer  func()
	Reset func()
	Check func() error

	options call.Options
}

// A Sort describes one of the problems.
type Sort struct {
	Declared *sortplan.Problem
	// InPlace is an algorithm that always applies.
	InPlace string
	// Peer names what Input.Peer calls.
	Peer string
	// Revision is raised when the speed of the algorithms changes.
	Revision int
	// Least and Greatest bound the elements to train on, and Bytes is the most
	// memory that one of them takes, with its copies and scratch.
	Least, Greatest, Bytes int64
	// Sweeps says where the parameters of single steps are tuned.
	Sweeps []problem.Sweep
	// Draw adds the problem's own settings to a recipe that holds the
	// processors, and either a pattern or the mark of a text column.
	Draw func(recipe problem.Values, d problem.Draw) problem.Values
	// Generate makes an input, with the given options.
	Generate func(in problem.Input, column *problem.Column, o call.Options) *Input
}

// Problem returns s as a problem for the tuner.
func (s Sort) Problem() *problem.Problem {
	return define.Problem(s.Declared, define.Training[*Input, sortplan.Call, sortplan.Plan]{
		Definition: problem.Definition[*Input]{
			Traits: s.traits(),
			Generate: func(from problem.Input, column *problem.Column) (*Input, error) {
				o := options(from.Recipe)
				in := s.Generate(from, column, o)
				in.options = o
				return in, nil
			},
			Reset: func(in *Input) { in.Reset() },
			Check: func(in *Input) error { return in.Check() },
			Peers: []problem.Peer[*Input]{{Name: s.Peer, Run: func(in *Input) { in.Peer() }}},
		},
		Call: func(in *Input) *sortplan.Call { return &in.Call },
		// A fixed plan and the predicted one take the same path, so that their times compare.
		Run: func(in *Input, plan *sortplan.Plan) {
			in.options.Fixed = plan
			in.Sort(&in.options)
		},
		Resolve: func(in *Input, plan *sortplan.Plan) (string, bool) {
			workers := sortplan.Workers(in.Call.Work, plan.Grain, in.Call.Options)
			work := *plan
			work.Grain = workers
			if in.Call.StringKeys > 0 || in.Call.Indices { // words stand in
				work.Scatter = false
			}
			if !work.Scatter {
				work.Bucket, work.Ways = 0, 0
			}
			return fmt.Sprint(work), in.Call.Job.Applies(plan.Algorithm)
		},
	})
}

func (s Sort) traits() problem.Traits {
	inPlace := problem.Configuration{}.WithEnum(problem.AlgorithmParameter, s.InPlace)
	return problem.Traits{
		Group: "sort", Weight: 0.1, Scored: 1000, SizeUnit: "elements",
		Sizes: func(env problem.Env) (least, greatest int64) {
			return s.Least, max(4096, min(s.Greatest, env.Memory/(2*s.Bytes)))
		},
		Draw: func(d problem.Draw) problem.Values { return s.Draw(drawPattern(allot(d), d), d) },
		FromColumn: func(c *problem.Column, d problem.Draw) (problem.Values, bool) {
			return s.Draw(allot(d).WithBool("column", true), d), len(c.Strings) > 0
		},
		Fallbacks: []problem.Configuration{inPlace.WithEnum("workers", "many")},
		Sweeps:    s.Sweeps,
		Revision:  define.Revision(s.Revision, nil),
		Terms: func(problem.Configuration) []problem.Term {
			return []problem.Term{{}, {{Attribute: "size", Power: 1}}, {{Attribute: "size", Power: 1, LogPower: 1}}}
		},
	}
}
