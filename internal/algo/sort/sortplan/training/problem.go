// Package training is what the training problems of the sorts of strings and
// records share: their parameters, their patterns, and the way to run an input.
package training

import (
	"github.com/attune/attune/internal/algo/sort/sortplan"
	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/problem"
)

// An Input is a slice to sort, with all that can be done to it.
type Input struct {
	Options call.Options
	// Job gives the attributes, and says which algorithms apply. It is not run.
	Job sortplan.Job
	// Sort enters the dispatcher where the library's callers do.
	Sort func(o *call.Options)
	// Peer sorts with the standard library.
	Peer  func()
	Reset func()
	Check func() error
}

// run sorts in a fixed configuration, or in the predicted one if that is nil.
// Both take the same path, so that their times compare.
func (in *Input) run(fixed *call.Configuration) {
	in.Options.Fixed = fixed
	in.Sort(&in.Options)
}

// A Sort describes one of the problems.
type Sort struct {
	Slot *sortplan.Slot
	// InPlace is an algorithm that always applies.
	InPlace string
	// Peer names what Input.Peer calls.
	Peer string
	// Revision is raised when the speed of the algorithms changes.
	Revision int
	// Greatest is the most elements to train on, and Bytes the most memory
	// that one of them takes, with its copies and scratch.
	Greatest, Bytes int64
	// Draw adds the problem's own settings to a recipe that holds the
	// processors, and either a pattern or the mark of a text column.
	Draw func(recipe problem.Values, d problem.Draw) problem.Values
	// Generate makes an input, with the given options.
	Generate func(in problem.Input, column *problem.Column, o call.Options) *Input
}

// leastElements is about where the dispatchers start to ask their predictors.
const leastElements = 64

// Problem returns s as a problem for the tuner.
func (s Sort) Problem() *problem.Problem {
	inPlace := problem.Configuration{}.WithEnum(problem.AlgorithmParameter, s.InPlace)
	return problem.MustDefine(problem.Definition[*Input]{
		Name:       s.Slot.Problem,
		Attributes: s.attributes(),
		Parameters: s.parameters(),
		Traits: problem.Traits{
			Group: "sort", Weight: 0.15, Scored: 1000, SizeUnit: "elements",
			Sizes: func(env problem.Env) (least, greatest int64) {
				return leastElements, max(4096, min(s.Greatest, env.Memory/(2*s.Bytes)))
			},
			Draw: func(d problem.Draw) problem.Values { return s.Draw(drawPattern(allot(d), d), d) },
			FromColumn: func(c *problem.Column, d problem.Draw) (problem.Values, bool) {
				return s.Draw(allot(d).WithBool("column", true), d), len(c.Strings) > 0
			},
			Fallbacks: []problem.Configuration{inPlace.WithEnum("workers", "many")},
			Revision:  func(problem.Configuration) int { return s.Revision },
			Terms: func(problem.Configuration) []problem.Term {
				return []problem.Term{{}, {{Attribute: "size", Power: 1}}, {{Attribute: "size", Power: 1, LogPower: 1}}}
			},
		},
		Generate: func(in problem.Input, column *problem.Column) (*Input, error) {
			return s.Generate(in, column, options(in.Recipe)), nil
		},
		Reset: func(in *Input) { in.Reset() },
		Resolve: func(in *Input, c problem.Configuration) (problem.Values, bool) {
			choice := s.Slot.Choice(c.String())
			if choice == nil || !in.Job.Applies(choice.Algorithm) {
				return c, false
			}
			return c.With("grain", problem.Value{}).WithInt("workers", choice.Plan.Workers(in.Job.Work(), &in.Options)), true
		},
		Prepare: func(c problem.Configuration) func(*Input) {
			fixed := sortplan.Fix(s.Slot.Choice(c.String()))
			return func(in *Input) { in.run(fixed) }
		},
		Check:    func(in *Input) error { return in.Check() },
		Adaptive: func(in *Input) { in.run(nil) },
		Peers:    []problem.Peer[*Input]{{Name: s.Peer, Run: func(in *Input) { in.Peer() }}},
	})
}

func (s Sort) attributes() []problem.AttributeOf[*Input] {
	var all []problem.AttributeOf[*Input]
	for i, a := range s.Slot.Attributes {
		f := problem.Field{Name: a.Name, Kind: problem.Float}
		switch a.Name {
		case "size", "processors", "element_bytes", "k":
			f.Kind, f.Log = problem.Int, true
		case "number_keys", "string_keys":
			f.Kind = problem.Int
		case "stable", "numbers", "concurrent":
			f.Kind = problem.Bool
		case "share":
			f.Log = true
		}
		all = append(all, problem.AttributeOf[*Input]{
			Attribute: problem.Attribute{Field: f, Levels: a.Levels},
			Of:        func(in *Input, level int) float64 { return sortplan.Attribute(in.Job, &in.Options, i, level) },
		})
	}
	return all
}

func (s Sort) parameters() []problem.Parameter {
	return []problem.Parameter{
		{Field: problem.Field{Name: problem.AlgorithmParameter, Kind: problem.Enum, Values: s.Slot.Algorithms}, Primary: true},
		{
			Field:   problem.Field{Name: "workers", Kind: problem.Enum, Values: []string{"one", "many"}},
			Default: problem.EnumValue("many"), Primary: true,
		},
		{
			Field:   problem.Field{Name: "grain", Kind: problem.Int, Min: sortplan.MinGrain, Max: sortplan.MaxGrain, Log: true},
			Default: problem.IntValue(sortplan.DefaultGrain), When: problem.Is("workers", "many"),
		},
	}
}
