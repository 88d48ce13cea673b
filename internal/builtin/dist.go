package builtin

import (
	"github.com/attune/attune/internal/dist/training"
	"github.com/attune/attune/problem"
)

func distProblems() []*problem.Problem { return training.Problems() }
