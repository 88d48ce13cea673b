package builtin

import "github.com/attune/attune/problem"

func packingProblems() []*problem.Problem { return nil }
