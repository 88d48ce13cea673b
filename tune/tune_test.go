package tune_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/attune/attune/db"
	"github.com/attune/attune/internal/testing/testenv"
	"github.com/attune/attune/internal/testing/testenv/synthetic"
	"github.com/attune/attune/model"
	"github.com/attune/attune/problem"
	"github.com/attune/attune/tune"
)

func TestMain(m *testing.M) {
	tune.Serve(synthetic.All()...)
	os.Exit(m.Run())
}

// options ends a run by its number of inputs, long before its budget.
func options(t *testing.T, name string, inputs int) tune.Options {
	dir := t.TempDir()
	return tune.Options{
		DB: filepath.Join(dir, "a.db"), Out: filepath.Join(dir, "out"), Problems: []string{name},
		Inputs: inputs, Budget: 2 * time.Minute, Learners: []string{"id3", "costtree"}, NoGenerate: true,
	}
}

type step = func(context.Context, []*problem.Problem, tune.Options) (*tune.Result, error)

func do(t *testing.T, s step, o tune.Options) (*tune.Result, *tune.ProblemResult) {
	t.Helper()
	r, err := s(t.Context(), synthetic.All(), o)
	if err != nil {
		t.Fatal(err)
	}
	return r, r.Problems[0]
}

func chosen(t *testing.T, m *model.Model, values ...float64) problem.Configuration {
	c, err := problem.ParseValues(m.Configurations[m.Rankings[m.Choose(func(i int) float64 { return values[i] })][0]].Text)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// trueShare scores a model of "crossover" against the formula's optimum, with
// the block at most the given one.
func trueShare(t *testing.T, m *model.Model, block int) float64 {
	rng, sum := rand.New(rand.NewPCG(1, 1)), 0.0
	const n = 4000
	for range n {
		size, order := math.Round(synthetic.Least*math.Pow(synthetic.Greatest/synthetic.Least, rng.Float64())), rng.Float64()
		best := math.Inf(1)
		for _, name := range []string{"plain", "blocked", "adaptive"} {
			best = min(best, synthetic.Cost(size, order, problem.Values{}.WithEnum("algorithm", name).WithInt("block", block)))
		}
		sum += best / synthetic.Cost(size, order, chosen(t, m, size, order)) / n
	}
	return sum
}

func TestInstallFindsTheKnownOptimum(t *testing.T) {
	t.Parallel()
	o := options(t, "crossover", 300)
	o.NoGenerate, o.Curve, o.Seed = false, true, 5
	r, p := do(t, tune.Install, o)
	if share := trueShare(t, p.Model, 512); share < 0.95 || p.Landmarks == 0 {
		t.Errorf("share of the true optimum %.3f with %d landmarks:\n%s", share, p.Landmarks, p.Predictor)
	}
	if v := p.Validation; p.Inputs != 300 || v.Inputs != 100 || v.Share < 0.9 || v.BestSingleShare > 0.7 || v.RandomShare > 0.6 || len(p.Curve) < 3 {
		t.Errorf("%d inputs, curve of %d, validation %+v", p.Inputs, len(p.Curve), v.Figures)
	}

	// Generating again takes the stored settings, and gives the same bytes.
	r.Files = slices.DeleteFunc(r.Files, func(path string) bool { return strings.HasSuffix(path, ".report.html") })
	var before [][]byte
	for _, path := range r.Files {
		data, err := os.ReadFile(path)
		if err != nil || os.Remove(path) != nil {
			t.Fatal(err)
		}
		before = append(before, data)
	}
	again, q := do(t, tune.Generate, tune.Options{DB: o.DB, Out: o.Out, Problems: o.Problems})
	if len(r.Files) != 2 || !slices.Equal(again.Files, r.Files) || len(q.Learners) != 2 {
		t.Fatalf("wrote %q, then %q with %d learners", r.Files, again.Files, len(q.Learners))
	}
	for i, path := range r.Files {
		if data, _ := os.ReadFile(path); !bytes.Equal(data, before[i]) {
			t.Errorf("%s changed", path)
		}
	}
	if !bytes.Contains(before[0], []byte("func predict_Crossover_Block(")) {
		t.Errorf("no function for the parameter in:\n%s", before[0])
	}

	// Another database can be scored on these validation inputs.
	other := options(t, "crossover", 120)
	other.NoSearch = true
	do(t, tune.Measure, other)
	other.InputsFrom = o.DB
	if _, q := do(t, tune.Validate, other); q.Validation.Inputs != 40 || q.Validation.Share > 0.9 {
		t.Errorf("a run without search must lose to the other's landmarks: %+v", q.Validation.Figures)
	}
}

func TestActiveSamplingBeatsRandomAtEqualCount(t *testing.T) {
	t.Parallel()
	var lost [2]float64
	const seeds = 8
	for seed := range uint64(seeds) {
		for i, random := range []bool{false, true} {
			o := options(t, "crossover", 200)
			o.Seed, o.NoActive, o.NoSearch, o.Learners = seed, random, true, []string{"costtree"}
			do(t, tune.Measure, o)
			_, p := do(t, tune.Learn, o)
			lost[i] += (1 - trueShare(t, p.Model, 16)) / seeds
		}
	}
	t.Logf("time lost: %.2f%% with active sampling, %.2f%% without", 100*lost[0], 100*lost[1])
	if lost[0] >= lost[1] {
		t.Error("active sampling gained nothing")
	}
}

func TestAccuracyIsRespected(t *testing.T) {
	t.Parallel()
	_, p := do(t, tune.Install, options(t, "lossy", 150))
	if a, b := chosen(t, p.Model, 1000, 0.3), chosen(t, p.Model, 1000, 0.8); a.Enum("algorithm") != "exact" || b.Enum("algorithm") != "rough" || p.Validation.Satisfaction < 0.9 {
		t.Errorf("chose %v and %v; satisfaction %v", a, b, p.Validation.Satisfaction)
	}
	r, p := do(t, tune.Install, options(t, "unreachable", 60))
	if c := chosen(t, p.Model, 1000, 0.1); c.Enum("algorithm") != "exact" || !strings.Contains(strings.Join(r.Notes, "\n"), "no learner meets") {
		t.Errorf("chose %v with notes %q", c, r.Notes)
	}
}

func TestFailuresAreShownAndNeverChosen(t *testing.T) {
	t.Parallel()
	_, p := do(t, tune.Install, options(t, "faulty", 20))
	var failed []string
	for _, f := range p.Failures {
		failed = append(failed, f.Configuration+" "+f.Status)
	}
	if want := []string{"algorithm=exits crashed", "algorithm=panics crashed", "algorithm=wrong wrong"}; !slices.Equal(failed, want) {
		t.Errorf("failures = %q", failed)
	}
	for _, c := range p.Model.Configurations {
		if c.Text != "algorithm=sound" && c.Text != "algorithm=prints" {
			t.Errorf("the model ranks %s", c.Text)
		}
	}
	if _, err := tune.Install(t.Context(), synthetic.All(), options(t, "hopeless", 20)); err == nil || !strings.Contains(err.Error(), "out of luck") {
		t.Errorf("with nothing that works: %v", err)
	}
}

func dataset(t *testing.T, o tune.Options, r *tune.Result) *db.Dataset {
	t.Helper()
	d, err := db.OpenReadOnly(o.DB)
	if err != nil {
		t.Fatal(err)
	}
	defer d.Close()
	data, err := d.Load(o.Problems[0], r.Host.Fingerprint)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestInterruptKeepsWhatWasMeasured(t *testing.T) {
	t.Parallel()
	o := options(t, "crossover", 100)
	o.NoSearch = true
	ctx, cancel := context.WithCancel(t.Context())
	o.Progress = func(p tune.Progress) {
		if p.Inputs == 37 {
			cancel()
		}
	}
	if _, err := tune.Install(ctx, synthetic.All(), o); !errors.Is(err, context.Canceled) {
		t.Fatalf("err = %v", err)
	}
	if _, p := do(t, tune.Learn, o); p.Inputs != 37 {
		t.Errorf("%d inputs were kept, want 37", p.Inputs)
	}
	r, _ := do(t, tune.Measure, o)
	seeds := map[uint64]bool{}
	for _, in := range dataset(t, o, r).Inputs {
		seeds[in.Seed] = true
	}
	if len(seeds) != 100 {
		t.Errorf("the second run ended with %d different inputs, want 100", len(seeds))
	}
}

func TestOtherRevisionsAreNotMixedIn(t *testing.T) {
	t.Parallel()
	o := options(t, "crossover", 30)
	o.NoSearch = true
	_, before := do(t, tune.Measure, o)
	revised := synthetic.Crossover()
	revised.Revision = func(c problem.Configuration) int { return strings.Count(c.String(), "blocked") }
	r, err := tune.Learn(t.Context(), []*problem.Problem{revised}, o)
	if err != nil {
		t.Fatal(err)
	}
	if p := r.Problems[0]; p.Measurements >= before.Measurements || strings.Contains(p.Predictor, "blocked") || len(r.Notes) != 1 {
		t.Errorf("%d of %d measurements used, notes %q:\n%s", p.Measurements, before.Measurements, r.Notes, p.Predictor)
	}
	revised.Revision = func(problem.Configuration) int { return 9 }
	if _, err := tune.Generate(t.Context(), []*problem.Problem{revised}, o); !errors.Is(err, tune.ErrNoMeasurements) {
		t.Errorf("with every revision raised: %v", err)
	}
}

func TestColumnsKeepToOneRole(t *testing.T) {
	t.Parallel()
	for _, columns := range []int{1, 3} {
		o := options(t, "crossover", 100)
		var file strings.Builder
		for i := range 5000 {
			fmt.Fprintln(&file, strings.Join([]string{fmt.Sprint(i), fmt.Sprint(-i), fmt.Sprint(i % 7)}[:columns], "\t"))
		}
		o.NoSearch, o.Data = true, []string{filepath.Join(t.TempDir(), "keys.tsv")}
		if err := os.WriteFile(o.Data[0], []byte(file.String()), 0o644); err != nil {
			t.Fatal(err)
		}
		r, _ := do(t, tune.Install, o)
		roles, counts := map[string]problem.Role{}, [2]int{}
		for _, in := range dataset(t, o, r).Inputs {
			if role, seen := roles[in.Column]; in.Column != "" && seen && role != in.Role {
				t.Errorf("column %s both trains and validates", in.Column)
			} else if in.Column != "" && !seen {
				counts[in.Role]++
			}
			roles[in.Column] = in.Role
		}
		if want := [2]int{max(1, columns-1), 1}; counts != want {
			t.Errorf("%d columns: %v train and validate, want %v", columns, counts, want)
		}
	}
}

func TestRestrictions(t *testing.T) {
	t.Parallel()
	o := options(t, "crossover", 40)
	o.Algorithms, o.Fixed = []string{"plain", "blocked"}, problem.Values{}.WithInt("block", 100)
	r, _ := do(t, tune.Measure, o)
	var measured []string
	for _, c := range dataset(t, o, r).Configurations {
		measured = append(measured, c.String())
	}
	slices.Sort(measured)
	if !slices.Equal(measured, []string{"algorithm=blocked block=100", "algorithm=plain"}) {
		t.Errorf("measured %q", measured)
	}
}

func TestImportedScenarioGivesThePublishedFigures(t *testing.T) {
	t.Parallel()
	dir := testenv.Shared(t, "data/aslib/CPMP-2015")
	o := options(t, "cpmp", 0)
	o.FreeAttributes, o.Learners = true, []string{"id3"}
	if _, err := tune.ImportScenario(t.Context(), synthetic.All(), "cpmp", dir, o); err != nil {
		t.Fatal(err)
	}
	_, p := do(t, tune.Validate, o)
	if v := p.Validation; math.Abs(v.OracleMean-227.6) > 0.05 || math.Abs(v.BestSingleMean-7002.9) > 0.05 || v.Mean <= v.OracleMean || v.Inputs != 527 {
		t.Errorf("oracle %v, best single %v, ours %v on %d inputs", v.OracleMean, v.BestSingleMean, v.Mean, v.Inputs)
	}
}
