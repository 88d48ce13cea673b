package builtin

import "github.com/attune/attune/problem"

func distProblems() []*problem.Problem { return nil }
