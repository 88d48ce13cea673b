package campaign

import (
	"context"
	"testing"
	"time"

	"github.com/attune/attune/internal/measure/worker"
	"github.com/attune/attune/internal/table"
	"github.com/attune/attune/problem"
)

func tuning(budget time.Duration) Tuning {
	start := time.Now()
	return Tuning{DearLimit: DearLimit{Limit: Limit{Until: start.Add(budget * 3 / 4)}, Latest: start.Add(budget), Budget: budget}}
}

func TestTheModelNeverLearnsFromTimesUnderLoad(t *testing.T) {
	watch := new(bursty)
	c := campaignOf(t, external(problem.Time, problem.Traits{}, []problem.Parameter{problem.IntRange("x", 1, 1000)}, func(_ problem.Input, k problem.Configuration) problem.Outcome {
		watch.runs++
		if watch.loaded() {
			return problem.Outcome{Fitness: 1e-9} // it would win
		}
		return problem.Outcome{Fitness: 1 + k.Float("x")}
	}))
	c.Watch, c.Runs.Most = watch, 40
	if _, err := c.Tune(t.Context(), tuning(time.Hour)); err != nil {
		t.Fatal(err)
	}
	if bests := c.Bests(); watch.runs != 40 || c.Measurements() > 33 || c.Measurements() < 25 || bests[0].Fitness < 1 {
		t.Errorf("%d of %d runs count, and the best is %+v", c.Measurements(), watch.runs, bests)
	}
}

// A slowWatch has windows that outlast any search, and the first that it judges is disturbed.
type slowWatch struct{ verdicts int }

func (*slowWatch) Begin(bool) {}

func (w *slowWatch) Look(ctx context.Context, final bool) (worker.Verdict, error) {
	if !final || ctx.Err() != nil {
		return worker.Undecided, nil
	}
	w.verdicts++
	if w.verdicts == 1 {
		return worker.Disturbed, nil
	}
	return worker.Quiet, nil
}

func TestABurstOfLoadSpoilsAFifthOfQuickRuns(t *testing.T) {
	c := campaignOf(t, external(problem.Time, problem.Traits{}, []problem.Parameter{problem.IntRange("x", 1, 1000)}, func(_ problem.Input, k problem.Configuration) problem.Outcome {
		return problem.Outcome{Fitness: 1 + k.Float("x")}
	}))
	c.Watch, c.Runs.Most = new(slowWatch), 20
	if _, err := c.Tune(t.Context(), tuning(time.Hour)); err != nil || c.Measurements() != 16 {
		t.Errorf("%d of 20 runs count; error %v", c.Measurements(), err)
	}
}

func TestAFirstRunThatNeverEndsIsAbandonedAndNotBlamed(t *testing.T) {
	c := campaignOf(t, problem.MustDefine(problem.Definition[int]{
		Name: "stuck", Fitness: problem.Fitness{Name: "cost"}, Traits: problem.Traits{Sizes: problem.Between(1, 1)},
		Parameters: []problem.Parameter{problem.Switch("works").WithDefault(problem.BoolValue(false))},
		Generate:   func(problem.Input, *problem.Column) (int, error) { return 0, nil },
		Execute: func(ctx context.Context, _ int, k problem.Configuration, _ time.Duration) problem.Outcome {
			if !k.Bool("works") {
				<-ctx.Done()
			}
			return problem.Outcome{Fitness: 1}
		},
	}))
	if slow, err := c.NeedsModel(t.Context()); slow || err != nil {
		t.Errorf("a problem with a quick configuration is slow: %v, %v", slow, err)
	}
	if _, err := c.Tune(t.Context(), tuning(2*time.Second)); err != nil || len(c.Failures()) > 0 || c.Bests()[0].Configuration != "works=true" {
		t.Errorf("error %v, failures %v, bests %v", err, c.Failures(), c.Bests())
	}
	space, err := table.NewSpace(c.Space.Problem, nil, problem.Values{}.WithBool("works", false))
	if err != nil {
		t.Fatal(err)
	}
	c.History = &table.History{Space: space}
	if slow, err := c.NeedsModel(t.Context()); !slow || err != nil {
		t.Errorf("a problem that never finishes is not slow: %v", err)
	}
}

func TestPaceOfSlowAndQuickRuns(t *testing.T) {
	after := func(runs int, each, budget time.Duration, given int) *pace {
		p := &pace{DearLimit: tuning(budget).DearLimit, start: time.Now(), given: given, jobs: 1, manyInputs: true}
		p.results, p.finished, p.running = runs, runs, time.Duration(runs)*each
		return p
	}
	if p := after(1, time.Minute, 5*time.Minute, 0); p.validates() || !p.fits(1) || p.enough() < 25*time.Minute || p.enough() > 30*time.Minute {
		t.Errorf("runs of a minute: validation %v, enough is %v", p.validates(), p.enough())
	}
	if p := after(1, time.Minute, 30*time.Second, 0); p.fits(1) {
		t.Error("a run is started that cannot finish")
	}
	if p := after(1, time.Second, time.Hour, 0); !p.validates() || p.enough() != 0 {
		t.Errorf("runs of a second: validation %v, enough is %v", p.validates(), p.enough())
	}
	for given, want := range map[int]int{200: 200, 600: 550} {
		if got := after(1, time.Second, time.Hour, given).allowed(); got != want {
			t.Errorf("the search gets %d of %d runs, want %d", got, given, want)
		}
	}
	p := after(mostRuns, time.Millisecond, time.Hour, 0)
	p.choosing = time.Hour / 5
	if p.spare() > 0 {
		t.Error("choosing may take more than a fifth of the budget")
	}
}

func TestTightConstraintsNeedTheModel(t *testing.T) {
	product := problem.Traits{Allowed: func(c problem.Configuration) bool { return c.Int("a")*c.Int("b") == 997*991 }}
	c := campaignOf(t, external(problem.Fitness{Name: "cost"}, product, []problem.Parameter{problem.IntRange("a", 1, 1000), problem.IntRange("b", 1, 1000)},
		func(_ problem.Input, k problem.Configuration) problem.Outcome {
			return problem.Outcome{Fitness: k.Float("a")}
		}))
	if needs, err := c.NeedsModel(t.Context()); !needs || err != nil {
		t.Errorf("races will do: %v", err)
	}
	// They are found without the search too.
	if err := c.Explore(t.Context(), Limit{Until: time.Now().Add(time.Hour), Inputs: 1}); err != nil || c.Bests()[0].Configuration != "a=991 b=997" {
		t.Errorf("error %v, bests %v", err, c.Bests())
	}
}
