package table

import (
	"fmt"
	"slices"

	"github.com/attune/attune/internal/measure/bayes"
	"github.com/attune/attune/internal/measure/worker"
	"github.com/attune/attune/model"
	"github.com/attune/attune/problem"
)

// mostModelled bounds the inputs for which the model's answers are worked out.
const mostModelled = 384

// A run is one result, as the model is told it.
type run struct {
	observation   *Observation
	configuration *Configuration
	result        *worker.Result
}

// A Model is the search's model of all runs of a dear problem.
type Model struct {
	*bayes.Search
	history *History
	// several says that there is more than one input, so that a failure may be
	// the input's. Suspects holds the failures for which that is still open.
	several  bool
	suspects []run
}

// ModelInput returns an input as the model knows it. Inputs that differ in nothing
// but their seeds are one, and what the seeds do is noise.
func (s *Space) ModelInput(o *Observation) bayes.Input {
	in := bayes.Input{ID: modelID(o.Input)}
	for i, reading := range s.Problem.Readings() { // the most exact level comes last
		a := s.Problem.Attributes[reading.Attribute]
		in.Attributes = in.Attributes.With(a.Name, a.Value(o.Values[i]))
	}
	return in
}

func modelID(in problem.Input) string {
	return fmt.Sprintf("%q %v %d %s", in.Name, in.Recipe, in.Size, in.Column)
}

// A ModelKey is a model's input in a form that can be compared.
type ModelKey struct{ id, attributes string }

// ModelKeyOf returns the key of a model's input.
func ModelKeyOf(in bayes.Input) ModelKey { return ModelKey{in.ID, in.Attributes.String()} }

// NewModel returns a model of the runs so far, here and elsewhere, that looks for
// the best configuration on each of the inputs.
func (h *History) NewModel(inputs []bayes.Input, seed uint64) (*Model, error) {
	spec := *h.Space.Search.Spec
	spec.Parameters = slices.Clone(spec.Parameters)
	for i := range spec.Parameters {
		spec.Parameters[i].Primary = false // no run is owed to a baseline
	}
	search, err := bayes.New(bayes.Options{Spec: &spec, Allowed: h.Space.allowedOn, Inputs: inputs, Seed: seed})
	if err != nil {
		return nil, fmt.Errorf("problem %q: %w", spec.Name, err)
	}
	m := &Model{Search: search, history: h, several: len(inputs) > 1}
	for _, r := range h.elsewhere {
		search.Tell(r)
	}
	for _, r := range h.runs {
		now := r.observation.Results[r.configuration]
		if mended := r.result.Status.Failed() && (now == nil || !now.Status.Failed()); !mended {
			m.Add(r.observation, r.configuration, r.result)
		}
	}
	return m, nil
}

// allowedOn reports whether the constraints allow a configuration on an input.
func (s *Space) allowedOn(attributes problem.Values, c problem.Configuration) bool {
	p := s.Problem
	if !s.Search.Allowed(c) {
		return false
	}
	if p.Constraints == nil || attributes.Len() == 0 {
		return true
	}
	var values []float64
	for _, reading := range p.Readings() {
		a := p.Attributes[reading.Attribute]
		values = append(values, a.Number(attributes.Get(a.Name)))
	}
	return !model.Forbids(p.Constraints(c), values)
}

// Add tells the model a result. A failure must be in the history already. It only
// counts against its input until its configuration is known to be at fault.
func (m *Model) Add(o *Observation, c *Configuration, r *worker.Result) {
	m.suspects = slices.DeleteFunc(m.suspects, func(earlier run) bool {
		guilty := m.history.RuledOut(earlier.configuration)
		if guilty {
			m.tell(earlier, earlier.result.Status)
		}
		return guilty
	})
	if r.Status.Failed() && m.several && !m.history.RuledOut(c) {
		m.suspects = append(m.suspects, run{o, c, r})
		m.tell(run{o, c, r}, problem.NotApplicable)
		return
	}
	m.tell(run{o, c, r}, r.Status)
}

func (m *Model) tell(r run, status problem.Status) {
	told := bayes.Result{Run: bayes.Run{Input: m.history.Space.ModelInput(r.observation), Configuration: r.configuration.Values}, Status: status}
	if len(r.result.Fitness) == 0 {
		m.Tell(told)
	}
	for i, fitness := range r.result.Fitness {
		told.Fitness, told.Accuracy = fitness, r.result.Accuracy[i]
		m.Tell(told)
	}
}

// RunCount counts the training runs of a dear problem, failed ones too.
func (h *History) RunCount() (n int) {
	for _, r := range h.runs {
		if r.result.Status != problem.NotApplicable {
			n += max(1, len(r.result.Fitness))
		}
	}
	return n
}

// A modelled is what the model of the stored runs says.
type modelled struct {
	// model is nil if nothing ran.
	model *Model
	// inputs are those on which something ran. Each has one of observations, which
	// holds the results under all its seeds.
	inputs       []bayes.Input
	observations []*Observation
	// entries and columns are those of the table, once that was asked for.
	entries []Entry
	columns []*Configuration
}

func (h *History) modelOfStored() *modelled {
	if h.modelled != nil {
		return h.modelled
	}
	ran := slices.DeleteFunc(slices.Clone(h.Training), func(o *Observation) bool { return !o.Ran() })
	if available := h.Space.Available(ran); len(available) > 0 {
		ran = available
	}
	m, pooled := new(modelled), &History{Space: h.Space}
	byKey := map[ModelKey]*Observation{}
	for _, o := range ran {
		in := h.Space.ModelInput(o)
		joined := byKey[ModelKeyOf(in)]
		if joined == nil {
			joined = pooled.file(o.Input, o.Role)
			joined.Attributes, byKey[ModelKeyOf(in)] = o.Attributes, joined
			m.inputs, m.observations = append(m.inputs, in), append(m.observations, joined)
		}
		for c, r := range o.Results {
			pooled.addResult(joined, c, r)
		}
	}
	older := max(0, len(m.inputs)-mostModelled)
	m.inputs, m.observations = m.inputs[older:], m.observations[older:]
	if len(m.inputs) > 0 {
		m.model, _ = h.NewModel(m.inputs, 0) // if the constraints now allow nothing, there is no model
	}
	h.modelled = m
	return m
}

// InputCount counts the training inputs. Of a dear problem, those that differ only in
// their seeds are one.
func (h *History) InputCount() int {
	if !h.Dear() {
		return len(h.Training)
	}
	keys := map[ModelKey]bool{}
	for _, o := range h.Training {
		keys[ModelKeyOf(h.Space.ModelInput(o))] = true
	}
	return len(keys)
}

// Findings returns what the runs of a dear problem have shown, or else nil.
func (h *History) Findings() *bayes.Findings {
	if !h.Dear() || h.modelOfStored().model == nil {
		return nil
	}
	return new(h.modelOfStored().model.Findings())
}

// Likeliest returns those of some configurations that the model of a dear problem
// expects most of on an input: up to n, and none that is unlikely to run.
func (h *History) Likeliest(o *Observation, configurations []*Configuration, n int) []*Configuration {
	m := h.modelOfStored().model
	if m == nil {
		return nil
	}
	expected := h.Space.estimated(m, o, configurations)
	good := slices.DeleteFunc(slices.Clone(configurations), func(c *Configuration) bool { return !h.Space.Good(expected.Results[c]) })
	h.Space.sortByRank(good, expected)
	return good[:min(n, len(good))]
}
