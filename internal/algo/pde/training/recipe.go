package training

import (
	"math"

	"github.com/attune/attune/internal/algo/chance"
	"github.com/attune/attune/internal/algo/pde"
	"github.com/attune/attune/problem"
)

// The patterns of solutions and of the coefficient b. The last two of each are
// kept for validation.
var (
	solutions    = []string{"waves", "noise", "spikes", "terrain", "steps", "bump"}
	coefficients = []string{"constant", "waves", "layers", "noise", "bump", "steps"}
)

// recipe draws the shape of the grid, the data, the guess and the target.
func recipe(d problem.Draw, variable bool) problem.Values {
	r := d.Rand
	pattern := func(all []string) string {
		if d.Role == problem.Training {
			all = all[:len(all)-2]
		}
		return chance.Pick(r, all...)
	}
	// sometimes returns 1, or one time in n a factor up to most either way.
	sometimes := func(n int, most float64) float64 {
		if r.IntN(n) > 0 {
			return 1
		}
		return chance.LogUniform(r, 1/most, most)
	}
	v := chance.Allot(d).WithEnum("solution", pattern(solutions)).
		WithEnum("guess", chance.Pick(r, "zero", "zero", "noise", "near")).
		WithFloat("target", chance.Pick(r, pde.DefaultAccuracy, 1+8*r.Float64())).
		WithFloat("long_x", sometimes(3, 8)).WithFloat("stretch", sometimes(4, 10))
	if !variable {
		return v
	}
	// The shift is a ÷ the coupling of neighbours: large in a short time step.
	return v.WithFloat("long_y", sometimes(4, 4)).
		WithEnum("b", pattern(coefficients)).WithFloat("contrast", chance.LogUniform(r, 1.5, 1000)).
		WithEnum("a", chance.Pick(r, "constant", "waves", "noise")).
		WithFloat("shift", chance.Pick(r, 0, chance.LogUniform(r, 1e-4, 1), chance.LogUniform(r, 1e-2, 100)))
}

// sides returns the points along each axis for about so many unknowns.
func sides(v problem.Values, unknowns int64) [3]int {
	side := func(length float64) int { return 2 + max(1, int(math.Round(length))) }
	x, y := v.Float("long_x"), v.Float("long_y")
	if y == 0 {
		base := math.Sqrt(float64(unknowns))
		return [3]int{side(base * x), 1, side(base / x)}
	}
	base := math.Cbrt(float64(unknowns) / (x * y))
	return [3]int{side(base * x), side(base * y), side(base)}
}
