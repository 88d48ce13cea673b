package algo

import (
	"sort"

	"github.com/attune/attune/internal/run/parallel"
)

// portions shares the tasks of one phase among several ranges of keys. With many
// workers, a phase for each range would cost more than its work. It holds the
// first task of each range, and then their total.
type portions []int

// apportion cuts so many ranges into tasks of like length: about chunkKeys, if that
// makes from least to most tasks in all, and not much less than leastChunkKeys.
func apportion(ranges int, length func(i int) int, least, most int) portions {
	total := 0
	for i := range ranges {
		total += length(i)
	}
	tasks := min(max(total/chunkKeys, least), most)
	each, p := max(leastChunkKeys, total/tasks+1), make(portions, ranges+1)
	for i := range ranges {
		p[i+1] = p[i] + (length(i)+each-1)/each
	}
	return p
}

// of returns the number of tasks of a range.
func (p portions) of(i int) int { return p[i+1] - p[i] }

// each calls body for each part of each range, in parallel.
func (p portions) each(workers int, body func(i, part int)) {
	parallel.Near(workers, p[len(p)-1], func(_, task int) {
		i := sort.SearchInts(p, task+1) - 1
		body(i, task-p[i])
	})
}
