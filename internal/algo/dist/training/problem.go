// Package training defines the distributed sort and product as problems for the
// tuner. Their inputs live in jobs of copies of this program, which make, time and
// check them.
package training

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/attune/attune/internal/algo/chance"
	"github.com/attune/attune/internal/algo/dist"
	"github.com/attune/attune/internal/run/registry"
	"github.com/attune/attune/problem"
)

// Problems returns the problems "distsort" and "distmatmul", which share their jobs.
func Problems() []*problem.Problem {
	f := new(fleet)
	return []*problem.Problem{sortProblem(f), productProblem(f)}
}

// An input is the tuner's handle on an input that the ranks hold.
type input struct {
	problem.Input
	request
	// description is empty if this run cannot measure the input.
	description
}

// define completes what a problem's own file says of it. resolve returns what a
// plan amounts to on an input.
func define[P any](
	f *fleet, slot *registry.Slot[P], knobs []dist.Knob, traits problem.Traits, resolve func(P, problem.Input) (string, bool),
) *problem.Problem {
	spec := problem.Spec{Parameters: parameters(slot.Algorithms, knobs)}
	traits.Group, traits.Optional, traits.Library, traits.Weight = "dist", true, true, 0.7
	traits.Start, traits.Serve = f.start, serve
	for _, text := range slot.Fallback {
		c, err := problem.ParseValues(text)
		if err != nil {
			panic(err)
		}
		traits.Fallbacks = append(traits.Fallbacks, spec.Complete(c))
	}
	return problem.MustDefine(problem.Definition[*input]{
		Name: slot.Problem, Attributes: attributes(slot.Attributes), Parameters: spec.Parameters, Traits: traits,
		Generate: func(in problem.Input, _ *problem.Column) (*input, error) { return f.load(slot.Problem, in) },
		Resolve: func(in *input, c problem.Configuration) (problem.Values, bool) {
			choice := slot.Choice(c.String())
			if choice == nil || in.Values == nil {
				return c, false
			}
			plan, ok := resolve(choice.Plan, in.Input)
			return problem.Values{}.WithEnum("plan", plan), ok
		},
		Execute: func(ctx context.Context, in *input, c problem.Configuration, limit time.Duration) problem.Outcome {
			r := in.request
			r.Configuration, r.Limit = c.String(), limit
			return f.execute(ctx, r)
		},
	})
}

func attributes(of []registry.Attribute) []problem.AttributeOf[*input] {
	all := make([]problem.AttributeOf[*input], len(of))
	for i, a := range of {
		field := problem.Field{Name: a.Name, Kind: problem.Int, Log: true}
		switch {
		case a.Values != nil:
			field = problem.Field{Name: a.Name, Kind: problem.Enum, Values: a.Values}
		case a.Levels > 0 || a.Name == "range":
			field = problem.Field{Name: a.Name, Kind: problem.Float}
		}
		if a.Levels > 0 {
			all[i].Cost = func(in *input, _ int) float64 { return entry(in.Costs, i, 0) }
		}
		all[i].Attribute = problem.Attribute{Field: field, Levels: a.Levels}
		all[i].Of = func(in *input, _ int) float64 { return entry(in.Values, i, math.NaN()) }
	}
	return all
}

func entry(list []float64, i int, otherwise float64) float64 {
	if i < len(list) {
		return list[i]
	}
	return otherwise
}

func parameters(algorithms []string, knobs []dist.Knob) []problem.Parameter {
	all := []problem.Parameter{{
		Field: problem.Field{Name: problem.AlgorithmParameter, Kind: problem.Enum, Values: algorithms}, Primary: true,
	}}
	for _, k := range knobs {
		p := problem.Parameter{
			Field:   problem.Field{Name: k.Name, Kind: problem.Int, Min: float64(k.Least), Max: float64(k.Most), Log: true},
			Default: problem.IntValue(int64(k.Default)),
		}
		if k.Of != "" {
			p.When = problem.Is(problem.AlgorithmParameter, k.Of)
		}
		all = append(all, p)
	}
	return all
}

// rankCounts returns the numbers of ranks to train on, largest first. By default
// those are the powers of two that the processors allow.
func rankCounts(env problem.Env) []int {
	counts := slices.Clone(env.Ranks)
	if len(counts) == 0 {
		for n := 2; n <= max(2, env.Processors); n *= 2 {
			counts = append(counts, n)
		}
	}
	slices.Sort(counts)
	slices.Reverse(counts)
	return slices.Compact(counts)
}

// transportOf returns the name of what carries the messages in a run.
func transportOf(env problem.Env) string {
	if len(env.Launcher) > 0 {
		return dist.KindNames[dist.MPI]
	}
	return dist.KindNames[dist.Goroutines]
}

// memoryOf returns the bytes that an input may take on a rank, should all ranks be
// on this machine.
func memoryOf(env problem.Env) int64 { return env.Memory / int64(max(1, rankCounts(env)[0])) }

// place starts a recipe with where it runs.
func place(d problem.Draw) problem.Values {
	return problem.Values{}.WithEnum("transport", transportOf(d.Env)).WithInt("ranks", chance.Pick(d.Rand, rankCounts(d.Env)...))
}
