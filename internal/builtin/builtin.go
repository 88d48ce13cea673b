// Package builtin lists the problems that palgo is tuned on.
package builtin

import (
	"slices"

	funcs "github.com/attune/attune/internal/funcsort/training"
	products "github.com/attune/attune/internal/gemm/training"
	keys "github.com/attune/attune/internal/keysort/training"
	numbers "github.com/attune/attune/internal/numsort/training"
	partial "github.com/attune/attune/internal/partial/training"
	"github.com/attune/attune/internal/shipped/measurements"
	text "github.com/attune/attune/internal/strsort/training"
	"github.com/attune/attune/problem"
)

// Problems returns the built-in problems, one line each.
func Problems() []*problem.Problem {
	problems := slices.Concat([]*problem.Problem{
		numbers.Problem(),
		text.Problem(),
		funcs.Problem(),
		keys.Problem(),
		partial.Problem(),
		products.Problem(),
	}, packingProblems(), numericProblems(), distProblems())
	for _, p := range problems {
		p.Library, p.Shipped = true, measurements.Of(p.Name)
	}
	return problems
}
