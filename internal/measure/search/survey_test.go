package search

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/attune/attune/problem"
)

// The best block and the best method both depend on the one attribute, and a
// third parameter only counts for one method. The least cost is always 1.
func TestASurveyCoversOptimaThatMove(t *testing.T) {
	space := Space{
		Spec: &problem.Spec{
			Attributes: []problem.Attribute{{Field: problem.Field{Name: "x", Kind: problem.Float}}},
			Parameters: []problem.Parameter{
				{Field: problem.Field{Name: "method", Kind: problem.Enum, Values: []string{"a", "b", "c"}}},
				{Field: problem.Field{Name: "block", Kind: problem.Int, Min: 1, Max: 1024, Log: true}},
				{Field: problem.Field{Name: "fused", Kind: problem.Bool}, When: problem.Is("method", "b")},
			},
		},
		Allowed: func(c problem.Configuration) bool { return c.Int("block") > 1 },
	}
	cost := func(x float64, c problem.Configuration) float64 {
		factor, off := 1.5, math.Log2(c.Float("block"))-2-7*x
		if x < 0.4 && c.Enum("method") == "a" || x >= 0.4 && c.Bool("fused") {
			factor = 1
		}
		return factor * (1 + 0.05*off*off)
	}
	rng := rand.New(rand.NewPCG(1, 2))
	survey := NewSurvey(space, [][]float64{{0}, {math.NaN()}, {1}}, rng)
	for range 50 {
		x := []float64{rng.Float64()}
		field := survey.Field(x)
		var costs, shares []float64
		for _, c := range field {
			if space.Spec.Check(c) != nil || !space.allows(c) || !space.Spec.Complete(c).Equal(c) {
				t.Fatalf("%v is outside the space", c)
			}
			costs = append(costs, cost(x[0], c)*(1+0.05*rng.NormFloat64()))
		}
		for _, c := range costs {
			shares = append(shares, slices.Min(costs)/c)
		}
		survey.Add(x, field, shares)
	}
	landmarks, share := survey.Landmarks(), 0.0
	for i := range 100 {
		least := math.Inf(1)
		for _, c := range landmarks {
			least = min(least, cost(float64(i)/99, c))
		}
		share += 1 / least / 100
	}
	if share < 0.97 {
		t.Errorf("after 300 runs, %v reach %.1f%% of the best", landmarks, 100*share)
	}
}
