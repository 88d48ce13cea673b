// Package builtin lists the problems that palgo is tuned on.
package builtin

import (
	products "github.com/attune/attune/internal/gemm/training"
	numbers "github.com/attune/attune/internal/numsort/training"
	"github.com/attune/attune/problem"
)

// Problems returns the built-in problems, one line each.
func Problems() []*problem.Problem {
	return []*problem.Problem{
		numbers.Problem(),
		products.Problem(),
	}
}
