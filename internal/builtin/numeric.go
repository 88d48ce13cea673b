package builtin

import "github.com/attune/attune/problem"

func numericProblems() []*problem.Problem { return nil }
