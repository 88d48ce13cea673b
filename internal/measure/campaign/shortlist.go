package campaign

import (
	"cmp"
	"slices"
	"time"

	"github.com/attune/attune/internal/run/finite"
	"github.com/attune/attune/internal/table"
	"github.com/attune/attune/problem"
)

// Running every candidate on a large input would take the whole budget. So a dear
// input is preceded by a smaller version, the same recipe at a fraction of the size,
// and only those who did well there, or usually do at its size, run on it.
const (
	dearCall = 700 * time.Microsecond // at best
	// Where the best call on the smaller version takes longer, that on the input is long.
	longSmallCall = 400 * time.Microsecond
	// shortlistMargin is the slowdown on the smaller version up to which a candidate goes on.
	shortlistMargin = 1.7

	// The most distinct results that go on from a smaller version.
	trainingShortlist   = 5
	validationShortlist = 7
	// usualWinners is how many go on for their wins at the input's size.
	usualWinners = 2
)

// smallerVersion returns that of an input, if it needs one.
func (c *Campaign) smallerVersion(in problem.Input, s *schedule, candidates int) (problem.Input, bool) {
	if c.Space.Problem.Accuracy != nil || !c.Space.Shrinks || candidates <= trainingShortlist+usualWinners {
		return in, false
	}
	small := in
	small.Size /= table.SmallerBy
	return small, s.call(table.ClassOf(in.Size)) > dearCall && small.Size >= s.least
}

// bestCall returns the time of the best call on o, or 0 if that is unknown.
func (c *Campaign) bestCall(o *table.Observation) time.Duration {
	if best := c.Space.Best(o); c.Space.Timed && finite.Is(best) {
		return time.Duration(best * float64(time.Second))
	}
	return 0
}

// shortlist returns the candidates that run on a dear input of a class, best first,
// given their slowdowns on its smaller version.
func (c *Campaign) shortlist(candidates []*table.Configuration, slowdown table.Slowdowns, class, most int) []*table.Configuration {
	known := slices.DeleteFunc(slices.Clone(candidates), func(k *table.Configuration) bool { return slowdown[k] == 0 })
	slices.SortStableFunc(known, func(a, b *table.Configuration) int { return cmp.Compare(slowdown[a], slowdown[b]) })
	var list, rest []*table.Configuration
	distinct := 0
	for i, k := range known {
		// Equal slowdowns are configurations that amounted to the same on the
		// smaller input. On the larger one they may not.
		if i == 0 || slowdown[k] != slowdown[known[i-1]] {
			distinct++
		}
		if slowdown[k] <= shortlistMargin && distinct <= most {
			list = append(list, k)
		} else if slowdown[k] <= 2*shortlistMargin {
			rest = append(rest, k)
		}
	}
	// What only pays on large inputs must get its chance: by its wins, or by lot.
	rest = c.wins.sorted(rest, class)
	for len(rest) > 0 && len(list) < most+usualWinners && c.wins.rate(rest[0], class) > 0.1 {
		list, rest = append(list, rest[0]), rest[1:]
	}
	if len(rest) > 0 && c.rng.IntN(2) == 0 {
		list = append(list, rest[c.rng.IntN(len(rest))])
	}
	return list
}
