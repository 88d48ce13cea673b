package bayes

import (
	"cmp"
	"math"
	"slices"

	"github.com/attune/attune/internal/measure/feasible"
)

const (
	// The first blindRuns results come from configurations that are spread out.
	blindRuns = 5
	// leastRepeats is how many repeats the noise is measured on, at the least.
	leastRepeats = 4
	// The first repeat comes after firstRepeat runs, or sooner if few are planned.
	// The others that measure the noise are repeatEvery runs apart.
	firstRepeat, repeatEvery = 20, 6
	// With several inputs, the default gets one run in defaultEvery.
	defaultEvery = 12
)

// Ask returns the run to make next, which is pending until it is told or dropped.
// It returns false if no run can tell anything more, for now.
func (s *Search) Ask() (Run, bool) {
	for _, in := range s.inTurn() {
		p := s.choose(in)
		if p == nil {
			continue
		}
		c := s.cellOf(in, p)
		c.expected = 0.5
		if s.guide.current != nil {
			c.expected = max(s.guideIn(in).mean(p), s.warp.at(0))
		}
		s.setPending(c, c.pending+1)
		return Run{in.input, s.space.Configuration(p)}, true
	}
	return Run{}, false
}

// inTurn returns the inputs, those with the fewest runs first. One with a single
// run comes before all, since only a comparison tells of parameters. Once all are
// well known, those that promise more get more runs.
func (s *Search) inTurn() []*context {
	known := s.started() > 2*wellKnown*len(s.open)
	turn := func(in *context) float64 {
		runs := float64(in.runs + in.pending)
		switch {
		case known:
			return 2*math.Log(runs) - in.promise
		case runs == 1:
			return -1
		}
		return runs
	}
	return slices.SortedStableFunc(slices.Values(s.open), func(a, b *context) int { return cmp.Compare(turn(a), turn(b)) })
}

// started returns the number of this host's runs, with those that are pending.
func (s *Search) started() int { return len(s.order) + s.pending }

// choose returns the point to run in a context, or nil.
func (s *Search) choose(in *context) feasible.Point {
	m := s.summarise()
	if p := s.start(in); p != nil {
		return p
	}
	due := firstRepeat
	if s.planned > 0 {
		due = min(due, max(s.planned*3/4, 4))
	}
	if s.started() >= due+repeatEvery*m.repeats {
		if p := s.repeat(in); p != nil {
			return p
		}
	}
	if len(m.measured) < blindRuns {
		if p := s.farthest(in); p != nil {
			return p
		}
	}
	if len(m.measured) > 0 {
		if p := s.mostPromising(in); p != nil {
			return p
		}
	}
	if p := s.farthest(in); p != nil {
		return p
	}
	return s.repeat(in)
}

// start returns a baseline that is due in a context, or nil.
func (s *Search) start(in *context) feasible.Point {
	for i, p := range s.starts {
		if in.tried(p) || !s.allows(in, p) {
			continue
		}
		tried := 0
		for _, other := range s.open {
			if other.tried(p) {
				tried++
			}
		}
		if tried == 0 || i == 0 && s.standard != nil && tried*defaultEvery <= s.started() {
			return p
		}
	}
	return nil
}

// repeat returns a point whose repeat helps to measure the noise, or nil if that
// is known well enough. It picks those that the answer rests on.
func (s *Search) repeat(in *context) feasible.Point {
	m := s.summarise()
	running := 0
	for _, c := range m.measured {
		running += c.pending
	}
	cells := in.goodCells()
	if m.exact || m.repeats+running >= leastRepeats || m.noise == 0 && running > 0 || len(cells) == 0 {
		return nil
	}
	cells = cells[:min(len(cells), 2)]
	if s.standard != nil {
		if c := in.cells[s.standard.Key()]; c != nil && c.good {
			cells = slices.Insert(cells, 1, c)
		}
	}
	c := slices.MinFunc(cells, func(a, b *cell) int { return cmp.Compare(a.runs()+a.pending, b.runs()+b.pending) })
	if !s.allows(in, c.point) {
		return nil
	}
	return c.point
}

// farthest returns an untried point whose values have been tried the least, or nil.
// It favours powers of two.
func (s *Search) farthest(in *context) feasible.Point {
	var best feasible.Point
	least := math.Inf(1)
	for _, p := range s.untried(in, 24) {
		closeness := 3 * s.oddness(p)
		for _, c := range s.cells[max(0, len(s.cells)-64):] {
			for i, x := range p {
				a := &s.axes[i]
				if x == c.point[i] {
					closeness++
				} else if a.ordered() && !math.IsNaN(x+c.point[i]) {
					closeness += max(0, 1-4*math.Abs(a.position(x)-a.position(c.point[i])))
				}
			}
		}
		if closeness < least {
			best, least = p, closeness
		}
	}
	return best
}
