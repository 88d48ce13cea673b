package training

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/attune/attune/internal/algo/chance"
	"github.com/attune/attune/problem"
)

// survey clusters validation inputs of up to so many points in the default
// configuration. It returns the share that truly met the target, and the
// estimates' errors in rising order. A target of 0 leaves it to the recipe.
func survey(t testing.TB, inputs int, most, target float64) (met float64, errors []float64) {
	r, plan := rand.New(rand.NewPCG(1, 1)), planOf(Problem().Baselines()[0])
	for range inputs {
		d := problem.Draw{Rand: r, Size: int64(chance.LogUniform(r, 100, most)), Role: problem.Validation}
		recipe := draw(d)
		if target > 0 {
			recipe = recipe.WithFloat("target", target)
		}
		in, err := generate(problem.Input{Recipe: recipe, Size: d.Size, Seed: r.Uint64()}, nil)
		if err != nil {
			t.Fatal(err)
		}
		in.run(plan)
		if err := in.check(); err != nil || !(in.result.Accuracy >= in.result.Target && in.result.Accuracy <= 1) {
			t.Fatalf("%v: stopped at an estimate of %v, with error %v", recipe, in.result.Accuracy, err)
		}
		if in.quality() >= 0 {
			met++
		}
		errors = append(errors, in.result.Accuracy-in.result.Target-in.quality())
	}
	slices.Sort(errors)
	return met / float64(inputs), errors
}

func TestEstimatesAreNearTheTruth(t *testing.T) {
	met, errors := survey(t, 200, 3000, 0)
	if low, high := errors[20], errors[180]; met < 0.95 || low < -0.2 || high > 0.05 {
		t.Errorf("the target is met on %v; four errors in five are from %v to %v", met, low, high)
	}
}

// BenchmarkEstimate reports how often a target is truly met, and percentiles of
// the estimate less the true accuracy.
func BenchmarkEstimate(b *testing.B) {
	const inputs = 1000
	for _, target := range []float64{0.5, 0.8, 0.9, 0.95} {
		b.Run(fmt.Sprint("target=", target), func(b *testing.B) {
			for b.Loop() {
				met, errors := survey(b, inputs, 50_000, target)
				b.ReportMetric(met, "met")
				for _, percent := range []int{5, 50, 95} {
					b.ReportMetric(errors[inputs*percent/100], fmt.Sprint("p", percent))
				}
			}
		})
	}
}
