// Package builtin lists the problems that palgo is tuned on.
package builtin

import (
	bins "github.com/attune/attune/internal/binpack/training"
	clusters "github.com/attune/attune/internal/cluster/training"
	dist "github.com/attune/attune/internal/dist/training"
	funcs "github.com/attune/attune/internal/funcsort/training"
	products "github.com/attune/attune/internal/gemm/training"
	keys "github.com/attune/attune/internal/keysort/training"
	lowrank "github.com/attune/attune/internal/lowrank/training"
	numbers "github.com/attune/attune/internal/numsort/training"
	partial "github.com/attune/attune/internal/partial/training"
	pde "github.com/attune/attune/internal/pde/training"
	"github.com/attune/attune/internal/shipped/measurements"
	text "github.com/attune/attune/internal/strsort/training"
	"github.com/attune/attune/problem"
)

// Problems returns the built-in problems, one line each.
func Problems() []*problem.Problem {
	problems := append([]*problem.Problem{
		numbers.Problem(),
		text.Problem(),
		funcs.Problem(),
		keys.Problem(),
		partial.Problem(),
		products.Problem(),
		bins.Problem(),
		clusters.Problem(),
		lowrank.Problem(),
		pde.Poisson(),
		pde.Helmholtz(),
	}, dist.Problems()...)
	for _, p := range problems {
		p.Library, p.Shipped = true, measurements.Of(p.Name)
	}
	return problems
}
