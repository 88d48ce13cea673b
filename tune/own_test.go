package tune_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/attune/attune/problem"
	"github.com/attune/attune/tune"
)

// tiling is an external problem on the inputs "1" to "n". Odd ones are best at
// a tile of 8 and even ones at 64, and each octave from there costs half more.
// Runs for which fails returns true crash.
func tiling(n int, fails func(input, tile int) bool) *problem.Problem {
	var names []string
	for i := range n {
		names = append(names, strconv.Itoa(i+1))
	}
	return problem.MustDefine(problem.Definition[int]{
		Name: "tiling", Fitness: problem.Fitness{Name: "cost"},
		Attributes: []problem.AttributeOf[int]{problem.Flag("odd", func(in int) bool { return in%2 == 1 })},
		Parameters: []problem.Parameter{problem.IntRange("tile", 1, 1024).Logarithmic().WithDefault(problem.IntValue(512))},
		Traits:     problem.Traits{Inputs: problem.Named(names...)},
		Generate:   func(in problem.Input, _ *problem.Column) (int, error) { return strconv.Atoi(in.Name) },
		Execute: func(_ context.Context, in int, c problem.Configuration, _ time.Duration) problem.Outcome {
			if fails != nil && fails(in, c.Int("tile")) {
				return problem.Outcome{Status: problem.Crashed, Message: "no such luck"}
			}
			return problem.Outcome{Fitness: tileCost(in, c.Int("tile"))}
		},
	})
}

func tileCost(input, tile int) float64 {
	return 1 + math.Abs(math.Log2(float64(tile)/[]float64{64, 8}[input%2]))/2
}

func install(t *testing.T, o tune.Options, p *problem.Problem) (*tune.Result, *tune.ProblemResult) {
	t.Helper()
	r, err := tune.Install(t.Context(), []*problem.Problem{p}, o)
	if err != nil {
		t.Fatal(err)
	}
	return r, r.Problems[0]
}

func TestListedInputsAreLearnedFromAndHeldOut(t *testing.T) {
	t.Parallel()
	o := options(t, "tiling", 0)
	_, p := install(t, o, tiling(40, nil))
	if odd, even := chosen(t, p.Model, 1).Int("tile"), chosen(t, p.Model, 0).Int("tile"); odd != 8 || even != 64 {
		t.Errorf("tiles %d and %d:\n%s", odd, even, p.Predictor)
	}
	// The default costs 4 on odd inputs and 2.5 on even ones.
	v := p.Validation
	if p.Inputs != 30 || v.Inputs != 10 || v.Seen || v.Share != 1 || v.Default.Factor < 2.5 || v.Default.Factor > 4 || v.Default.Name != "tile=512" {
		t.Errorf("%d inputs, validation %+v, default %+v", p.Inputs, v.Figures, v.Default)
	}

	// More inputs leave the roles of the old ones, which the database enforces.
	_, p = install(t, o, tiling(60, nil))
	if p.Inputs != 45 || p.Validation.Inputs != 15 {
		t.Errorf("%d inputs train and %d validate", p.Inputs, p.Validation.Inputs)
	}
}

func TestFewInputsGetTheBestOfEach(t *testing.T) {
	t.Parallel()
	o := options(t, "tiling", 0)
	o.Learners = nil
	_, p := install(t, o, tiling(3, nil))
	if p.Overall != "tile=8" || !p.Validation.Seen || p.Validation.Share != 1 || len(p.Bests) != 3 {
		t.Fatalf("overall %q, bests %v, validation %+v", p.Overall, p.Bests, p.Validation)
	}
	for _, b := range p.Bests {
		in, _ := strconv.Atoi(b.Input)
		if want := fmt.Sprint("tile=", []int{64, 8}[in%2]); b.Configuration != want || b.Fitness != 1 || *b.Default != tileCost(in, 512) {
			t.Errorf("%+v, want %s", b, want)
		}
	}
}

func TestBlameFallsWhereItBelongs(t *testing.T) {
	t.Parallel()
	_, p := install(t, options(t, "tiling", 0), tiling(5, func(in, _ int) bool { return in == 2 }))
	if len(p.Failures) != 0 || len(p.FailedInputs) != 1 || p.FailedInputs[0].Input != "2" || len(p.Bests) != 4 {
		t.Errorf("a bad input: failures %v, failed inputs %v, bests %v", p.Failures, p.FailedInputs, p.Bests)
	}
	_, p = install(t, options(t, "tiling", 0), tiling(1, func(_, tile int) bool { return tile > 256 }))
	if p.Overall != "tile=8" || !slices.ContainsFunc(p.Failures, func(f tune.Failure) bool { return f.Configuration == "tile=512" }) {
		t.Errorf("a bad default: overall %q, failures %v", p.Overall, p.Failures)
	}
}

func TestAProgramThatAlwaysFailsStopsEarlyAndCanBeMended(t *testing.T) {
	t.Parallel()
	var runs atomic.Int64
	o := options(t, "tiling", 0)
	_, err := tune.Install(t.Context(), []*problem.Problem{tiling(8, func(_, _ int) bool { return runs.Add(1) > 0 })}, o)
	if err == nil || !strings.Contains(err.Error(), "no such luck") || runs.Load() > 20 {
		t.Fatalf("after %d runs: %v", runs.Load(), err)
	}
	if _, p := install(t, o, tiling(8, nil)); len(p.Bests) != 8 || slices.ContainsFunc(p.Failures, func(f tune.Failure) bool { return f.Configuration == "tile=512" }) {
		t.Errorf("once mended: bests %v, failures %v", p.Bests, p.Failures)
	}
}

// With one input, the default is the best, but its first run is cold.
func TestOneDisturbedRunDoesNotSettleTheAnswer(t *testing.T) {
	t.Parallel()
	var warm, stalled atomic.Bool
	cold := problem.MustDefine(problem.Definition[int]{
		Name: "cold", Fitness: problem.Fitness{Name: "cost"},
		Parameters: []problem.Parameter{problem.Choice("way", "usual", "other").WithDefault(problem.EnumValue("usual"))},
		Traits:     problem.Traits{Inputs: problem.Named("only")},
		Generate:   func(problem.Input, *problem.Column) (int, error) { return 0, nil },
		Execute: func(ctx context.Context, _ int, c problem.Configuration, _ time.Duration) problem.Outcome {
			if stalled.Load() {
				<-ctx.Done()
			}
			switch {
			case c.String() == "way=other":
				return problem.Outcome{Fitness: 1.5}
			case !warm.Swap(true):
				return problem.Outcome{Fitness: 4}
			}
			return problem.Outcome{Fitness: 1}
		},
	})
	o := options(t, "cold", 0)
	if _, p := install(t, o, cold); p.Overall != "way=usual" {
		t.Errorf("overall %q, bests %+v", p.Overall, p.Bests)
	}

	// A step that has nothing to show fails, and says what to do.
	stalled.Store(true)
	o.Budget = time.Second
	if _, err := tune.Validate(t.Context(), []*problem.Problem{cold}, o); err == nil || !strings.Contains(err.Error(), "give a larger one") {
		t.Errorf("validating without time: %v", err)
	}
	o.Problems = nil
	if _, err := tune.Learn(t.Context(), []*problem.Problem{tiling(3, nil)}, o); !errors.Is(err, tune.ErrNoMeasurements) {
		t.Errorf("learning another problem: %v", err)
	}
}

func TestMeasuringEndsWhenTheAnswerHasSettled(t *testing.T) {
	t.Parallel()
	r, p := install(t, options(t, "tiling", 0), tiling(1, nil))
	if p.Overall != "tile=8" || p.Measurements > 400 || !strings.Contains(strings.Join(r.Notes, "\n"), "ended before its time") {
		t.Errorf("overall %q after %d runs, notes %q", p.Overall, p.Measurements, r.Notes)
	}
}

func TestAResultWithoutValidationSaysWhy(t *testing.T) {
	t.Parallel()
	var validating atomic.Bool
	stalling := problem.MustDefine(problem.Definition[int]{
		Name: "stalling", Fitness: problem.Fitness{Name: "cost"}, Parameters: []problem.Parameter{problem.Switch("on")},
		Traits:   problem.Traits{Inputs: problem.Named("only")},
		Generate: func(problem.Input, *problem.Column) (int, error) { return 0, nil },
		Execute: func(ctx context.Context, _ int, _ problem.Configuration, _ time.Duration) problem.Outcome {
			if validating.Load() {
				<-ctx.Done()
			}
			return problem.Outcome{Fitness: 1}
		},
	})
	o := options(t, "stalling", 1)
	o.Budget, o.Progress = 2*time.Second, func(p tune.Progress) { validating.Store(p.Activity == "validating") }
	if _, r := install(t, o, stalling); r.Validation != nil || !strings.Contains(r.NotValidated, "no time") {
		t.Errorf("validation %+v, because %q", r.Validation, r.NotValidated)
	}
}

// With a number of runs, Go code is tuned as a program is, and stays so for later steps.
func TestCountedRunsOfGoCodeArePickedByTheModel(t *testing.T) {
	t.Parallel()
	o := options(t, "crossover", 0)
	o.Runs, o.Jobs = 40, 2
	_, tuned := do(t, tune.Install, o)
	o.Runs, o.Jobs = 0, 0
	_, learned := do(t, tune.Learn, o)
	if tuned.Measurements != 40 || tuned.Inputs < 15 || tuned.Validation != nil || learned.Predictor != tuned.Predictor {
		t.Errorf("%d runs on %d inputs gave\n%s\nand later\n%s", tuned.Measurements, tuned.Inputs, tuned.Predictor, learned.Predictor)
	}
}
