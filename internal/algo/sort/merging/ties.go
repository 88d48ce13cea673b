package merging

import (
	"github.com/attune/attune/internal/algo/sort/records"
)

// probedTies is how many equal elements at an end of a run suggest that there are more.
const probedTies = 8

// mayHaveTies reports whether a run starts or ends with several equal elements.
func mayHaveTies[E any](run []E, compare func(a, b E) int) bool {
	last := len(run) - 1
	return last >= probedTies && (compare(run[0], run[probedTies]) == 0 || compare(run[last-probedTies], run[last]) == 0)
}

// copyTies merges one value at a time, by copying its equals from each run, while a
// value has some least number of elements in the mean. It advances the runs, and
// returns the rest of out.
func copyTies[E any](out []E, runs [][]E, least int, compare func(a, b E) int) []E {
	for _, run := range runs {
		records.Fetch(run)
	}
	// The first and the last value may have been cut short.
	for credit := least; credit >= 0 && len(out) > 0; credit -= least {
		first := -1
		for i, run := range runs {
			if len(run) > 0 && (first < 0 || compare(run[0], runs[first][0]) < 0) {
				first = i
			}
		}
		value, step := runs[first][0], probedTies
		for i := first; i < len(runs); i++ {
			run := runs[i]
			n := records.Gallop(run, value, 1, step, compare)
			out, runs[i] = out[copy(out, run[:n]):], run[n:]
			// The next run is likely to have about as many.
			credit, step = min(credit+n, 8*least), n+n/4+2
		}
	}
	return out
}
