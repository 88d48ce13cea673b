package report

import (
	"strings"
	"testing"

	"github.com/attune/attune/internal/measure/bayes"
	"github.com/attune/attune/problem"
)

// searched returns a problem of one input after a search on a bowl in x, which "idle" has no part in.
func searched(t *testing.T, offset float64) Problem {
	spec := problem.Spec{Name: "bowl", Fitness: problem.Fitness{Name: "cost"}, Parameters: []problem.Parameter{
		problem.IntRange("x", 0, 7).WithDefault(problem.IntValue(0)),
		problem.Choice("idle", "a", "<b>").WithDefault(problem.EnumValue("a")),
	}}
	search, err := bayes.New(bayes.Options{Spec: &spec})
	if err != nil {
		t.Fatal(err)
	}
	for run, ok := search.Ask(); ok; run, ok = search.Ask() {
		x := float64(run.Configuration.Int("x"))
		search.Tell(bayes.Result{Run: run, Fitness: offset + (x-5)*(x-5)})
	}
	return Problem{Name: spec.Name, Fitness: spec.Fitness, Findings: new(search.Findings()), Default: "x=0 idle=a"}
}

func TestFindingsStandInForAPredictorsFigures(t *testing.T) {
	for offset, want := range map[float64]string{5: "<b>6.00×</b> as good as the default", -5: "<b>25</b> better than the default"} {
		page := render(t, searched(t, offset))
		if n := sound(t, page); n != 3 {
			t.Errorf("%d plots, want the best so far and two parameters", n)
		}
		contains(t, page, want, "x=5", "every configuration has run", "Little or no effect was seen of: idle.", "&lt;b&gt;")
		if strings.Contains(page, "There are no figures") || strings.Contains(page, "The learners") {
			t.Error("the page speaks of learning")
		}
	}
}
