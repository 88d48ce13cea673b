package campaign

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/attune/attune/internal/measure/worker"
	"github.com/attune/attune/problem"
)

// A bursty watch finds every fifth window disturbed. A window is seven runs long.
type bursty struct {
	// judged is the number of runs at the last verdict.
	runs, judged, windows int
}

func (*bursty) Begin(bool) {}

func (b *bursty) loaded() bool { return b.windows%5 == 2 }

func (b *bursty) Look(_ context.Context, final bool) (worker.Verdict, error) {
	if !final && b.runs-b.judged < 7 {
		return worker.Undecided, nil
	}
	verdict := worker.Quiet
	if b.loaded() {
		verdict = worker.Disturbed
	}
	b.judged = b.runs
	b.windows++
	return verdict, nil
}

// external returns a problem whose runs are calls of run.
func external(fitness problem.Fitness, traits problem.Traits, parameters []problem.Parameter, run func(in problem.Input, c problem.Configuration) problem.Outcome) *problem.Problem {
	if traits.Inputs == nil && traits.Sizes == nil {
		traits.Sizes = problem.Between(1, 1)
	}
	return problem.MustDefine(problem.Definition[problem.Input]{
		Name: "external", Fitness: fitness, Parameters: parameters, Traits: traits,
		Attributes: []problem.AttributeOf[problem.Input]{problem.Count("size", func(in problem.Input) int { return int(in.Size) })},
		Generate:   func(in problem.Input, _ *problem.Column) (problem.Input, error) { return in, nil },
		Execute: func(_ context.Context, in problem.Input, c problem.Configuration, _ time.Duration) problem.Outcome {
			return run(in, c)
		},
	})
}

func TestTimesUnderLoadAreTakenAgainAndOtherFitnessesKept(t *testing.T) {
	const clean, loaded = 1e-3, 5e-3
	for fitness, keepsAll := range map[problem.Fitness]bool{problem.Time: false, {Name: "ratio"}: true} {
		watch := new(bursty)
		c := campaignOf(t, external(fitness, problem.Traits{}, []problem.Parameter{problem.Choice("algorithm", "a", "b")}, func(problem.Input, problem.Configuration) problem.Outcome {
			watch.runs++
			if watch.loaded() || keepsAll {
				return problem.Outcome{Fitness: loaded + float64(watch.runs)*1e-9}
			}
			return problem.Outcome{Fitness: clean}
		}))
		c.Watch = watch
		if err := c.Explore(t.Context(), Limit{Until: time.Now().Add(time.Hour), Inputs: 20}); err != nil || len(c.Training) != 20 {
			t.Fatalf("%s: %d inputs, %v", fitness.Name, len(c.Training), err)
		}
		if keepsAll != (c.Measurements() == watch.runs) {
			t.Errorf("%s: %d of %d runs count", fitness.Name, c.Measurements(), watch.runs)
		}
		for _, o := range c.Recorder.(*memory).observed {
			for _, r := range o.Results {
				if !keepsAll && slices.Max(r.Fitness) >= loaded {
					t.Fatalf("the times %v were kept", r.Fitness)
				}
			}
		}
	}
}
