package palgo

import (
	"slices"
	"strconv"
	"strings"

	"github.com/attune/attune/internal/funcsort"
	"github.com/attune/attune/internal/gemm"
	"github.com/attune/attune/internal/keysort"
	"github.com/attune/attune/internal/numsort"
	"github.com/attune/attune/internal/partial"
	"github.com/attune/attune/internal/strsort"
)

// A tunedProblem lists the algorithms of one problem.
type tunedProblem struct {
	name       string
	family     optionKind
	algorithms []string
}

func tunedProblems() []tunedProblem {
	return []tunedProblem{
		{gemm.Problem, forMatMul, gemm.Algorithms},
		{"sort", forSort, numsort.Algorithms},
		{"sortstrings", forSort, strsort.Algorithms},
		{"sortfunc", forSort, funcsort.Algorithms},
		{"sortkeys", forSort, keysort.Algorithms},
		{"partialsort", forSort, partial.Algorithms},
	}
}

// Algorithms returns the names that [Algorithm] takes for a problem, or nil if
// there is no such problem.
func Algorithms(problem string) []string {
	for _, p := range tunedProblems() {
		if p.name == problem {
			return slices.Clone(p.algorithms)
		}
	}
	return nil
}

// checkAlgorithm panics unless some problem of the family has the algorithm.
func checkAlgorithm(function string, family optionKind, name string) {
	problems := tunedProblems()
	for _, p := range problems {
		if p.family == family && slices.Contains(p.algorithms, name) {
			return
		}
	}
	var known []string
	for _, p := range problems {
		if p.family == family {
			known = append(known, p.algorithms...)
		}
	}
	slices.Sort(known)
	panic("palgo: " + function + ": unknown algorithm " + strconv.Quote(name) + "; there are " + strings.Join(slices.Compact(known), ", "))
}
