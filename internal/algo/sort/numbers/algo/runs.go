package algo

import (
	"slices"
	"sort"

	"github.com/attune/attune/internal/algo/sort/numbers/kernel"
	"github.com/attune/attune/internal/run/parallel"
	"github.com/attune/attune/internal/run/scratch"
)

// A stretch is the keys from lo to hi, and the way that they go.
type stretch struct{ lo, hi, way int }

// The ways.
const (
	rising = iota
	falling
	loose // without a long run
)

type byRuns struct{}

func (byRuns) sort32(x []int32, j Job) { runsSort(x, j) }
func (byRuns) sort64(x []int64, j Job) { runsSort(x, j) }

// runsSort merges the ascending and descending runs that the keys already form.
// Stretches without a long run are sorted first.
func runsSort[K kernel.Key](x []K, j Job) {
	if !tryRuns(x, j) && !handOn(x, j, byExtract{}, tryExtract) {
		giveUpOrder(x, j)
	}
}

// tryRuns sorts x, and reports so, unless its runs are too short or hold less than half of it.
func tryRuns[K kernel.Key](x []K, j Job) bool { return tryStretches(x, len(x)/j.LeastRun, j) }

// tryFewRuns is tryRuns for keys that were taken to have strays. It merges them if it meets
// none, and they are so few runs that this moves no key more often than extraction would.
func tryFewRuns[K kernel.Key](x []K, j Job) bool {
	from := len(x) / 4
	to := from + 1 + min(len(x)/8, chunkKeys/8)
	return runFrom(x[:to], from).hi == to && tryStretches(x, 0, j)
}

// tryStretches is tryRuns for up to so many stretches, and a few more.
func tryStretches[K kernel.Key](x []K, most int, j Job) bool {
	table := scratch.Get[stretch](mostStretches(len(x), j))
	defer table.Release()
	workers, ordered := j.Streaming(len(x)).Workers, 0
	stretches := findStretches(workers, x, table.S, most/workers+4)
	for _, s := range stretches {
		ordered += (s.hi - s.lo) * kernel.Bit(s.way != loose)
	}
	if ordered < len(x)/2 {
		return false
	}
	mergeStretches(x, stretches, j)
	return true
}

// mostStretches returns the room that findStretches needs. A worker may find a
// loose stretch before each run, and after the last.
func mostStretches(n int, j Job) int { return 2*(n/kernel.LeastRun(n)) + 4*j.Workers }

func (byRuns) need(n, size int, j Job) int {
	most := mostStretches(n, j)
	return scratch.Footprint(n*size) + scratch.Footprint(most*3*intBytes) + scratch.Footprint((most+1)*intBytes)
}

// findStretches divides x into stretches, which it returns in table. It gives
// up, and returns nil, if a worker finds more than limit.
func findStretches[K kernel.Key](workers int, x []K, table []stretch, limit int) []stretch {
	least := kernel.LeastRun(len(x))
	if workers == 1 {
		return appendStretches(table[:0], x, 0, least, limit)
	}
	found, share := make([][]stretch, workers), len(table)/workers
	parallel.For(workers, workers, func(_, i int) {
		lo, hi := parallel.Span(len(x), workers, i)
		found[i] = appendStretches(table[i*share:][:0:share], x[:hi], lo, least, limit)
	})
	all := table[:0]
	for _, part := range found {
		if part == nil {
			return nil
		}
		for _, s := range part {
			if last := len(all) - 1; last >= 0 && all[last].way == s.way && (s.way == loose || follows(x[s.lo-1], x[s.lo], s.way)) {
				all[last].hi = s.hi
			} else {
				all = append(all, s)
			}
		}
	}
	return all
}

func follows[K kernel.Key](a, b K, way int) bool {
	return way == rising && a <= b || way == falling && a >= b
}

// appendStretches appends those of x[at:], or returns nil as soon as they promise to be more than limit.
func appendStretches[K kernel.Key](all []stretch, x []K, at, least, limit int) []stretch {
	first, done := at, at
	for skip := least; at < len(x); {
		s := runFrom(x, at)
		if s.hi-s.lo < least && (s.lo > done || s.hi < len(x)) {
			// Ever longer steps make a long loose stretch cheap to cross.
			at, skip = at+skip, min(skip+skip/2, 8*least)
			continue
		}
		for s.lo > done && follows(x[s.lo-1], x[s.lo], s.way) {
			s.lo--
		}
		if s.lo > done {
			all = append(all, stretch{done, s.lo, loose})
		}
		all = append(all, s)
		if len(all) > limit || len(all) > 4 && (len(all)-4)*((len(x)-first)/limit) > s.hi-first+least {
			return nil
		}
		at, done, skip = s.hi, s.hi, least
	}
	if done < len(x) {
		all = append(all, stretch{done, len(x), loose})
	}
	return all
}

// runFrom returns the longest run that starts at x[at].
func runFrom[K kernel.Key](x []K, at int) stretch {
	hi := at + kernel.Ascending(x[at:], kernel.Recoding[K]{})
	if hi == len(x) || x[at] != x[hi-1] {
		return stretch{at, hi, rising}
	}
	return stretch{at, hi + kernel.Ascending(x[hi:], kernel.Recoding[K]{}.Reversed()), falling}
}

// mergeStretches makes each stretch of x ascend, and merges them.
func mergeStretches[K kernel.Key](x []K, stretches []stretch, j Job) {
	table := scratch.Get[int](len(stretches) + 1)
	defer table.Release()
	raiseAll(x, stretches, j)
	starts := table.S[:0]
	for _, s := range stretches {
		if s.lo == 0 || x[s.lo-1] > x[s.lo] {
			starts = append(starts, s.lo)
		}
	}
	if len(starts) == 1 {
		return
	}
	starts = append(starts, len(x))
	trimRuns(x, starts)
	tmp := scratch.Get[K](len(x))
	defer tmp.Release()
	mergeRuns(j.Kernels, j.on((starts[len(starts)-1]-starts[0])/2).Workers, x, tmp.S, starts, false)
}

// trimRuns moves the outermost of the starts past the keys that are in their places
// already. There are two runs or more, and x descends from each to the next.
func trimRuns[K kernel.Key](x []K, starts []int) {
	last := len(starts) - 1
	least, greatest := x[starts[1]], x[starts[1]-1]
	for _, start := range starts[2:last] {
		least, greatest = min(least, x[start]), max(greatest, x[start-1])
	}
	starts[0] = sort.Search(starts[1], func(i int) bool { return x[i] > least })
	below, _ := slices.BinarySearch(x[starts[last-1]:], greatest)
	starts[last] = starts[last-1] + below
}

// raiseAll makes each stretch ascend. Workers share the long ones, and take
// the others whole.
func raiseAll[K kernel.Key](x []K, stretches []stretch, j Job) {
	var left []stretch
	keys := 0
	for _, s := range stretches {
		if s.way != rising && j.Workers > 1 && s.hi-s.lo < len(x)/(4*j.Workers) {
			left, keys = append(left, s), keys+s.hi-s.lo
		} else {
			raise(x, s, j.on(s.hi-s.lo))
		}
	}
	if left != nil {
		raiseEach(j.on(2*keys).Workers, x, left, j.alone())
	}
}

func raiseEach[K kernel.Key](workers int, x []K, stretches []stretch, j Job) {
	parallel.For(workers, len(stretches), func(_, i int) { raise(x, stretches[i], j) })
}

func raise[K kernel.Key](x []K, s stretch, j Job) {
	switch s.way {
	case falling:
		Reverse(j.Streaming(s.hi-s.lo).Workers, x[s.lo:s.hi])
	case loose:
		quickSort(x[s.lo:s.hi], j)
	}
}
