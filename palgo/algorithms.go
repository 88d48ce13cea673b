package palgo

import (
	"slices"

	"github.com/attune/attune/internal/algo/gemm"
	"github.com/attune/attune/internal/algo/sort/keyed"
	"github.com/attune/attune/internal/algo/sort/merging"
	"github.com/attune/attune/internal/algo/sort/numbers"
	"github.com/attune/attune/internal/algo/sort/partial"
	"github.com/attune/attune/internal/algo/sort/records"
	"github.com/attune/attune/internal/algo/sort/selection"
	"github.com/attune/attune/internal/algo/sort/strings"
	"github.com/attune/attune/internal/run/call"
)

// The options and algorithms that each family of calls takes.
var (
	forSort = &call.Family{
		Takes: call.Common | call.Descending | call.Concurrent,
		Algorithms: [][]string{
			numbers.Algorithms, strings.Algorithms, records.Algorithms, keyed.Algorithms,
			partial.Algorithms, partial.ArgAlgorithms, selection.Algorithms, merging.Algorithms,
		},
	}
	forMatMul = &call.Family{Takes: call.Common | call.Reproducible, Algorithms: [][]string{gemm.Algorithms}}
)

// Algorithms returns the names that [Algorithm] takes for a problem, or nil if
// there is no such problem. This package's problems are "sort", "sortstrings",
// "sortfunc", "sortkeys", "sortpairs", "partialsort", "argpartialsort", "select", "merge"
// and "matmul". Those of a subpackage, such as "binpack", exist in a program that imports it.
func Algorithms(problem string) []string { return slices.Clone(call.Offered(problem)) }
