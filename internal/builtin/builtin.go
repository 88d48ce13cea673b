// Package builtin lists the problems that palgo is tuned on.
package builtin

import (
	products "github.com/attune/attune/internal/gemm/training"
	numbers "github.com/attune/attune/internal/numsort/training"
	_ "github.com/attune/attune/internal/shipped" // validation compares with these predictors
	"github.com/attune/attune/internal/shipped/measurements"
	"github.com/attune/attune/problem"
)

// Problems returns the built-in problems, one line each.
func Problems() []*problem.Problem {
	problems := []*problem.Problem{
		numbers.Problem(),
		products.Problem(),
	}
	for _, p := range problems {
		p.Shipped = measurements.Of(p.Name)
	}
	return problems
}
