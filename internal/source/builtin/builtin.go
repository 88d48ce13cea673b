// Package builtin lists the problems that palgo is tuned on.
package builtin

import (
	bins "github.com/attune/attune/internal/algo/binpack/training"
	clusters "github.com/attune/attune/internal/algo/cluster/training"
	dist "github.com/attune/attune/internal/algo/dist/training"
	products "github.com/attune/attune/internal/algo/gemm/training"
	lowrank "github.com/attune/attune/internal/algo/lowrank/training"
	pde "github.com/attune/attune/internal/algo/pde/training"
	keys "github.com/attune/attune/internal/algo/sort/keyed/training"
	merging "github.com/attune/attune/internal/algo/sort/merging/training"
	numbers "github.com/attune/attune/internal/algo/sort/numbers/training"
	partial "github.com/attune/attune/internal/algo/sort/partial/training"
	funcs "github.com/attune/attune/internal/algo/sort/records/training"
	selection "github.com/attune/attune/internal/algo/sort/selection/training"
	text "github.com/attune/attune/internal/algo/sort/strings/training"
	"github.com/attune/attune/problem"
)

// Problems returns the built-in problems, one line each.
func Problems() []*problem.Problem {
	return append([]*problem.Problem{
		numbers.Problem(),
		text.Problem(),
		funcs.Problem(),
		keys.Problem(),
		keys.Pairs(),
		partial.Problem(),
		partial.Arg(),
		selection.Problem(),
		merging.Problem(),
		products.Problem(),
		bins.Problem(),
		clusters.Problem(),
		lowrank.Problem(),
		pde.Poisson(),
		pde.Helmholtz(),
	}, dist.Problems()...)
}
