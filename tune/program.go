package tune

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/attune/attune/db"
	"github.com/attune/attune/hostinfo"
	"github.com/attune/attune/internal/source/program"
	"github.com/attune/attune/internal/source/program/spec"
	"github.com/attune/attune/problem"
	"github.com/attune/attune/tune/internal/stored"
)

// Program runs [Install] on the program that a spec's file describes, under a
// name that none of the problems has. The spec is stored with the measurements,
// so the other steps then know the program by that name.
//
// Earlier measurements are kept where attributes, parameters or values were
// added, and set aside where a command or one of the program's files changed.
// The result's notes say which.
func Program(ctx context.Context, problems []*problem.Problem, specFile string, o Options) (*Result, error) {
	o, note, err := programOptions(problems, specFile, o)
	if err != nil {
		return nil, err
	}
	result, err := Install(ctx, nil, o)
	if err != nil {
		return nil, err
	}
	if note != "" {
		result.Notes = slices.Insert(result.Notes, 0, note)
	}
	if m := result.Problems[0].Model; m != nil {
		cacheFor(o.DB, m.Problem, result.Host).save(m)
	}
	return result, nil
}

// programOptions returns the options with which a step works on the program in a
// spec's file, and a note on its earlier measurements, or "".
func programOptions(problems []*problem.Problem, specFile string, o Options) (_ Options, note string, err error) {
	p, err := program.Read(specFile)
	if err != nil {
		return o, "", err
	}
	if isAmong(problems, p.Name) {
		return o, "", fmt.Errorf("%s: the name %q is taken by a problem that is built in; choose another", specFile, p.Name)
	}
	if err := p.Runnable(); err != nil {
		return o, "", err
	}
	if o.DB, err = stored.Path(o.DB); err != nil {
		return o, "", err
	}
	version, note, err := stored.NextVersion(p, o.DB, hostinfo.Probe())
	if note != "" {
		note = p.Name + ": " + note
	}
	o.Problems = []string{p.Name}
	o.programs = map[string]*db.Program{p.Name: {Path: p.Path, Text: p.Text, Revision: version.Revision, Sources: version.Sources}}
	return o, note, err
}

// asDeclared makes enum values of the fixed values that only look like numbers.
func asDeclared(p *program.Program, fixed problem.Values) problem.Values {
	for name, v := range fixed.All() {
		if q := p.Parameter(name); q != nil && q.Kind == problem.Enum {
			fixed = fixed.WithEnum(name, spec.Text(v))
		}
	}
	return fixed
}

// withPrograms returns the problems together with the programs that the options
// name: the one that is being tuned, or those that were.
func (s *session) withPrograms(problems []*problem.Problem) ([]*problem.Problem, error) {
	if s.programs == nil {
		s.programs = map[string]*db.Program{}
	}
	for _, name := range s.Problems {
		if isAmong(problems, name) {
			continue
		}
		// A shorter run must not take for hung what a longer one waited for.
		budget := cmp.Or(s.Budget, DefaultBudget)
		if err := stored.WithLastRun(s.DB, name, s.host, func(_ *db.DB, last db.Run) error {
			s.programs[name], budget = cmp.Or(s.programs[name], last.Settings.Program), max(budget, last.Settings.Budget)
			return nil
		}); err != nil {
			return nil, err
		}
		tuned := s.programs[name]
		if tuned == nil {
			continue
		}
		p, err := program.Parse(tuned.Path, tuned.Text)
		if err != nil {
			return nil, err
		}
		defined, err := p.Problem(stored.VersionOf(tuned), budget)
		if err != nil {
			return nil, err
		}
		problems, s.Fixed = append(slices.Clip(problems), defined), asDeclared(p, s.Fixed)
	}
	return problems, nil
}
