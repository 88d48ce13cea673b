package training

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/attune/attune/internal/algo/sort/partial"
	shared "github.com/attune/attune/internal/algo/sort/sortplan/training"
	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/problem"
)

// Arg returns the problem of finding the indices of the first k elements, in order.
func Arg() *problem.Problem {
	return shared.Sort{
		Declared: &partial.ArgProblem, InPlace: "heap", Peer: "slices.SortStableFunc", Revision: 2,
		Least: 64, Greatest: 1 << 20, Bytes: 64,
		Sweeps: []problem.Sweep{shared.Sweep("select", []string{"sample"}, []int64{10_000, 200_000},
			"type=int32 exponent=0.3 distribution=full", "type=float64 exponent=0.5 distribution=full")},
		Draw: func(recipe problem.Values, d problem.Draw) problem.Values {
			return shared.DrawType(recipe, d).WithFloat("exponent", min(1, 1.05*d.Rand.Float64()))
		},
		Generate: generateArg,
	}.Problem()
}

func generateArg(from problem.Input, column *problem.Column, o call.Options) *shared.Input {
	switch kind := from.Recipe.Enum("type"); {
	case column != nil || kind == "string":
		return argInput(shared.Text(from, column), from.Recipe, o)
	case kind == "int32":
		return argInput(shared.Numbers[int32](from), from.Recipe, o)
	case kind == "float64":
		return argInput(shared.Numbers[float64](from), from.Recipe, o)
	}
	return argInput(shared.Keys(from), from.Recipe, o)
}

func argInput[E cmp.Ordered](x []E, recipe problem.Values, o call.Options) *shared.Input {
	k := int(math.Pow(float64(len(x)), recipe.Float("exponent")))
	var indices []int
	return &shared.Input{
		Call: partial.NewArgJob(x, k, &o).Describe(),
		Sort: func(o *call.Options) { indices = partial.ArgSort(x, k, o) },
		Peer: func() {
			for i := range x {
				indices = append(indices, i)
			}
			slices.SortStableFunc(indices, func(a, b int) int { return cmp.Compare(x[a], x[b]) })
			indices = indices[:k]
		},
		Reset: func() { indices = nil },
		Check: func() error { return checkIndices(x, k, indices) },
	}
}

// checkIndices wants k > 0 indices in order, and no other element before the last.
func checkIndices[E cmp.Ordered](x []E, k int, indices []int) error {
	if len(indices) != k {
		return fmt.Errorf("there are %d indices, and not %d", len(indices), k)
	}
	before := func(a, b int) bool { return x[a] < x[b] || x[a] == x[b] && a < b }
	for i := 1; i < k; i++ {
		if !before(indices[i-1], indices[i]) {
			return fmt.Errorf("index %d of %d is out of order", i, k)
		}
	}
	earlier := 0
	for i := range x {
		if before(i, indices[k-1]) {
			earlier++
		}
	}
	if earlier != k-1 {
		return fmt.Errorf("%d elements come before the last of the first %d", earlier, k)
	}
	return nil
}
