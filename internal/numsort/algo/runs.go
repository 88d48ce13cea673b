package algo

import (
	"slices"

	"github.com/attune/attune/internal/numsort/kernel"
	"github.com/attune/attune/internal/parallel"
	"github.com/attune/attune/internal/scratch"
)

// A run counts if it holds at least leastRunKeys, and 1/maxRuns of all keys.
const (
	leastRunKeys = 32
	maxRuns      = 256
)

// runsSort merges the ascending and descending runs that the keys already form.
// Stretches without a long run are sorted first.
func runsSort[K kernel.Key](x []K, j Job) {
	tmp, table := scratch.Get[K](len(x)), scratch.Get[int](runsTable(j))
	defer tmp.Release()
	defer table.Release()
	least := max(leastRunKeys, len(x)/maxRuns+1)
	share := len(table.S) / j.Workers
	found := make([][]int, j.Workers)
	parallel.For(j.Workers, j.Workers, func(_, i int) {
		lo, hi := parallel.Span(len(x), j.Workers, i)
		found[i] = makeRuns(x[:hi], tmp.S, lo, least, table.S[i*share:][:0:share], j)
	})
	starts := append(table.S[:0:len(table.S)], 0)
	for _, stripe := range found {
		for _, start := range stripe {
			if start > 0 && x[start-1] > x[start] {
				starts = append(starts, start)
			}
		}
	}
	mergeRuns(j.Workers, x, tmp.S, append(starts, len(x)), false)
}

// runsTable returns the room for the starts of all runs.
func runsTable(j Job) int { return maxRuns + 4*j.Workers }

func runsNeed(n, size int, j Job) int {
	return copyNeed(n, size, j) + scratch.Footprint(runsTable(j)*intBytes)
}

// makeRuns turns x[at:] into ascending runs, and appends their starts. All but
// the last hold at least the given number of keys.
func makeRuns[K kernel.Key](x, tmp []K, at, least int, starts []int, j Job) []int {
	loose := at // where the stretch without a long run began
	flush := func(end int) {
		if loose < end {
			recurse(x[loose:end], tmp[loose:end], j)
			starts = append(starts, loose)
		}
	}
	for at < len(x) {
		n := kernel.Ascending(x[at:], kernel.Recoding[K]{})
		if n < least {
			if n = kernel.Ascending(x[at:], kernel.Recoding[K]{}.Reversed()); n < least {
				at += least
				continue
			}
			slices.Reverse(x[at : at+n])
		}
		flush(at)
		starts = append(starts, at)
		at += n
		loose = at
	}
	flush(len(x))
	return starts
}
