package bayes

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/attune/attune/internal/lists"
	"github.com/attune/attune/internal/measure/feasible"
	"github.com/attune/attune/problem"
)

// Findings are what the runs have shown.
type Findings struct {
	// Runs counts this host's, and Failed those of them that gave no fitness.
	Runs, Failed int
	// Exact says that repeats gave the same fitness. Otherwise Noise is a run's
	// standard deviation as a share of its fitness, or NaN if none was repeated.
	Exact bool
	Noise float64
	// Best is the recommendation. With several inputs it is the best single
	// configuration, and Estimate is NaN. It is empty if nothing ran well.
	Best     problem.Configuration
	Estimate Estimate
	// Gain is nil unless the default ran well.
	Gain *Gain
	// Effects has each parameter of more than one value, the weightiest first.
	Effects  []Effect
	Outlook  Outlook
	Progress []Step
}

// A Gain is that of the recommendations over the default, with its 95% interval.
// With several inputs it is the mean over them.
type Gain struct {
	// Ratio is above 1 for a gain, whatever the goal. It is NaN if the fitness is
	// ever zero or changes its sign.
	Ratio, Low, High float64
	// Difference is above 0 for a gain, and in the fitness's unit.
	Difference, DifferenceLow, DifferenceHigh float64
}

// A Step is the best so far after some runs, as it is judged now.
type Step struct {
	Run int
	// Fitness is NaN with several inputs.
	Fitness float64
	// Gain is the ratio over the default, or NaN.
	Gain float64
}

// mostInputs is the most inputs over which a finding is averaged.
const mostInputs = 64

// An answer is the recommendation in one context.
type answer struct {
	in    *context
	point feasible.Point
}

// Findings returns what the runs have shown.
func (s *Search) Findings() Findings {
	m := s.summarise()
	f := Findings{Runs: len(s.order), Exact: m.exact, Noise: m.noise, Estimate: unknown}
	if m.repeats == 0 {
		f.Noise = math.NaN()
	}
	for _, c := range s.cells {
		if c.context.here {
			f.Failed += c.failures
		}
	}
	answers := s.answers()
	if len(answers) == 0 {
		return f
	}
	single := answers[0].point
	if len(s.open) == 1 {
		f.Estimate = s.estimate(s.open[0], single)
	} else {
		single = s.space.Point(s.Landmarks(1)[0])
	}
	f.Best = s.space.Configuration(single)
	f.Gain = s.gain(answers)
	f.Effects = s.effects(answers, single)
	f.Progress = s.progress(answers)
	f.Outlook = s.outlook(answers)
	return f
}

// Gain returns that of the recommendations over the default, or nil unless the
// default ran well.
func (s *Search) Gain() *Gain { return s.gain(s.answers()) }

func (s *Search) answers() []answer {
	var answers []answer
	for _, in := range s.open {
		if len(answers) == mostInputs {
			break
		}
		if p := s.best(in); p != nil {
			answers = append(answers, answer{in, p})
		}
	}
	return answers
}

// cost returns what is known of the cost of p in a context, and whether that is exact.
func (s *Search) cost(in *context, p feasible.Point) (cost float64, exact bool) {
	if c := in.cells[p.Key()]; c != nil && len(c.fitnesses) > 0 && s.summarise().noise == 0 {
		return c.cost, s.summary.repeats > 0
	}
	return s.valueModel(1).In(in.x).Mean(p), false
}

// withDefault returns the answers in whose contexts the default can be compared with.
func (s *Search) withDefault(answers []answer) []answer {
	if s.standard == nil {
		return nil
	}
	key := s.standard.Key()
	if !slices.ContainsFunc(s.cells, func(c *cell) bool { return c.key == key && c.context.here && len(c.fitnesses) > 0 }) {
		return nil
	}
	return lists.Filter(answers, func(a answer) bool { return s.allows(a.in, s.standard) })
}

// gain takes the errors on different inputs as one, since one model makes them.
func (s *Search) gain(answers []answer) *Gain {
	answers = s.withDefault(answers)
	if len(answers) == 0 {
		return nil
	}
	m := s.summarise()
	var logs, differences [3]float64
	for _, a := range answers {
		before, exactBefore := s.cost(a.in, s.standard)
		after, exactAfter := s.cost(a.in, a.point)
		half := 0.0
		if !exactBefore || !exactAfter {
			half = m.quantile() * s.valueModel(1).In(a.in.x).Against(s.standard).Deviation(a.point, 0)
		}
		for i, off := range []float64{0, -half, half} {
			logs[i] += (before - after + off) / float64(len(answers))
			differences[i] += m.goal * (m.fitness(before+off/2) - m.fitness(after-off/2)) / float64(len(answers))
		}
	}
	return &Gain{m.ratio(logs[0]), m.ratio(logs[1]), m.ratio(logs[2]), differences[0], differences[1], differences[2]}
}

// ratio returns the ratio of two fitnesses from the difference of their costs.
func (s scale) ratio(difference float64) float64 {
	if s.sign == 0 {
		return math.NaN()
	}
	return math.Exp(difference)
}

// bestSoFar returns the mean cost, over the answers' contexts, of the best among
// the configurations of the first runs: +Inf until there is one for each. None
// counts as better than the answer.
func (s *Search) bestSoFar(answers []answer) []float64 {
	least := slices.Repeat([]float64{math.Inf(1)}, len(answers))
	floors := make([]float64, len(answers))
	for i, a := range answers {
		floors[i], _ = s.cost(a.in, a.point)
	}
	means := make([]float64, len(s.order))
	seen := map[string]bool{}
	for run, c := range s.order {
		for i, a := range answers {
			own := a.in.cells[c.key]
			ran := own != nil && own.runs() > 0
			if !c.good || ran && own != c || !ran && seen[c.key] {
				continue
			}
			if cost, _ := s.cost(a.in, c.point); cost < least[i] && s.allows(a.in, c.point) {
				least[i] = max(cost, floors[i])
			}
		}
		seen[c.key] = seen[c.key] || c.good
		means[run] = floats.Sum(least) / float64(len(least))
	}
	return means
}

func (s *Search) progress(answers []answer) []Step {
	m, standard := s.summarise(), math.NaN()
	if compared := s.withDefault(answers); len(compared) > 0 {
		answers, standard = compared, 0
		for _, a := range answers {
			cost, _ := s.cost(a.in, s.standard)
			standard += cost / float64(len(answers))
		}
	}
	var steps []Step
	before := math.Inf(1)
	for i, cost := range s.bestSoFar(answers) {
		if cost < before || i == len(s.order)-1 && len(steps) > 0 {
			step := Step{Run: i + 1, Fitness: math.NaN(), Gain: m.ratio(standard - cost)}
			if len(s.open) == 1 {
				step.Fitness = m.fitness(cost)
			}
			steps, before = append(steps, step), cost
		}
	}
	return steps
}

// An Outlook says whether more runs are likely to help.
type Outlook struct {
	// Exhausted says that every configuration has run on every input.
	Exhausted bool
	// Chance is that of gaining 1% or more from as many runs again.
	Chance float64
	Likely bool
}

// outlook goes by the record. More is to be had after fewer runs, with more
// parameters, and if the last gain was a late one. The coefficients are a logistic
// regression on searches of the spaces in bench/search.
func (s *Search) outlook(answers []answer) Outlook {
	if !slices.ContainsFunc(s.open, func(in *context) bool { return len(s.untried(in, 1)) > 0 }) {
		return Outlook{Exhausted: true}
	}
	costs := s.bestSoFar(answers)
	last := len(costs) - 1
	lastGain := slices.IndexFunc(costs, func(cost float64) bool { return cost < costs[last]+0.01 })
	late := float64(lastGain+1) / float64(len(costs)+1)
	// A run tells of other inputs too, but less than of its own.
	runs := float64(len(costs)) / math.Sqrt(float64(len(s.open)))
	odds := math.Exp(2.3+0.9*late) * math.Pow(float64(len(s.axes)), 0.3) / runs
	chance := odds / (1 + odds)
	return Outlook{Chance: chance, Likely: chance >= 0.5}
}
