package bayes

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/attune/attune/internal/lists"
	"github.com/attune/attune/internal/measure/feasible"
	"github.com/attune/attune/internal/table/rank"
	"github.com/attune/attune/problem"
)

const (
	// mostLeaders is the most configurations of other inputs that are weighed
	// for an answer.
	mostLeaders = 256
	mostOwn     = 48 // and of the input's own
	// caution is how many standard deviations count against a configuration that
	// might be recommended.
	caution = 0.5
	// leastChance is what a configuration needs, of running well on an input on
	// which it has not run, to be recommended there.
	leastChance = 0.8
)

// An Estimate is of a configuration's fitness on an input.
type Estimate struct {
	// Fitness lies between Low and High with a chance of 95%. All are NaN if
	// nothing has been measured.
	Fitness, Low, High float64
	// Runs counts this host's on that very input.
	Runs int
	// Feasible is the chance that it runs, and meets the accuracy.
	Feasible float64
}

// Best returns the configuration to recommend for an input. It has run well on
// this host, though with several inputs perhaps only on others.
func (s *Search) Best(in Input) (problem.Configuration, Estimate, bool) {
	at := s.contextOf(in, "")
	p := s.best(at)
	if p == nil {
		return problem.Configuration{}, Estimate{}, false
	}
	return s.space.Configuration(p), s.estimate(at, p), true
}

func (s *Search) best(in *context) feasible.Point {
	m := s.summarise()
	if len(m.measured) == 0 {
		return nil
	}
	var f forecast
	if m.several && (len(in.list) < wellKnown || len(s.open) > wellKnown) {
		// The guide's losses rest on guesses at the level of such an input.
		f = forecast{View: s.valueModel(1).In(in.x), s: s}
	} else {
		f = s.guideIn(in)
	}
	ranked := s.ranked(in, f, mostLeaders)
	if len(ranked) == 0 {
		return nil
	}
	if s.defaultWillDo(in, ranked[0]) {
		return s.standard
	}
	return ranked[0]
}

// defaultWillDo reports whether the default ran well in a context, and p's lead
// over it is within the noise.
func (s *Search) defaultWillDo(in *context, p feasible.Point) bool {
	m := s.summarise()
	if s.standard == nil || m.noise == 0 && (m.exact || !s.timed()) {
		return false
	}
	if c := in.cells[s.standard.Key()]; c == nil || !c.good || !s.allows(in, s.standard) {
		return false
	}
	contrast := s.valueModel(1).In(in.x).Against(s.standard)
	return -contrast.Mean(p) < contrast.Deviation(p, 0)
}

// ranked returns the points that could be recommended in a context, the best
// first. It weighs up to most of the context's own, and as many of others'.
func (s *Search) ranked(in *context, f forecast, most int) []feasible.Point {
	m := s.summarise()
	var own, others []candidate
	for _, c := range in.goodCells() {
		if len(own) < min(most, mostOwn) && s.allows(in, c.point) {
			own = append(own, candidate{c.point, f.mean(c.point)})
		}
	}
	if m.several || len(own) == 0 {
		for _, p := range s.leaders(most) {
			if c := in.cells[p.Key()]; (c == nil || c.runs() == 0) && s.allows(in, p) {
				others = append(others, candidate{p, f.mean(p)})
			}
		}
	}
	byScore := func(a, b candidate) int { return cmp.Compare(a.score, b.score) }
	slices.SortStableFunc(others, byScore)
	if limits := s.limits(); len(limits) > 0 {
		others = likelyToRun(others, len(own) > 0, func(p feasible.Point) float64 { return chance(limits, in, p) })
	}
	if m.noise > 0 {
		slices.SortStableFunc(own, byScore)
	}
	const weighed = 6
	all := slices.Concat(own[:min(len(own), weighed)], others[:min(len(others), weighed)])
	if m.noise > 0 || len(others) > 0 {
		for i := range all {
			all[i].score += caution * f.Deviation(all[i].point)
			// Without noise the order of the context's own is known.
			if m.noise == 0 && i > 0 && i < min(len(own), weighed) {
				all[i].score = max(all[i].score, all[i-1].score)
			}
		}
		slices.SortStableFunc(all, byScore)
	}
	all = append(all, own[min(len(own), weighed):]...)
	return lists.Map(all, func(c candidate) feasible.Point { return c.point })
}

// likelyToRun returns the first few candidates that have leastChance. If none
// has, and there is nothing else, it returns the likeliest.
func likelyToRun(candidates []candidate, haveOthers bool, chance func(feasible.Point) float64) []candidate {
	var likely, likeliest []candidate
	greatest := -1.0
	for _, c := range candidates {
		p := chance(c.point)
		if p >= leastChance {
			likely = append(likely, c)
		}
		if p > greatest {
			likeliest, greatest = []candidate{c}, p
		}
		if len(likely) == 4 {
			break
		}
	}
	if len(likely) == 0 && !haveOthers {
		return likeliest
	}
	return likely
}

// Estimate returns what is to be expected of any configuration on any input.
func (s *Search) Estimate(in Input, c problem.Configuration) Estimate {
	return s.estimate(s.contextOf(in, ""), s.space.Point(s.spec.Complete(c)))
}

// Estimates returns the estimates for each input and configuration. Where the
// constraints forbid one, its fitness is NaN.
func (s *Search) Estimates(inputs []Input, configurations []problem.Configuration) [][]Estimate {
	all := make([][]Estimate, len(inputs))
	for i, in := range inputs {
		for _, c := range configurations {
			e := unknown
			if s.allowed(in.Attributes, c) {
				e = s.Estimate(in, c)
			}
			all[i] = append(all[i], e)
		}
	}
	return all
}

var unknown = Estimate{Fitness: math.NaN(), Low: math.NaN(), High: math.NaN()}

func (s *Search) estimate(in *context, p feasible.Point) Estimate {
	m := s.summarise()
	e := unknown
	c := in.cells[p.Key()]
	switch {
	case c != nil && c.good && m.noise == 0 && m.repeats > 0:
		e.Fitness, e.Low, e.High = c.fitnesses[0], c.fitnesses[0], c.fitnesses[0]
	case len(m.measured) > 0:
		view := s.valueModel(1).In(in.x)
		e.Fitness, e.Low, e.High = m.interval(view.Mean(p), view.Deviation(p))
	}
	if c != nil {
		e.Runs = c.runs()
	}
	if e.Runs == 0 && !s.banned[p.Key()] {
		e.Feasible = chance(s.limits(), in, p)
	} else if e.Runs > 0 && c.good {
		e.Feasible = 1
	}
	return e
}

// interval returns the fitness of a cost, with the ends of its 95% interval.
func (m *summary) interval(cost, deviation float64) (fitness, low, high float64) {
	half := m.quantile() * deviation
	a, b := m.fitness(cost-half), m.fitness(cost+half)
	return m.fitness(cost), min(a, b), max(a, b)
}

// quantile returns the standard deviations that a 95% interval reaches to either side.
func (m *summary) quantile() float64 {
	if m.noise == 0 {
		return 1.96
	}
	return distuv.StudentsT{Sigma: 1, Nu: float64(m.repeats + 1)}.Quantile(0.975)
}

// Landmarks returns up to most configurations, of which one is near the best on
// each input, in the order of what each adds.
func (s *Search) Landmarks(most int) []problem.Configuration {
	found := lists.Filter(lists.Map(s.open, s.best), func(p feasible.Point) bool { return p != nil })
	bests := lists.Unique(found, feasible.Point.Key)
	if len(bests) == 0 {
		return nil
	}
	merits := make([][]float64, len(bests))
	for _, in := range s.open {
		for i, share := range s.shares(in, bests) {
			merits[i] = append(merits[i], share)
		}
	}
	return lists.Map(lists.At(bests, rank.Shortlist(merits, nil, most, 1e-6)), s.space.Configuration)
}

// shares returns how much of the best among them each point is expected to reach
// in a context.
func (s *Search) shares(in *context, points []feasible.Point) []float64 {
	m, view, limits := s.summarise(), s.valueModel(1).In(in.x), s.limits()
	shares := make([]float64, len(points))
	for i, p := range points {
		c := in.cells[p.Key()]
		ran := c != nil && c.runs() > 0
		switch {
		case !s.allows(in, p), ran && !c.good, !ran && chance(limits, in, p) < 0.5:
			shares[i] = math.Inf(1)
		case ran && m.noise == 0:
			shares[i] = c.cost
		default:
			shares[i] = view.Mean(p)
		}
	}
	least := min(slices.Min(shares), math.MaxFloat64)
	for i, cost := range shares {
		shares[i] = math.Exp(least - cost)
	}
	return shares
}
