package campaign

import (
	"fmt"
	"slices"

	"github.com/attune/attune/internal/measure/search"
	"github.com/attune/attune/internal/source/library"
	"github.com/attune/attune/problem"
)

// A Space is a problem's configurations, as far as a run admits them.
type Space struct {
	Problem *problem.Problem
	search  search.Space
	// always holds the configurations that are measured whatever the search
	// finds, and whole says that there are no others.
	always    []string
	whole     bool
	fallbacks []string
	// standard is the user's default configuration, or "".
	standard string
	admitted map[string]bool
}

// NewSpace restricts a problem to some of its algorithms, if any are named, and
// to fixed values of some parameters. Names that the problem lacks are ignored,
// since they may be meant for another.
func NewSpace(p *problem.Problem, algorithms []string, fixed problem.Values) (*Space, error) {
	spec := p.Spec
	spec.Parameters = slices.Clone(spec.Parameters)
	for i := range spec.Parameters {
		q := &spec.Parameters[i]
		if q.Name == problem.AlgorithmParameter && len(algorithms) > 0 {
			q.Values = slices.DeleteFunc(slices.Clone(q.Values), func(v string) bool { return !slices.Contains(algorithms, v) })
			if len(q.Values) == 0 {
				return nil, fmt.Errorf("problem %q has none of the algorithms %q", p.Name, algorithms)
			}
			if !slices.Contains(q.Values, q.Default.Enum()) {
				q.Default = problem.Value{}
			}
		}
		if err := fix(q, fixed.Get(q.Name)); err != nil {
			return nil, fmt.Errorf("problem %q: parameter %w", p.Name, err)
		}
	}
	allowed := func(c problem.Configuration) bool {
		for name, v := range fixed.All() {
			if given := c.Get(name); v.Kind() == problem.Bool && given.Kind() != 0 && given != v {
				return false
			}
		}
		return p.Allowed == nil || p.Allowed(c)
	}
	s := &Space{Problem: p, search: search.Space{Spec: &spec, Allowed: allowed}, admitted: map[string]bool{}}

	always := spec.Baselines()
	if !library.Has(p) && slices.ContainsFunc(p.Parameters, func(q problem.Parameter) bool { return q.Default.Kind() != 0 }) {
		if text := p.Complete(problem.Configuration{}).String(); s.admits(text) {
			s.standard = text
		}
	}
	if all, whole := s.search.All(search.Whole); whole {
		always, s.whole = append(always, all...), true
	}
	for _, c := range p.Fallbacks {
		c = p.Complete(c)
		always, s.fallbacks = append(always, c), append(s.fallbacks, c.String())
	}
	for _, c := range always {
		s.always = append(s.always, c.String())
	}
	return s, nil
}

// fix narrows a parameter to the value v, if that is set.
func fix(q *problem.Parameter, v problem.Value) error {
	if v.Kind() == 0 {
		return nil
	}
	if q.Kind == problem.Float && v.Kind() == problem.Int {
		v = problem.FloatValue(v.Float())
	}
	if err := q.Check(v); err != nil {
		return err
	}
	q.Default = v
	if q.Kind == problem.Enum {
		q.Values = []string{v.Enum()}
	} else if q.Kind != problem.Bool {
		q.Min, q.Max = v.Float(), v.Float()
	}
	return nil
}

// admits reports whether text is a complete configuration of the space.
func (s *Space) admits(text string) bool {
	ok, known := s.admitted[text]
	if !known {
		c, err := problem.ParseValues(text)
		ok = err == nil && s.search.Spec.Check(c) == nil && s.search.Spec.Complete(c).Equal(c) && s.search.Allowed(c)
		s.admitted[text] = ok
	}
	return ok
}

// current returns a stored configuration as it is written today, with defaults
// for parameters added since. It returns false if one of its parameters or
// values is gone, or if it was measured at another revision.
func current(p *problem.Problem, c problem.Configuration, revision int) (string, bool) {
	if p.Check(c) != nil {
		return "", false
	}
	c = p.Complete(c)
	return c.String(), revision == revisionOf(p, c)
}

func revisionOf(p *problem.Problem, c problem.Configuration) int {
	if p.Revision == nil {
		return 0
	}
	return p.Revision(c)
}

// parsed returns the configuration of a text that String wrote.
func parsed(text string) problem.Configuration {
	c, err := problem.ParseValues(text)
	if err != nil {
		panic("train: " + err.Error())
	}
	return c
}

// algorithmOf returns a configuration's algorithm, or else its whole text.
func algorithmOf(text string) string {
	if name := parsed(text).Enum(problem.AlgorithmParameter); name != "" {
		return name
	}
	return text
}
