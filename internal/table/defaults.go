package table

import (
	"slices"

	"github.com/attune/attune/internal/measure/worker"
	"github.com/attune/attune/internal/table/tabular"
	"github.com/attune/attune/model"
	"github.com/attune/attune/problem"
)

// heldBy names the parameters that only a problem's sweeps change.
func heldBy(p *problem.Problem) (names []string) {
	for _, w := range p.Sweeps {
		if !w.Varies {
			names = append(names, w.Parameters...)
		}
	}
	return names
}

// Middles returns every number among a problem's parameters at the middle of its range.
func Middles(p *problem.Problem) (values problem.Values) {
	for _, q := range p.Parameters {
		if q.Kind == problem.Int || q.Kind == problem.Float {
			q.Default = problem.Value{}
			values = values.With(q.Name, q.Start())
		}
	}
	return values
}

// SetDefaults gives parameters this host's defaults, where those are in their ranges.
// Call it before anything is loaded: what is stored is then taken to have those that
// only sweeps change, so that a small change to one retires no measurement.
func (s *Space) SetDefaults(values problem.Values) {
	for i := range s.Search.Spec.Parameters {
		q := &s.Search.Spec.Parameters[i]
		if v := values.Get(q.Name); v.Kind() != 0 && q.Check(v) == nil {
			q.Default, s.defaults = v, s.defaults.With(q.Name, v)
		}
	}
	s.listAlways()
}

// Defaults returns those that were set, and the present values of all that are swept.
func (s *Space) Defaults() problem.Values {
	values := s.defaults
	for _, q := range s.Search.Spec.Parameters {
		if slices.ContainsFunc(s.Problem.Sweeps, func(w problem.Sweep) bool { return slices.Contains(w.Parameters, q.Name) }) {
			values = values.With(q.Name, q.Start())
		}
	}
	return values
}

// HeldIn returns the values that configurations have of the parameters that only sweeps change.
func (s *Space) HeldIn(configurations []*Configuration) (values problem.Values) {
	for _, c := range slices.Backward(configurations) {
		for _, name := range s.Search.Held {
			if v := c.Get(name); v.Kind() != 0 {
				values = values.With(name, v)
			}
		}
	}
	return values
}

// withDefaults returns a complete configuration with this host's defaults: for the
// parameters that only sweeps change, and for others too if all is set and they are
// at the declared ones.
func (s *Space) withDefaults(c problem.Configuration, all bool) *Configuration {
	c = s.Problem.Complete(c)
	for _, q := range s.Problem.Parameters {
		if v := s.defaults.Get(q.Name); v.Kind() != 0 && (slices.Contains(s.Search.Held, q.Name) || all && c.Get(q.Name) == q.Start()) {
			c = c.With(q.Name, v)
		}
	}
	return s.Configuration(s.Problem.Complete(c))
}

// Ranking returns the configurations that a model of any age ranks for an input, best
// first, as a call would run them today.
func (s *Space) Ranking(m *model.Model, a worker.Attributes) (ranked []*Configuration) {
	values := translate(m.Attributes, tabular.Columns(&s.Problem.Spec)).apply(a).Values
	choice := m.Choose(func(column int) float64 { return values[column] })
	if choice < 0 {
		return nil
	}
	all := s.Ranked(m)
	for _, i := range m.Rankings[choice] {
		if c := s.Problem.Complete(all[i].Values); s.Problem.Check(c) == nil {
			ranked = append(ranked, s.Configuration(c))
		}
	}
	return ranked
}

// CanUse reports whether a call would use a model: the attributes that it asks for
// still exist, and so does one of its configurations.
func (s *Space) CanUse(m *model.Model) bool {
	for _, column := range m.Columns() {
		if !slices.ContainsFunc(s.Problem.Attributes, func(a problem.Attribute) bool { return a.Name == m.Attributes[column].Name }) {
			return false
		}
	}
	return slices.ContainsFunc(s.Ranked(m), func(c *Configuration) bool { return s.Problem.Check(s.Problem.Complete(c.Values)) == nil })
}
