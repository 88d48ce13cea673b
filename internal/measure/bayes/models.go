package bayes

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/attune/attune/internal/lists"
	"github.com/attune/attune/internal/measure/feasible"
	"github.com/attune/attune/internal/measure/gp"
)

// The models are Gaussian processes over the same axes. Each is brought up to
// date only when it is needed.
type models struct {
	// guide is of the warped losses. It chooses runs.
	guide process
	// value is of the costs. It gives the figures.
	value process
	// failure is of +1 for a run that failed and −1 for one that did not, and
	// accuracy of how far the rank of the accuracy is below that of the threshold.
	failure, accuracy process

	// warp is the guide's, and valueScale that of value's costs.
	warp       warp
	valueScale scale
}

const (
	// A model takes mostCells cells, and its hyperparameters come from mostFitted.
	// The work grows with their cubes.
	mostCells  = 640
	mostFitted = 256
	// The steps of a first fit, and of later ones.
	firstSteps, laterSteps = 24, 5
	// refitGrowth is the share by which the cells grow between fits.
	refitGrowth = 0.06
	// askEffort is the effort of the models that choose runs, against 1 for those
	// that give the figures.
	askEffort = 0.4
)

// A process is a model, with what is needed to keep it fitted.
type process struct {
	model *gp.Model
	// current is the model if it has the latest results, or else nil; effort is
	// what went into it.
	current *gp.Model
	effort  float64
	// fitted is the number of cells at the last fit, and taken that at the last update.
	fitted, taken int
}

func (p *process) fresh(effort float64) bool { return p.current != nil && p.effort >= effort }

// update gives a process the observations of cells, of which the best come first.
func (s *Search) update(p *process, cells []*cell, effort float64, observe func(*cell) (y, noise float64)) *gp.Model {
	if p.model == nil {
		weight := totalWeight / float64(len(s.axes))
		parameters := lists.Map(s.axes, func(a axis) gp.Axis { return a.model(weight) })
		p.model = gp.New(parameters, s.contextAxes())
	}
	observations := func(most float64) []gp.Observation {
		var all []gp.Observation
		for _, c := range thin(cells, int(most)) {
			y, noise := observe(c)
			all = append(all, gp.Observation{Context: c.context.x, X: c.point, Y: y, Noise: noise})
		}
		return all
	}
	size := math.Sqrt(effort)
	if n := float64(len(cells)); n >= 3 && n >= float64(p.fitted)*(1+refitGrowth/size) {
		steps := laterSteps
		if len(cells) > 2*p.fitted {
			steps = firstSteps
		}
		p.model.Fit(observations(mostFitted*math.Sqrt(size)), steps)
		p.fitted = len(cells)
	}
	p.model.Condition(observations(mostCells * size))
	p.current, p.effort, p.taken = p.model, effort, len(cells)
	return p.model
}

// thin keeps about most cells: mainly the first, and mainly this host's.
func thin(cells []*cell, most int) []*cell {
	if len(cells) <= most {
		return cells
	}
	here := lists.Filter(cells, func(c *cell) bool { return c.context.here })
	elsewhere := lists.Filter(cells, func(c *cell) bool { return !c.context.here })
	kept := spread(here, most-min(len(elsewhere), most/3))
	return append(kept, spread(elsewhere, min(most-len(kept), most/2))...)
}

// spread picks n cells, ever more sparsely from the first to the last.
func spread(cells []*cell, n int) []*cell {
	if len(cells) <= n {
		return cells
	}
	picked := make([]*cell, n)
	for i := range picked {
		share := float64(i) / float64(n)
		picked[i] = cells[i+int(share*share*float64(len(cells)-n))]
	}
	return picked
}

// valueModel returns the model of the costs.
func (s *Search) valueModel(effort float64) *gp.Model {
	m := s.summarise()
	if s.value.fresh(effort) {
		return s.value.current
	}
	s.valueScale = m.scale
	// The losses are not to be had without this model, so these are rough ones.
	least := s.leastCosts()
	cells := slices.Clone(m.measured)
	slices.SortStableFunc(cells, func(a, b *cell) int { return cmp.Compare(a.cost-least[a.context], b.cost-least[b.context]) })
	return s.update(&s.value, cells, effort, func(c *cell) (y, noise float64) {
		d := m.deviation(len(c.fitnesses))
		if m.repeats == 0 {
			d = assumedNoise
		}
		return c.cost, d * d
	})
}

// levelModel returns the model of the costs, perhaps without the latest few.
func (s *Search) levelModel() *gp.Model {
	m := s.summarise()
	if s.value.taken > 32 && s.valueScale == m.scale && float64(len(m.measured)) < (1+refitGrowth)*float64(s.value.taken) {
		return s.value.model
	}
	return s.valueModel(s.effort)
}

func (s *Search) leastCosts() map[*context]float64 {
	least := map[*context]float64{}
	for _, c := range s.summarise().measured {
		if known, ok := least[c.context]; !ok || c.cost < known {
			least[c.context] = c.cost
		}
	}
	return least
}

// wellKnown is the number of cells from which a context's own best is a fair
// guess at the best there is.
const wellKnown = 12

// byLoss returns the cells that have a cost, in the order of their losses.
func (s *Search) byLoss() []*cell {
	m := s.summarise()
	if m.lossesSet {
		return m.measured
	}
	least := s.leastCosts()
	if m.several {
		var views []*gp.View
		var sparse []*context
		for _, in := range s.contexts {
			if _, ran := least[in]; ran && len(in.list) < wellKnown {
				sparse, views = append(sparse, in), append(views, s.levelModel().In(in.x))
			}
		}
		for _, p := range s.leaders(8) {
			for i, in := range sparse {
				least[in] = min(least[in], views[i].Mean(p))
			}
		}
	}
	for _, c := range m.measured {
		c.loss = c.cost - least[c.context]
	}
	slices.SortStableFunc(m.measured, func(a, b *cell) int { return cmp.Compare(a.loss, b.loss) })
	m.lossesSet = true
	return m.measured
}

// leaders returns up to most different points that ran well on this host: the
// best of each input, then the second best of each, and so on.
func (s *Search) leaders(most int) []feasible.Point {
	s.summarise()
	type placed struct {
		cell  *cell
		place float64
	}
	var all []placed
	for _, in := range s.contexts {
		if in.here {
			for i, c := range in.goodCells() {
				all = append(all, placed{c, float64(i+1) / float64(len(in.list)+1)})
			}
		}
	}
	slices.SortStableFunc(all, func(a, b placed) int { return cmp.Compare(a.place, b.place) })
	all = lists.Unique(all, func(p placed) string { return p.cell.key })
	return lists.Map(all[:min(len(all), most)], func(p placed) feasible.Point { return p.cell.point })
}

// goodCells returns those of the context, the least cost first.
func (in *context) goodCells() []*cell {
	cells := lists.Filter(in.list, func(c *cell) bool { return c.good })
	slices.SortStableFunc(cells, func(a, b *cell) int { return cmp.Compare(a.cost, b.cost) })
	return cells
}

// A forecast is a model in one context.
type forecast struct {
	*gp.View
	s *Search
	// oddLoss is what the model was told to expect of each count that is not a
	// power of two.
	oddLoss float64
}

func (f forecast) mean(p feasible.Point) float64 { return f.Mean(p) + f.oddLoss*f.s.oddness(p) }

const (
	// oddLoss is the guide's. The runs overrule it where it is wrong.
	oddLoss = 0.05
	// failureNoise is the variance of what the guide takes a failure for.
	failureNoise = 0.05
)

// guideIn returns the model that chooses runs.
func (s *Search) guideIn(in *context) forecast {
	s.summarise()
	if !s.guide.fresh(s.effort) {
		s.updateGuide()
	}
	return forecast{s.guide.current.In(in.x), s, oddLoss}
}

func (s *Search) updateGuide() {
	m, measured := s.summarise(), s.byLoss()
	s.warp = newWarp(measured)
	var running, failed []*cell
	for _, c := range s.cells {
		if math.IsNaN(c.cost) && c.failures > 0 {
			failed = append(failed, c)
		} else if math.IsNaN(c.cost) && c.pending > 0 {
			running = append(running, c)
		}
	}
	s.update(&s.guide, slices.Concat(running, measured, failed), s.effort, func(c *cell) (y, noise float64) {
		switch {
		case !math.IsNaN(c.cost):
			y, noise = s.warp.blur(c.loss, m.deviation(len(c.fitnesses)+c.pending))
		case c.failures > 0:
			// The best often lies next to what fails, so a failure counts as a
			// middling result, and an uncertain one.
			y, noise = s.warp.at(measured[len(measured)/2].loss), failureNoise
		default:
			y = c.expected
		}
		return y - oddLoss*s.oddness(c.point), noise
	})
}

// limits returns the models of what must stay below 0 for a run to be of use.
func (s *Search) limits() []*gp.Model {
	m := s.summarise()
	var limits []*gp.Model
	if slices.ContainsFunc(s.cells, func(c *cell) bool { return c.failures > 0 }) {
		if !s.failure.fresh(s.effort) {
			cells := lists.Filter(s.cells, func(c *cell) bool { return c.runs() > 0 })
			slices.Reverse(cells)
			s.update(&s.failure, cells, s.effort, func(c *cell) (y, noise float64) {
				return 2*float64(min(c.failures, 1)) - 1, 0.02
			})
		}
		limits = append(limits, s.failure.current)
	}
	if s.spec.Accuracy != nil && len(m.measured) > 0 {
		if !s.accuracy.fresh(s.effort) {
			s.updateAccuracy()
		}
		limits = append(limits, s.accuracy.current)
	}
	return limits
}

func (s *Search) updateAccuracy() {
	cells := lists.Filter(s.byLoss(), func(c *cell) bool { return len(c.accuracies) > 0 })
	threshold := s.spec.Accuracy.Threshold
	// Those that just meet the threshold must lie on its good side.
	all := []float64{math.Nextafter(threshold, math.Inf(-1))}
	for _, c := range cells {
		all = append(all, c.accuracies...)
	}
	slices.Sort(all)
	rank := func(x float64) float64 {
		i, _ := slices.BinarySearch(all, x)
		return float64(i) / float64(len(all))
	}
	bar := rank(threshold) - 0.5/float64(len(all))
	s.update(&s.accuracy, cells, s.effort, func(c *cell) (y, noise float64) {
		return bar - stat.Mean(lists.Map(c.accuracies, rank), nil), 0
	})
}

// chance returns that of a run of p keeping within the limits.
func chance(limits []*gp.Model, in *context, p feasible.Point) float64 {
	all := 1.0
	for _, limit := range limits {
		v := limit.In(in.x)
		all *= normalBelow(-v.Mean(p) / max(v.Deviation(p), 1e-9))
	}
	return all
}
