package strings

import (
	"slices"
	"strings"

	"github.com/attune/attune/internal/algo/sort/sortplan"
	"github.com/attune/attune/internal/run/call"
)

const (
	// Input has few values if valueSamples places hold at most mostValues.
	mostValues   = 3
	valueSamples = 12
)

// fewValues is the early exit for input that is too short to share among
// workers, and is mostly copies of a few strings. It reports whether it sorted x.
func fewValues(x []string, o *call.Options) bool {
	if o.Algorithm != "" || len(x) < valueSamples || len(x) >= 2*sortplan.DefaultGrain {
		return false
	}
	values := make([]string, 0, mostValues)
	for i := range valueSamples {
		if s := x[sortplan.Place(len(x), valueSamples, i)]; !slices.Contains(values, s) {
			if len(values) == mostValues {
				return false
			}
			values = append(values, s)
		}
	}
	sortTiny(values)
	sortAround(x, values)
	if o.Descending {
		slices.Reverse(x)
	}
	sortplan.Exit(&Problem, o, "fewvalues", 1)
	return true
}

// sortAround sorts x by three-way partitions around the pivots, which ascend.
func sortAround(x, pivots []string) {
	if len(pivots) == 0 {
		slices.Sort(x)
		return
	}
	middle := len(pivots) / 2
	less, greater := 0, len(x)
	for i := 0; i < greater; {
		switch order := strings.Compare(x[i], pivots[middle]); {
		case order < 0:
			x[less], x[i] = x[i], x[less]
			less, i = less+1, i+1
		case order > 0:
			greater--
			x[greater], x[i] = x[i], x[greater]
		default:
			i++
		}
	}
	sortAround(x[:less], pivots[:middle])
	sortAround(x[greater:], pivots[middle+1:])
}
