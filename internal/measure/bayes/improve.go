package bayes

import (
	"cmp"
	"math"
	"slices"

	"github.com/attune/attune/internal/measure/feasible"
	"github.com/attune/attune/internal/measure/gp"
)

// settled is the expected improvement, in ranks from 0 to 1, below which a repeat
// is not worth its run.
const settled = 1e-4

// An improver looks for the point in one context with the greatest expected
// improvement on the best so far.
type improver struct {
	s  *Search
	in *context
	// contrast is with the best so far; nil if nothing has run well yet.
	contrast *gp.Contrast
	limits   []*gp.Model
	noise    float64     // of a run, as the guide sees it
	values   [][]float64 // to consider, by parameter
	finder   *feasible.Finder
}

// A candidate is a point with the logarithm of its expected improvement.
type candidate struct {
	point feasible.Point
	score float64
}

var noCandidate = candidate{score: math.Inf(-1)}

// mostPromising returns the point from whose run the most is expected, or nil.
func (s *Search) mostPromising(in *context) feasible.Point {
	m := s.summarise()
	view := s.guideModel().In(in.x)
	v := &improver{s: s, in: in, limits: s.limits()}
	leaders := s.ranked(in, view, 4+int(12*s.effort))
	if len(leaders) == 0 {
		if p := s.elsewhere(in, view); p != nil {
			return p
		}
	}
	var best feasible.Point
	if len(leaders) > 0 {
		best = leaders[0]
		v.contrast = view.Against(best)
		_, v.noise = s.warp.blur(0, m.deviation(1))
	}
	found := v.search(leaders)
	if found.point == nil || best == nil || !s.allows(in, best) {
		return found.point
	}
	if in.tried(found.point) && found.score < math.Log(settled) {
		return nil
	}
	// What is in doubt is a difference. Run the side of it that is less known.
	if v.open(best) && view.Deviation(best) > view.Deviation(found.point) {
		return best
	}
	return found.point
}

// elsewhere returns the most promising of the points that did well on other
// hosts, or nil.
func (s *Search) elsewhere(in *context, view *gp.View) feasible.Point {
	var best feasible.Point
	least, left := math.Inf(1), 32
	for _, c := range s.byLoss() {
		if left == 0 || !c.good || c.context.here || in.tried(c.point) || !s.allows(in, c.point) {
			continue
		}
		left--
		if mean := view.Mean(c.point); mean < least {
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

func (v *improver) search(leaders []feasible.Point) candidate {
	s := v.s
	best := noCandidate
	for _, p := range leaders {
		v.consider(p, &best)
	}
	if s.filledPool().all {
		for _, p := range s.sample(max(32, int(poolSize*s.effort))) {
			v.consider(p, &best)
		}
		if s.effort == 1 {
			return best
		}
	}
	for i := range s.axes {
		near := math.NaN()
		if len(leaders) > 0 {
			near = leaders[0][i]
		}
		v.values = append(v.values, s.axes[i].values(near, s.rng))
	}
	v.finder = s.finder(0, s.allowedOn(v.in))
	share := math.Sqrt(s.effort)
	for i, p := range leaders[:min(len(leaders), max(1, int(3*share)))] {
		if i > 0 {
			p = leaders[1+s.rng.IntN(len(leaders)-1)]
		}
		best = better(best, v.climb(candidate{p, math.Inf(-1)}))
	}
	for range max(1, int(2*share)) {
		start := noCandidate
		for range int(48 * share) {
			v.consider(s.space.Make(func(i int) float64 { return v.values[i][s.rng.IntN(len(v.values[i]))] }), &start)
		}
		for _, p := range s.sample(int(8 * share)) {
			v.consider(p, &start)
		}
		if start.point != nil && s.rng.Float64() < share {
			start = v.climb(start)
		}
		best = better(best, start)
	}
	return best
}

func better(a, b candidate) candidate {
	return slices.MaxFunc([]candidate{a, b}, func(a, b candidate) int { return cmp.Compare(a.score, b.score) })
}

// climb moves to the best point that differs in one parameter, and from there on
// changes one parameter after another while that gains.
func (v *improver) climb(from candidate) candidate {
	best := candidate{score: from.score}
	order := v.s.rng.Perm(len(from.point))
	for _, parameter := range order {
		v.vary(from.point, parameter, &best)
	}
	if best.point == nil {
		if math.IsInf(from.score, -1) {
			return noCandidate
		}
		return from
	}
	idle := 0
	for turn := 0; idle < len(order) && float64(turn) < 3*v.s.effort*float64(len(order)); turn++ {
		idle++
		before := best.score
		v.vary(best.point, order[turn%len(order)], &best)
		if best.score > before {
			idle = 1
		}
	}
	return best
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
	score := 0.0
	if v.contrast != nil {
		gain := -v.contrast.Mean(p)
		deviation := v.contrast.Deviation(p, leastDeviation(gain, best.score))
		if deviation == 0 {
			return false
		}
		// Under noise, one run resolves only a part of the doubt.
		score = logImprovement(gain, deviation*deviation/math.Sqrt(deviation*deviation+v.noise))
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

// logImprovement returns the logarithm of the mean of max(0, x) for a normal x.
// It keeps its order far out in the tail, where the mean itself is 0.
func logImprovement(mean, deviation float64) float64 {
	z := mean / deviation
	if z < -8 {
		return math.Log(deviation/(math.Sqrt(2*math.Pi)*(z*z+3))) - z*z/2
	}
	return math.Log(deviation * (z*normalBelow(z) + math.Exp(-z*z/2)/math.Sqrt(2*math.Pi)))
}

// leastDeviation returns a deviation below which logImprovement cannot reach a score.
func leastDeviation(mean, score float64) float64 {
	if mean >= 0 {
		return max(0, math.Exp(score)-mean) * math.Sqrt(2*math.Pi)
	}
	// The improvement is −mean times that at the mean −1 and the deviation 1/z.
	wanted := score - math.Log(-mean)
	for _, t := range tail {
		if t.score < wanted {
			return -mean / t.z
		}
	}
	return 0
}

type tailPoint struct{ z, score float64 }

// tail holds logImprovement(−1, 1/z) for rising z.
var tail = func() (all []tailPoint) {
	for z := 0.05; z < 20; z *= 1.12 {
		all = append(all, tailPoint{z, logImprovement(-1, 1/z)})
	}
	return all
}()
