package builtin

import (
	bins "github.com/attune/attune/internal/binpack/training"
	clusters "github.com/attune/attune/internal/cluster/training"
	"github.com/attune/attune/problem"
)

func packingProblems() []*problem.Problem {
	return []*problem.Problem{bins.Problem(), clusters.Problem()}
}
