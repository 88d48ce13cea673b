package bayes

import (
	"math"
	"slices"

	"github.com/attune/attune/internal/measure/feasible"
	"github.com/attune/attune/internal/measure/gp"
)

const (
	// settled is the expected improvement, in the guide's terms, below which a
	// repeat is not worth its run.
	settled = 1e-4
	// A model that is fitted to few runs is too sure of itself. So its deviations
	// count deviationFactor times, and a share of the runs are detours: they must differ
	// from the best so far in a parameter that is drawn at random.
	deviationFactor = 1.3
	detours         = 0.4
	// After patience runs, the preference for powers of two has halved.
	patience = 30
	// The search for the next run starts from the neighbours of nearLeaders of the
	// best points, from those of other inputs, and from random ones.
	nearLeaders, otherLeaders, randomPoints = 3, 24, 56
)

// An improver looks for the point in one context with the greatest expected
// improvement on the best so far.
type improver struct {
	s  *Search
	in *context
	// best is the best so far, and contrast is with it; nil if nothing has run well.
	best     feasible.Point
	contrast *gp.Contrast
	limits   []*gp.Model
	noise    float64 // the variance of a run, as the guide sees it
	// within narrows the search on a detour, and is otherwise nil.
	within func(feasible.Point) bool

	values [][]float64 // to consider, by parameter
	finder *feasible.Finder
}

// A candidate is a point with a score: here, the logarithm of its expected improvement.
type candidate struct {
	point feasible.Point
	score float64
}

var noCandidate = candidate{score: math.Inf(-1)}

// mostPromising returns the point from whose run the most is expected, or nil.
func (s *Search) mostPromising(in *context) feasible.Point {
	guide := s.guideIn(in)
	v := &improver{s: s, in: in, limits: s.limits(), finder: s.finder(0, s.allowedOn(in))}
	leaders := s.ranked(in, guide, 4+int(12*s.thoroughness()))
	if len(leaders) == 0 {
		if p := s.elsewhere(in, guide); p != nil {
			return p
		}
		return v.search(nil).point
	}
	v.best, v.contrast = leaders[0], guide.Against(leaders[0])
	_, v.noise = s.warp.blur(0, s.summarise().deviation(1))
	found := noCandidate
	if len(s.axes) > 0 && s.rng.Float64() < detours {
		found = v.detour(s.rng.IntN(len(s.axes)))
	}
	if !v.worthwhile(found) {
		found = v.search(leaders)
	}
	if !v.worthwhile(found) {
		return nil
	}
	in.promise += 0.3 * (max(found.score, -12) - in.promise)
	// What is in doubt is a difference. Run the side of it that is less known.
	if v.open(v.best) && guide.Deviation(v.best) > guide.Deviation(found.point) {
		return v.best
	}
	return found.point
}

// thoroughness returns the share of the usual candidates that the effort allows.
func (s *Search) thoroughness() float64 { return math.Sqrt(s.effort / askEffort) }

// breadth is the thoroughness of the steps that vary every parameter. With many
// parameters it is less, so that those steps take no longer.
func (v *improver) breadth() float64 {
	return v.s.thoroughness() * min(1, 12/float64(max(len(v.s.axes), 1)))
}

func (v *improver) worthwhile(c candidate) bool {
	return c.point != nil && (c.score > math.Log(settled) || !v.in.tried(c.point))
}

// detour searches the points that are far from the best in one parameter. Of
// names it takes one, so that none is given up for good on a few bad runs.
func (v *improver) detour(parameter int) candidate {
	a, x := &v.s.axes[parameter], v.best[parameter]
	count := feasible.Count(a.Field)
	if math.IsNaN(x) || count < 2 {
		return noCandidate
	}
	v.within = func(p feasible.Point) bool {
		return math.IsNaN(p[parameter]) || math.Abs(a.position(p[parameter])-a.position(x)) > 0.2
	}
	if !a.ordered() {
		name := math.Mod(x+float64(1+v.s.rng.IntN(int(count)-1)), count)
		v.within = func(p feasible.Point) bool { return p[parameter] == name }
	}
	var leaders []feasible.Point
	for _, c := range v.in.goodCells() {
		if len(leaders) < 16 && v.within(c.point) {
			leaders = append(leaders, c.point)
		}
	}
	if len(leaders) == 0 {
		leaders = append(leaders, v.best)
	}
	found := v.search(leaders)
	v.within = nil
	return found
}

// elsewhere returns the most promising of the points that did well on other
// hosts, or nil.
func (s *Search) elsewhere(in *context, guide forecast) feasible.Point {
	var best feasible.Point
	least, left := math.Inf(1), 32
	for _, c := range s.byLoss() {
		if left == 0 || !c.good || c.context.here || in.tried(c.point) || !s.allows(in, c.point) {
			continue
		}
		left--
		if mean := guide.mean(c.point); mean < least {
			best, least = c.point, mean
		}
	}
	return best
}

// open reports whether a run of p could tell anything.
func (v *improver) open(p feasible.Point) bool {
	c := v.in.cells[p.Key()]
	return c == nil || c.runs()+c.pending == 0 || c.good && v.noise > 0
}

// search returns the best candidate that it finds, starting from some good points.
func (v *improver) search(leaders []feasible.Point) candidate {
	s, share := v.s, v.s.thoroughness()
	best := noCandidate
	for _, p := range leaders {
		v.consider(p, &best)
	}
	if all, count := s.filledPool().all, int(poolSize*share); all && len(s.pool.points) <= count {
		for _, p := range s.sample(count) {
			v.consider(p, &best)
		}
		return best
	}
	v.values = nil
	for i := range s.axes {
		near := math.NaN()
		if len(leaders) > 0 {
			near = leaders[0][i]
		}
		v.values = append(v.values, s.axes[i].values(near, s.rng))
	}
	for i := range min(len(leaders), max(1, int(nearLeaders*v.breadth()))) {
		if i > 0 {
			i = 1 + s.rng.IntN(len(leaders)-1)
		}
		for parameter := range s.axes {
			v.vary(leaders[i], parameter, &best)
		}
	}
	if s.summary.several {
		for i, p := range s.leaders(int(otherLeaders * share)) {
			v.consider(p, &best)
			if i < len(s.axes) {
				v.vary(p, s.rng.IntN(len(s.axes)), &best)
			}
		}
	}
	v.climb(&best)
	afar := noCandidate
	for range int(randomPoints * share) {
		v.consider(s.space.Make(func(i int) float64 { return v.values[i][s.rng.IntN(len(v.values[i]))] }), &afar)
	}
	for _, p := range s.sample(int(10 * share)) {
		v.consider(p, &afar)
	}
	v.climb(&afar)
	if afar.score > best.score {
		return afar
	}
	return best
}

// climb changes one parameter of the best after another, while that gains.
func (v *improver) climb(best *candidate) {
	order := v.s.rng.Perm(len(best.point))
	idle := 0
	for turn := 0; idle < len(order) && turn < int(2*v.breadth()*float64(len(order))); turn++ {
		idle++
		before := best.score
		v.vary(best.point, order[turn%len(order)], best)
		if best.score > before {
			idle = 1
		}
	}
}

// vary considers the points that differ from one in a parameter.
func (v *improver) vary(from feasible.Point, parameter int, best *candidate) {
	if math.IsNaN(from[parameter]) {
		return
	}
	p := make(feasible.Point, len(from))
	repaired := false
	for _, x := range v.values[parameter] {
		if x == from[parameter] {
			continue
		}
		copy(p, from)
		v.s.space.Set(p, parameter, x)
		// A constraint can tie parameters, so that they only move together.
		if forbidden := v.consider(p, best); forbidden && !repaired {
			repaired = true
			if v.finder.Repair(p, parameter) {
				v.consider(p, best)
			}
		}
	}
}

// consider makes p the best if it is better. The checks go from the cheap to the
// dear. It reports whether only the constraints were against p.
func (v *improver) consider(p feasible.Point, best *candidate) (forbidden bool) {
	if v.within != nil && !v.within(p) {
		return false
	}
	oddness := v.s.oddness(p)
	score := -oddness * patience / float64(patience+v.s.started())
	if v.contrast != nil {
		gain := -v.contrast.Mean(p) - oddLoss*(oddness-v.s.oddness(v.best))
		deviation := deviationFactor * v.contrast.Deviation(p, leastDeviation(gain, best.score-score)/deviationFactor)
		if deviation == 0 {
			return false
		}
		// Under noise, one run resolves only a part of the doubt.
		score += logImprovement(gain, deviation*deviation/math.Sqrt(deviation*deviation+v.noise))
	}
	if score <= best.score || !v.open(p) {
		return false
	}
	if !v.s.allows(v.in, p) {
		return true
	}
	score += math.Log(max(chance(v.limits, v.in, p), 1e-300))
	if score > best.score {
		*best = candidate{slices.Clone(p), score}
	}
	return false
}
