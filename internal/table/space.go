package table

import (
	"fmt"
	"slices"

	"github.com/attune/attune/internal/measure/search"
	"github.com/attune/attune/internal/measure/worker"
	"github.com/attune/attune/internal/source/library"
	"github.com/attune/attune/model"
	"github.com/attune/attune/problem"
)

// Capabilities are what the tuner asks of a problem, in place of its kind.
type Capabilities struct {
	// Draws says that it can make a new input. Otherwise its inputs are listed.
	Draws bool
	// Shrinks says that an input has a cheap smaller version, and likes under other seeds.
	Shrinks bool
	// Dear says that every run is worth choosing with care. [History.Dear] also
	// knows of problems that only proved to be slow.
	Dear bool
	// Mends says that a failure may be the fault of the input or of the
	// surroundings, and may be gone in a later run.
	Mends bool
	// Timed says that attributes and predictions are paid for in its fitness.
	Timed bool
	// CountsCores says that an attribute tells the allowed cores, so that runs on
	// any number of them can be learned from together.
	CountsCores bool
	// FallsThrough says that a call passes over a configuration that does not apply.
	FallsThrough bool
	// GoodBaselines says that its baselines are near the best there is.
	GoodBaselines bool
}

func capabilitiesOf(p *problem.Problem) Capabilities {
	ours, draws := library.Has(p), len(p.Inputs) == 0
	program := p.External && !ours
	return Capabilities{
		Draws: draws, Shrinks: draws && !program, Dear: program, Mends: program, Timed: worker.Timed(p.Fitness),
		CountsCores: ours, FallsThrough: ours, GoodBaselines: ours,
	}
}

// A Space is a problem's configurations, as far as a run admits them.
type Space struct {
	Problem *problem.Problem
	Capabilities
	Search search.Space
	// Whole says that there are so few configurations that all are measured.
	Whole bool
	// Default is the configuration that the user has today, or nil.
	Default *Configuration

	// always holds the configurations that are measured whatever the search finds.
	always, fallbacks []*Configuration
	// defaults holds the values that stand for the declared defaults on this host.
	defaults problem.Values
	known    map[string]*Configuration
}

// A Configuration is one that a [Space] has met. It has one of each, so they can
// be compared with == and be the keys of maps.
type Configuration struct {
	problem.Values
	// Admitted says that it is complete, and that the run may choose it.
	Admitted bool
	text     string
}

func (c *Configuration) String() string { return c.text }

// algorithm returns the name of the algorithm, or else the whole text.
func (c *Configuration) algorithm() string {
	if name := c.Enum(problem.AlgorithmParameter); name != "" {
		return name
	}
	return c.text
}

// NewSpace restricts a problem to some of its algorithms, if any are named, and
// to fixed values of some parameters. Names that the problem lacks are ignored,
// since they may be meant for another.
func NewSpace(p *problem.Problem, algorithms []string, fixed problem.Values) (*Space, error) {
	spec, err := narrowed(p.Spec, algorithms, fixed)
	if err != nil {
		return nil, err
	}
	allowed := func(c problem.Configuration) bool {
		for name, v := range fixed.All() {
			if given := c.Get(name); v.Kind() == problem.Bool && given.Kind() != 0 && given != v {
				return false
			}
		}
		return p.Allowed == nil || p.Allowed(c)
	}
	s := &Space{Problem: p, Capabilities: capabilitiesOf(p), Search: search.Space{Spec: spec, Allowed: allowed, Held: heldBy(p)}, known: map[string]*Configuration{}}

	hasDefault := slices.ContainsFunc(p.Parameters, func(q problem.Parameter) bool { return q.Default.Kind() != 0 })
	if c := s.Configuration(p.Complete(problem.Configuration{})); hasDefault && !s.GoodBaselines && c.Admitted {
		s.Default = c
	}
	s.listAlways()
	return s, nil
}

func (s *Space) listAlways() {
	s.fallbacks = nil
	for _, c := range s.Problem.Fallbacks {
		s.fallbacks = append(s.fallbacks, s.withDefaults(c, true))
	}
	all, whole := s.Search.All(search.Whole)
	s.always, s.Whole = slices.Concat(s.Configurations(s.Search.Spec.Baselines()), s.Configurations(all), s.fallbacks), whole
	if s.Default != nil && !slices.Contains(s.always, s.Default) {
		s.always = append(s.always, s.Default)
	}
}

func narrowed(spec problem.Spec, algorithms []string, fixed problem.Values) (*problem.Spec, error) {
	spec.Parameters = slices.Clone(spec.Parameters)
	for i := range spec.Parameters {
		q := &spec.Parameters[i]
		if q.Name == problem.AlgorithmParameter && len(algorithms) > 0 {
			q.Values = slices.DeleteFunc(slices.Clone(q.Values), func(v string) bool { return !slices.Contains(algorithms, v) })
			if len(q.Values) == 0 {
				return nil, fmt.Errorf("problem %q has none of the algorithms %q", spec.Name, algorithms)
			}
			if !slices.Contains(q.Values, q.Default.Enum()) {
				q.Default = problem.Value{}
			}
		}
		if err := fix(q, fixed.Get(q.Name)); err != nil {
			return nil, fmt.Errorf("problem %q: parameter %w", spec.Name, err)
		}
	}
	return &spec, nil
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

// Configuration returns the space's configuration of those values.
func (s *Space) Configuration(values problem.Values) *Configuration {
	text := values.String()
	c := s.known[text]
	if c == nil {
		spec := s.Search.Spec
		admitted := spec.Check(values) == nil && spec.Complete(values).Equal(values) && s.Search.Allowed(values)
		c = &Configuration{Values: values, Admitted: admitted, text: text}
		s.known[text] = c
	}
	return c
}

// Configurations is Configuration for each of a list.
func (s *Space) Configurations(list []problem.Values) []*Configuration {
	all := make([]*Configuration, len(list))
	for i, values := range list {
		all[i] = s.Configuration(values)
	}
	return all
}

// ValuesOf is the inverse of [Space.Configurations].
func ValuesOf(configurations []*Configuration) []problem.Values {
	all := make([]problem.Values, len(configurations))
	for i, c := range configurations {
		all[i] = c.Values
	}
	return all
}

// Ranked returns the configurations that a model of the problem ranks.
func (s *Space) Ranked(m *model.Model) []*Configuration {
	all := make([]*Configuration, len(m.Configurations))
	for i, c := range m.Configurations {
		values, _ := problem.ParseValues(c.Text) // a text that is none gives values that are not admitted
		all[i] = s.Configuration(values)
	}
	return all
}

// stored returns a stored configuration as it is written today, with defaults for
// parameters added since. It is nil if one of its parameters or values is gone.
func (s *Space) stored(values problem.Values) *Configuration {
	if s.Problem.Check(values) != nil {
		return nil
	}
	if c := s.Configuration(s.Problem.Complete(values)); c == s.Default || s.defaults.Len() == 0 {
		return c
	}
	return s.withDefaults(values, false)
}

// Revision returns today's revision of a configuration.
func (s *Space) Revision(c *Configuration) int { return revisionOf(s.Problem, c.Values) }
