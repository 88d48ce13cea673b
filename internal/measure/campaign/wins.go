package campaign

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/attune/attune/internal/table"
	"github.com/attune/attune/problem"
)

const (
	// A run wins if it is within nearBest of the best, and is close within closeToBest.
	nearBest, closeToBest = 1.1, 1.5
	// A configuration is rarely run again at about a size if it has had manyLosses
	// runs there and won none, or fewLosses and was never close. A cut-off counts
	// as a third of the former.
	manyLosses, fewLosses = 45, 12
)

// winCounts holds, for each configuration and size class, how often it ran and how
// often it was near the best.
type winCounts map[winKey]winCount

type winKey struct {
	configuration *table.Configuration
	class         int
}

type winCount struct{ runs, closeRuns, wins int }

func (w winCounts) add(s *table.Space, o *table.Observation) {
	for c, slowdown := range s.Slowdowns(o, nil) {
		key := winKey{c, table.ClassOf(o.Input.Size)}
		count := w[key]
		switch o.Results[c].Status {
		case problem.CutOff:
			count.runs += manyLosses / 3
		case problem.OK:
			count.runs++
			if slowdown <= closeToBest {
				count.closeRuns++
			}
			if slowdown <= nearBest {
				count.wins++
			}
		}
		w[key] = count
	}
}

// around returns the counts in a class and its two neighbours.
func (w winCounts) around(c *table.Configuration, class int) (sum winCount) {
	for near := class - 1; near <= class+1; near++ {
		count := w[winKey{c, near}]
		sum = winCount{sum.runs + count.runs, sum.closeRuns + count.closeRuns, sum.wins + count.wins}
	}
	return sum
}

func (w winCounts) rate(c *table.Configuration, class int) float64 {
	count := w.around(c, class)
	return float64(count.wins) / float64(count.runs+1)
}

// sorted sorts configurations by how often they win at about a size.
func (w winCounts) sorted(list []*table.Configuration, class int) []*table.Configuration {
	slices.SortStableFunc(list, func(a, b *table.Configuration) int { return cmp.Compare(w.rate(b, class), w.rate(a, class)) })
	return list
}

// promising leaves out most of those that never win at about a size.
func (w winCounts) promising(list []*table.Configuration, class int, rng *rand.Rand) []*table.Configuration {
	return slices.DeleteFunc(slices.Clone(list), func(c *table.Configuration) bool {
		count := w.around(c, class)
		switch {
		case count.closeRuns == 0 && count.runs >= fewLosses:
			return rng.IntN(count.runs) >= fewLosses/6
		case count.wins == 0 && count.runs >= manyLosses:
			return rng.IntN(count.runs) >= manyLosses/6
		}
		return false
	})
}
