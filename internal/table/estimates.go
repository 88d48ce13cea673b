package table

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/attune/attune/internal/measure/bayes"
	"github.com/attune/attune/internal/measure/worker"
	"github.com/attune/attune/internal/run/finite"
	"github.com/attune/attune/internal/table/tabular"
	"github.com/attune/attune/model"
	"github.com/attune/attune/problem"
)

// The runs of a dear problem are too scattered to learn from: an input has a few,
// and hardly any of the same configurations as the next. So its table holds what
// the model expects of a few configurations on every input.
const (
	// A configuration is taken to run, and to meet an accuracy, with these chances.
	likelyToRun, likelyAccurate = 0.5, 0.8
	// Where a problem declines inputs, a configuration is taken to apply with this one.
	sureToApply = 0.9
	// failurePenalty is the least slowdown of one that is likely to fail.
	failurePenalty = 3
	// Drawn inputs are made up to this many with ones that lie between them.
	estimatedRows = 600
)

// estimates returns the entries and the columns of a dear problem's table.
func (h *History) estimates() ([]Entry, []*Configuration) {
	m := h.modelOfStored()
	if m.model == nil || m.entries != nil {
		return m.entries, m.columns
	}
	s := h.Space
	// With few inputs, the recommendation for each is an answer in itself.
	recommended := make([]*Configuration, len(m.inputs))
	var columns []*Configuration
	if len(m.inputs) > maxConfigurations {
		columns = h.Usable(s.Configurations(m.model.Landmarks(maxConfigurations)))
	}
	if len(columns) == 0 {
		for i := range m.inputs {
			recommended[i] = h.recommended(i)
		}
		columns = slices.DeleteFunc(slices.Clone(recommended), func(c *Configuration) bool { return c == nil })
	}
	for _, c := range append(slices.Clip(s.fallbacks), s.Default) {
		if slices.ContainsFunc(m.observations, func(o *Observation) bool { return finite.Is(s.Rank(o.Results[c]).Cost) }) {
			columns = append(columns, c)
		}
	}
	m.columns = h.Usable(columns)
	declines := s.Problem.Accuracy == nil && slices.ContainsFunc(m.observations, s.declined)
	for i, o := range slices.Concat(m.observations, s.between(m.observations)) {
		expected := s.estimated(m.model, o, m.columns)
		if declines {
			s.declineUnsure(m.model, o, expected, m.columns)
		}
		if i < len(recommended) && recommended[i] != nil {
			s.makeWinner(expected, recommended[i])
		}
		m.entries = append(m.entries, Entry{Observation: expected, weight: 1})
	}
	return m.entries, m.columns
}

// recommended returns the search's answer for one of the modelled inputs. Where it
// has none, since nothing is accurate enough, that is the best that ran, or nil.
func (h *History) recommended(i int) *Configuration {
	m := h.modelOfStored()
	if values, _, ok := m.model.Best(m.inputs[i]); ok {
		if c := h.Space.Configuration(values); len(h.Usable([]*Configuration{c})) > 0 {
			return c
		}
	}
	return h.bestMeasured(m.observations[i])
}

// estimated returns o with the results that the model expects of some configurations.
func (s *Space) estimated(m *Model, o *Observation, configurations []*Configuration) *Observation {
	expected := &Observation{Input: o.Input, Attributes: o.Attributes, Results: map[*Configuration]*worker.Result{}}
	var doubtful []*worker.Result
	for k, e := range m.Estimates([]bayes.Input{s.ModelInput(o)}, ValuesOf(configurations))[0] {
		c := configurations[k]
		r, measured := &worker.Result{Fitness: []float64{e.Fitness}}, o.Results[c]
		switch goal := s.Problem.Accuracy; {
		case !finite.Is(e.Fitness) || measured != nil && measured.Status == problem.NotApplicable:
			r = &worker.Result{Status: problem.NotApplicable}
		case goal != nil && measured != nil && measured.Status == problem.OK:
			r.Accuracy = measured.Accuracy
		case goal != nil && e.Feasible >= likelyAccurate:
			r.Accuracy = []float64{goal.Threshold}
		case goal != nil:
			r.Accuracy = []float64{goal.Threshold - (1-e.Feasible)*max(1, math.Abs(goal.Threshold))}
		case e.Feasible < likelyToRun:
			doubtful = append(doubtful, r)
		}
		expected.Results[c] = r
	}
	worst := math.Inf(-1)
	for _, r := range expected.Results {
		if cost := s.Cost(r); finite.Is(cost) {
			worst = max(worst, cost)
		}
	}
	for _, r := range doubtful {
		r.Fitness[0] = s.scale().Fitness(max(worst*failurePenalty, worst/failurePenalty))
	}
	return expected
}

// declined reports whether a configuration that the constraints allow on o did not apply there.
func (s *Space) declined(o *Observation) bool {
	for c, r := range o.Results {
		if r.Status == problem.NotApplicable && (s.Problem.Constraints == nil || !model.Forbids(s.Problem.Constraints(c.Values), o.Values)) {
			return true
		}
	}
	return false
}

// declineUnsure expects what never ran on o not to apply, unless the model is sure
// that it does, or surer of nothing else. A predictor's user cannot go on to another answer.
func (s *Space) declineUnsure(m *Model, o, expected *Observation, configurations []*Configuration) {
	estimates := m.Estimates([]bayes.Input{s.ModelInput(o)}, ValuesOf(configurations))[0]
	likeliest := 0.0
	for _, e := range estimates {
		if finite.Is(e.Fitness) {
			likeliest = max(likeliest, e.Feasible)
		}
	}
	for k, e := range estimates {
		if e.Feasible < min(sureToApply, likeliest) {
			expected.Results[configurations[k]] = &worker.Result{Status: problem.NotApplicable}
		}
	}
}

// makeWinner puts the recommended configuration just ahead of any that is expected
// to beat it. The search also weighs how sure it is of each.
func (s *Space) makeWinner(o *Observation, winner *Configuration) {
	const lead = 1e-6
	r := o.Results[winner]
	for c, rival := range o.Results {
		if cost := s.Cost(rival); c != winner && r.Status == problem.OK && s.Good(rival) && cost <= s.Cost(r) {
			r.Fitness[0] = s.scale().Fitness(cost - lead*math.Abs(cost))
		}
	}
}

// between returns imagined inputs, each on the line from a drawn one towards another
// or a little away from it. They show the learners where the model's answer changes.
func (s *Space) between(drawn []*Observation) []*Observation {
	if !s.Draws || len(drawn) <= maxConfigurations {
		return nil
	}
	columns, rng := tabular.Columns(&s.Problem.Spec), rand.New(rand.NewPCG(1, 1))
	var imagined []*Observation
	for i := len(drawn); i < estimatedRows; i++ {
		from, to, part := drawn[i%len(drawn)], drawn[rng.IntN(len(drawn))], 0.3*rng.Float64()-0.1
		o := &Observation{Input: from.Input, Attributes: worker.Attributes{Values: slices.Clone(from.Values), Costs: from.Costs}}
		o.Input.Name = "imagined " + strconv.Itoa(i)
		for j, column := range columns {
			a, b := from.Values[j], to.Values[j]
			x := a + part*(b-a)
			if column.Log && a > 0 && b > 0 {
				x = a * math.Pow(b/a, part)
			}
			if column.Kind == model.Int {
				x = math.Round(x)
			}
			below := slices.ContainsFunc(drawn, func(o *Observation) bool { return o.Values[j] <= x })
			above := slices.ContainsFunc(drawn, func(o *Observation) bool { return o.Values[j] >= x })
			if column.Categories() == 0 && below && above {
				o.Values[j] = x
			}
		}
		imagined = append(imagined, o)
	}
	return imagined
}
