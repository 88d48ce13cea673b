package campaign

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/attune/attune/internal/table"
)

// fullClass is the number of inputs beyond which a class has little more to teach, so that
// a long run goes on to the dear ones.
const fullClass = 400

// A schedule spreads inputs over the size classes. It climbs from cheap to dear,
// so that the cost of each class is known roughly before it is tried, and then
// gives dear classes fewer inputs but more time.
type schedule struct {
	// climb gives each class one input early on, so that the greatest are reached, if
	// that takes less than this share of the time left.
	climb           float64
	least, greatest int64
	// scored is the least size that counts; smaller ones get fewer inputs.
	scored int64
	// thrift is how fast the number of inputs falls with their cost: 0 gives
	// each class as many inputs, and 1 as much time.
	thrift float64
	count  map[int]int
	// spent and calls hold, in ascending order, what each input of a class took
	// in this run, and what one call on it took at best.
	spent, calls map[int][]time.Duration
}

func newSchedule(least, greatest, scored int64, thrift float64) *schedule {
	least = max(least, 1)
	return &schedule{
		least: least, greatest: max(least, greatest), scored: scored, thrift: thrift,
		count: map[int]int{}, spent: map[int][]time.Duration{}, calls: map[int][]time.Duration{},
	}
}

// note records an input of that size, what it took, and its best call.
func (s *schedule) note(size int64, took, call time.Duration) {
	class := table.ClassOf(size)
	s.count[class]++
	s.spent[class], s.calls[class] = insert(s.spent[class], took), insert(s.calls[class], call)
}

func insert(sorted []time.Duration, d time.Duration) []time.Duration {
	i, _ := slices.BinarySearch(sorted, d)
	return slices.Insert(sorted, i, d)
}

// estimate returns the median of a class, or else a multiple of that of the
// class below. It returns false if that was never tried either.
func (s *schedule) estimate(times map[int][]time.Duration, class int) (time.Duration, bool) {
	own, below := times[class], times[class-1]
	switch {
	case len(own) > 0:
		return own[len(own)/2], true
	case len(below) > 0:
		return 3 * below[len(below)/2], true
	}
	return 0, class == table.ClassOf(s.least)
}

// cost estimates what an input of the class takes.
func (s *schedule) cost(class int) (time.Duration, bool) { return s.estimate(s.spent, class) }

// call estimates what the best call on an input of the class takes.
func (s *schedule) call(class int) time.Duration {
	d, _ := s.estimate(s.calls, class)
	return d
}

// typicalRun returns the median of the best calls on all inputs, or 0.
func (s *schedule) typicalRun() time.Duration {
	all := slices.Concat(slices.Collect(maps.Values(s.calls))...)
	slices.Sort(all)
	if len(all) == 0 {
		return 0
	}
	return all[len(all)/2]
}

// next returns the class that is furthest behind among those that fit in the
// time left, or false if none does.
func (s *schedule) next(left time.Duration) (int, bool) {
	best, bestDebt := -1, math.Inf(1)
	for class := table.ClassOf(s.least); class <= table.ClassOf(s.greatest); class++ {
		cost, known := s.cost(class)
		if !known || cost > left || left <= 0 {
			continue
		}
		if len(s.spent[class]) == 0 && cost.Seconds() < s.climb*left.Seconds() {
			return class, true
		}
		count := s.count[class]
		if len(s.spent[class]) == 0 {
			count = 0 // stored inputs must not keep the classes above from being reached
		}
		// Below a few milliseconds, an input costs more to learn from than to measure.
		debt := float64(count+1) * math.Pow(max(cost, 10*time.Millisecond).Seconds(), s.thrift)
		if table.ClassStart(class+1) <= float64(s.scored) {
			debt *= 2
		}
		if count > fullClass {
			debt *= math.Pow(float64(count)/fullClass, 4)
		}
		if debt < bestDebt {
			best, bestDebt = class, debt
		}
	}
	return best, best >= 0
}

// size draws a size from the class, evenly in its logarithm.
func (s *schedule) size(class int, rng *rand.Rand) int64 {
	from := max(table.ClassStart(class), float64(s.least))
	to := min(table.ClassStart(class+1), float64(s.greatest)+1)
	return s.clamp(class, from*math.Pow(to/from, rng.Float64()))
}

// clamp returns the size nearest to x in the class.
func (s *schedule) clamp(class int, x float64) int64 {
	from := max(int64(math.Ceil(table.ClassStart(class))), s.least)
	to := min(int64(math.Ceil(table.ClassStart(class+1)))-1, s.greatest)
	return max(from, min(int64(x), to))
}

// anyClass draws a class, so that sizes are even in their logarithm.
func (s *schedule) anyClass(rng *rand.Rand) int {
	size := float64(s.least) * math.Pow(float64(s.greatest+1)/float64(s.least), rng.Float64())
	return table.ClassOf(min(int64(size), s.greatest))
}
