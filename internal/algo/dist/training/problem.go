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
	"github.com/attune/attune/internal/algo/define"
	"github.com/attune/attune/internal/algo/dist"
	"github.com/attune/attune/internal/run/dispatch"
	"github.com/attune/attune/problem"
)

// Problems returns the problems "distsort" and "distmatmul", which share their jobs.
func Problems() []*problem.Problem {
	jobs := new(pool)
	return []*problem.Problem{sortProblem(jobs), productProblem(jobs)}
}

// An input is the tuner's handle on an input that the ranks hold.
type input struct {
	problem.Input
	request
	// description is empty if this run cannot measure the input.
	description
}

// onRanks completes what a problem's own file says of it. resolve returns what a
// plan amounts to on an input.
func onRanks[C, P any](jobs *pool, declared *dispatch.Problem[C, P], traits problem.Traits, resolve func(*P, problem.Input) (string, bool)) *problem.Problem {
	traits.Group, traits.Optional, traits.Weight = "dist", true, 0.7
	traits.Start, traits.Serve = jobs.start, serve
	d := problem.Definition[*input]{
		Traits:   traits,
		Generate: func(in problem.Input, _ *problem.Column) (*input, error) { return jobs.load(declared.Name, in) },
		Resolve: func(in *input, c problem.Configuration) (problem.Values, bool) {
			if in.Values == nil {
				return c, false
			}
			plan, ok := resolve(define.Plan(declared, c), in.Input)
			return problem.Values{}.WithEnum("plan", plan), ok
		},
		Execute: func(ctx context.Context, in *input, c problem.Configuration, limit time.Duration) problem.Outcome {
			r := in.request
			r.Configuration, r.Limit = c, limit
			return jobs.execute(ctx, r)
		},
	}
	d = define.Declared(declared, d, func(in *input, attribute, _ int) float64 { return entry(in.Values, attribute, math.NaN()) })
	for i, a := range d.Attributes {
		if a.Levels > 0 {
			d.Attributes[i].Cost = func(in *input, _ int) float64 { return entry(in.Costs, i, 0) }
		}
	}
	return problem.MustDefine(d)
}

func entry(list []float64, i int, otherwise float64) float64 {
	if i < len(list) {
		return list[i]
	}
	return otherwise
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
