package program_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/attune/attune/internal/source/program/testdata/known"
	"github.com/attune/attune/problem"
	"github.com/attune/attune/tune"
)

// BenchmarkKnownFunction tunes a program with 5% noise in 500 runs, and scores the
// predictor without noise against the best of all 49,152 configurations, on a
// grid over the attributes.
func BenchmarkKnownFunction(b *testing.B) {
	least := string(must(os.ReadFile("testdata/known.toml")))
	for _, c := range []struct{ name, text string }{
		{"min", least}, {"max", strings.NewReplacer(`"cost"`, `"rate"`, `"min"`, `"max"`).Replace(least)},
	} {
		b.Run(c.name, func(b *testing.B) {
			var sum, runs float64
			for b.Loop() {
				f := newFolder(b)
				o := tune.Options{DB: f.path("a.db"), Runs: 500, Seed: rand.Uint64(), NoGenerate: true}
				result := must(tune.Program(b.Context(), nil, f.write("spec.toml", c.text), o)).Problems[0]
				sum += trueShare(b, must(tune.OpenPredictor(b.Context(), nil, tune.PredictOptions{DB: o.DB, Problem: result.Name})))
				runs += float64(result.Measurements)
				b.Logf("%d inputs, %d configurations, %s", result.Inputs, len(result.Model.Configurations), result.Chosen)
			}
			b.ReportMetric(100*sum/float64(b.N), "%oracle")
			b.ReportMetric(runs/float64(b.N), "runs")
		})
	}
}

func trueShare(b *testing.B, p *tune.Predictor) (mean float64) {
	defer p.Close()
	const steps = 30
	for i := range steps * steps {
		size, skew := math.Round(math.Pow(10, 3+4*(float64(i/steps)+0.5)/steps)), (float64(i%steps)+0.5)/steps
		c := must(p.Predict(b.Context(), map[string]string{"size": fmt.Sprint(size), "skew": fmt.Sprint(skew)}))
		mean += known.Best(size, skew) / known.Cost(size, skew, c.Enum("method"), c.Float("block"), c.Float("workers")) / (steps * steps)
	}
	return mean
}

// overheadSpec has all that costs time in a run: a temporary folder, a variable,
// and a metric to read.
const overheadSpec = `command = ["helper", "print", "cost={x}{size}"]
env.FOLDER = "{tmp}"
fitness = "cost"
attributes.size = { min = 1, max = 999 }
parameters.x = { min = 1, max = 9 }`

// BenchmarkOverhead sets a bare start of a program beside a run of it by us,
// taking turns.
func BenchmarkOverhead(b *testing.B) {
	in := must(newFolder(b).problem(overheadSpec).Load(problem.Input{Size: 1}, nil))
	helper, c := must(exec.LookPath("helper")), problem.Values{}.WithInt("x", 1)
	var bare, ours time.Duration
	for b.Loop() {
		start := time.Now()
		must(0, exec.Command(helper, "print", "cost=1").Run())
		between := time.Now()
		if o := in.Execute(b.Context(), c, 0); o.Status != problem.OK {
			b.Fatal(o)
		}
		bare, ours = bare+between.Sub(start), ours+time.Since(between)
	}
	b.ReportMetric(1e3*bare.Seconds()/float64(b.N), "bare-ms")
	b.ReportMetric(1e3*(ours-bare).Seconds()/float64(b.N), "overhead-ms")
}

// BenchmarkWholeRun divides the time of measuring by the runs that the program
// counted. That includes the program itself, racing and the database.
func BenchmarkWholeRun(b *testing.B) {
	f := newFolder(b)
	text := "name = 'Test'\n" + strings.Replace(overheadSpec, `"print"`, `"append", "runs", "", "print"`, 1)
	o := tune.Options{DB: f.path("a.db"), Budget: time.Second, NoGenerate: true}
	must(tune.Program(b.Context(), nil, f.write("spec.toml", text), o))
	f.write("runs", "")
	o.Problems, o.Budget = []string{"Test"}, 4*time.Second
	for b.Loop() {
		must(tune.Measure(b.Context(), nil, o))
	}
	b.ReportMetric(1e3*b.Elapsed().Seconds()/float64(len(f.read("runs"))), "ms/run")
}
