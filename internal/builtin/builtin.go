// Package builtin lists the problems that palgo is tuned on.
package builtin

import (
	"github.com/attune/attune/problem"
)

// Problems returns the built-in problems, one line each.
func Problems() []*problem.Problem {
	return []*problem.Problem{}
}
