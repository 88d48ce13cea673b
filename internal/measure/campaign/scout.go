package campaign

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	measure "github.com/attune/attune/internal/measure/worker"
	"github.com/attune/attune/problem"
	"github.com/attune/attune/validate"
)

// Running every candidate on a large input would take the whole budget. So a
// dear input is preceded by a scout, the same recipe at a fraction of the size,
// and only those who did well there, or usually do at its size, run on it.
const (
	dearCall      = 700 * time.Microsecond // at best
	scoutFraction = 8
	// Where the best call on the scout takes longer, that on the input is long.
	longScout = 400 * time.Microsecond
	// scoutMargin is the slowdown on the scout up to which a candidate goes on.
	scoutMargin = 1.7

	// The most distinct results that go on from a scout.
	trainingShortlist   = 5
	validationShortlist = 7
	// regulars is how many go on for their record at the input's size.
	regulars = 2
)

// slowdowns holds each configuration's cost on an input, over the best one's.
type slowdowns map[string]float64

// slowdowns returns those on o, and those on its scout for all that were left
// out. A configuration that was left out is never taken for the best.
func (s *Space) slowdowns(o *Observation, scouted slowdowns) slowdowns {
	all := slowdowns{}
	for text, slowdown := range scouted {
		all[text] = max(slowdown, 1.05)
	}
	best := s.best(o)
	for text, r := range o.Results {
		all[text] = math.Inf(1)
		if cost := s.cost(r); !math.IsNaN(cost) && !math.IsInf(best, 1) {
			all[text] = max(1, 1/validate.Share(best, cost))
		}
	}
	return all
}

// scoutOf returns the scout of an input, if it needs one.
func (c *Campaign) scoutOf(in problem.Input, s *schedule, candidates int) (problem.Input, bool) {
	if c.Space.Problem.Accuracy != nil || c.Space.asTheyStand() || candidates <= trainingShortlist+regulars {
		return in, false
	}
	scout := in
	scout.Size /= scoutFraction
	return scout, s.call(classOf(in.Size)) > dearCall && scout.Size >= s.least
}

// bestCall returns the time of the best call on o, or 0 if that is unknown.
func (s *Space) bestCall(o *Observation) time.Duration {
	if best := s.best(o); measure.Timed(s.Problem.Fitness) && !math.IsInf(best, 1) {
		return time.Duration(best * float64(time.Second))
	}
	return 0
}

// shortlist returns the candidates that run on a dear input, best first.
func (c *Campaign) shortlist(candidates []string, scouted slowdowns, size int64, most int) []string {
	known := slices.DeleteFunc(slices.Clone(candidates), func(text string) bool { return scouted[text] == 0 })
	slices.SortStableFunc(known, func(a, b string) int { return cmp.Compare(scouted[a], scouted[b]) })
	var list, rest []string
	distinct := 0
	for i, text := range known {
		// Equal slowdowns are configurations that amounted to the same on the
		// scout. On the larger input they may not.
		if i == 0 || scouted[text] != scouted[known[i-1]] {
			distinct++
		}
		if scouted[text] <= scoutMargin && distinct <= most {
			list = append(list, text)
		} else if scouted[text] <= 2*scoutMargin {
			rest = append(rest, text)
		}
	}
	// What only pays on large inputs must get its chance: by its record, or by lot.
	rest = c.form.byForm(rest, classOf(size))
	for len(rest) > 0 && len(list) < most+regulars && c.form.wins(rest[0], classOf(size)) > 0.1 {
		list, rest = append(list, rest[0]), rest[1:]
	}
	if len(rest) > 0 && c.rng.IntN(2) == 0 {
		list = append(list, rest[c.rng.IntN(len(rest))])
	}
	return list
}

// A formBook counts, for each configuration and size class, how often it ran
// and how often it was near the best.
type formBook map[formKey]form

type formKey struct {
	configuration string
	class         int
}

type form struct{ runs, wins int }

const (
	nearBest = 1.1
	// A configuration that lost this many runs at about a size, and won none, is
	// rarely run there again. A cut-off counts as a third of them.
	outOfForm = 45
)

func (f *formBook) add(s *Space, o *Observation) {
	if *f == nil {
		*f = formBook{}
	}
	for text, slowdown := range s.slowdowns(o, nil) {
		r, key := o.Results[text], formKey{text, classOf(o.Input.Size)}
		record := (*f)[key]
		switch r.Status {
		case problem.CutOff:
			record.runs += outOfForm / 3
		case problem.OK:
			record.runs++
			if slowdown <= nearBest {
				record.wins++
			}
		}
		(*f)[key] = record
	}
}

// around returns the record in a class and its two neighbours.
func (f formBook) around(text string, class int) (sum form) {
	for near := class - 1; near <= class+1; near++ {
		record := f[formKey{text, near}]
		sum.runs, sum.wins = sum.runs+record.runs, sum.wins+record.wins
	}
	return sum
}

func (f formBook) wins(text string, class int) float64 {
	record := f.around(text, class)
	return float64(record.wins) / float64(record.runs+1)
}

// byForm sorts configurations by how often they win at about a size.
func (f formBook) byForm(texts []string, class int) []string {
	slices.SortStableFunc(texts, func(a, b string) int { return cmp.Compare(f.wins(b, class), f.wins(a, class)) })
	return texts
}

// stillInForm leaves out most of those that never win at about a size.
func (f formBook) stillInForm(texts []string, class int, rng *rand.Rand) []string {
	return slices.DeleteFunc(slices.Clone(texts), func(text string) bool {
		record := f.around(text, class)
		return record.wins == 0 && record.runs >= outOfForm && rng.IntN(record.runs) >= outOfForm/6
	})
}
