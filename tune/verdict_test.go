package tune_test

import (
	"bytes"
	"context"
	"errors"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/attune/attune/internal/source/library"
	"github.com/attune/attune/internal/table/tabular"
	"github.com/attune/attune/internal/testing/testenv/synthetic"
	"github.com/attune/attune/model"
	"github.com/attune/attune/problem"
	"github.com/attune/attune/tune"
)

// shippedCrossover is one of palgo's problems, whose shipped predictor always chooses "plain".
func shippedCrossover(t *testing.T) []*problem.Problem {
	p := synthetic.Crossover()
	p.Sweeps = []problem.Sweep{{
		Parameters: []string{"block"}, Base: problem.Values{}.WithEnum("algorithm", "blocked"), Inputs: []problem.Input{{Size: 5000}},
	}}
	var file bytes.Buffer
	if err := model.Save(&file, &model.Model{
		Problem: p.Name, Attributes: tabular.Columns(&p.Spec), Parameters: tabular.Parameters(&p.Spec), Rankings: [][]int{{0}}, Tree: model.Tree{{}},
		Configurations: []model.Configuration{tabular.Configuration(problem.Values{}.WithEnum("algorithm", "plain"))},
	}); err != nil {
		t.Fatal(err)
	}
	library.Add(p, nil)
	library.Ship(p, "", file.Bytes())
	return []*problem.Problem{p}
}

// raced runs a step outside any module, where the model file is the predictor in use.
func raced(t *testing.T, s step, o tune.Options) (*tune.Result, *tune.ProblemResult, string) {
	t.Helper()
	r, err := s(t.Context(), shippedCrossover(t), o)
	if err != nil {
		t.Fatal(err)
	}
	file, _ := os.ReadFile(strings.TrimSuffix(o.DB, "db") + "model.json") // measuring writes none
	return r, r.Problems[0], string(file)
}

func racedOptions(t *testing.T) tune.Options {
	o := options(t, "crossover", 60)
	o.Out, o.NoGenerate, o.Learners = "", false, []string{"costtree"}
	t.Chdir(filepath.Dir(o.DB))
	return o
}

func TestAnInstallReplacesOnlyWhereItWins(t *testing.T) {
	o := racedOptions(t)
	_, first, written := raced(t, tune.Install, o)
	sum, n := 0.0, 0.0
	for size := 10.0; size < synthetic.Greatest; size *= 1.1 {
		for order := 0.01; order < 1; order += 0.02 {
			sum += math.Log(size / synthetic.Cost(size, order, chosen(t, first.Model, size, order)))
			n++
		}
	}
	if g := first.Gain; !g.Replaced || g.Speedup < 1.3 || math.Abs(math.Log(g.Speedup)-sum/n) > 0.35 {
		t.Errorf("the gain is %+v, and truly %.2f", g, math.Exp(sum/n))
	}
	if swept, _ := problem.ParseValues(first.Swept); swept.Int("block") < 384 || swept.Int("block") > 768 {
		t.Errorf("the sweep found %q", first.Swept)
	}

	// One configuration for all inputs loses nearly everywhere to what is now in use.
	o.Learners, o.Seed = []string{"single"}, 2
	_, second, kept := raced(t, tune.Install, o)
	for _, in := range [][2]float64{{20, 0.1}, {20, 0.99}, {50_000, 0.1}, {50_000, 0.99}} {
		before, after := chosen(t, first.Model, in[:]...), chosen(t, second.Model, in[:]...)
		if synthetic.Cost(in[0], in[1], after) > synthetic.Cost(in[0], in[1], before) {
			t.Errorf("%v went from %v to %v", in, before, after)
		}
	}
	if second.Gain.Replaced == (kept == written) {
		t.Errorf("the gain %+v does not say whether the model file changed", second.Gain)
	}

	o.Inputs += 20
	raced(t, tune.Measure, o)
	r, again, generated := raced(t, tune.Generate, tune.Options{DB: o.DB})
	if generated != kept || *again.Gain != *second.Gain || !strings.Contains(strings.Join(r.Notes, "\n"), "the next install races") {
		t.Errorf("generating did not honour the verdict: %+v, %q", again.Gain, r.Notes)
	}
	if _, asked, _ := raced(t, tune.Generate, tune.Options{DB: o.DB, Learners: []string{"id3"}}); asked.Model.Provenance.Learner != "id3" || asked.Gain != nil {
		t.Errorf("asking for id3 gave %q, with the gain %+v", asked.Model.Provenance.Learner, asked.Gain)
	}
}

func TestAnInterruptedRaceLeavesTheShippedPredictor(t *testing.T) {
	o := racedOptions(t)
	ctx, cancel := context.WithCancel(t.Context())
	o.Progress = func(p tune.Progress) {
		if p.Activity == "comparing" {
			cancel()
		}
	}
	if _, err := tune.Install(ctx, shippedCrossover(t), o); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	if _, p, _ := raced(t, tune.Generate, tune.Options{DB: o.DB}); p.Model.Provenance.Learner != "shipped" || p.Gain != nil {
		t.Errorf("the predictor is of %q, with the gain %+v", p.Model.Provenance.Learner, p.Gain)
	}
}

func TestFromScratchStartsInTheMiddleAndKeepsNothing(t *testing.T) {
	o := racedOptions(t)
	o.FromScratch, o.NoSearch, o.Learners = true, true, []string{"single"}
	_, p, _ := raced(t, tune.Install, o)
	if p.Swept != "block=256" || p.Model.Provenance.Learner != "single" || !p.Gain.Replaced || p.Gain.Inputs == 0 {
		t.Errorf("it started from %q, and left a predictor of %q with the gain %+v", p.Swept, p.Model.Provenance.Learner, p.Gain)
	}
}
