package builtin

import (
	lowrank "github.com/attune/attune/internal/lowrank/training"
	pde "github.com/attune/attune/internal/pde/training"
	"github.com/attune/attune/problem"
)

func numericProblems() []*problem.Problem {
	return []*problem.Problem{lowrank.Problem(), pde.Poisson(), pde.Helmholtz()}
}
