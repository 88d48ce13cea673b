package tune

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/attune/attune/db"
	"github.com/attune/attune/hostinfo"
	"github.com/attune/attune/internal/home"
	"github.com/attune/attune/internal/program"
	"github.com/attune/attune/internal/program/spec"
	"github.com/attune/attune/problem"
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
	if o.DB, err = databaseOf(o); err != nil {
		return o, "", err
	}
	version, note, err := nextVersion(p, o.DB, hostinfo.Probe())
	if note != "" {
		note = p.Name + ": " + note
	}
	o.Problems = []string{p.Name}
	o.programs = map[string]*db.Program{p.Name: {Path: p.Path, Text: p.Text, Revision: version.Revision, Sources: version.Sources}}
	return o, note, err
}

func isAmong(problems []*problem.Problem, name string) bool {
	return name == "all" || slices.ContainsFunc(problems, func(p *problem.Problem) bool { return p.Name == name || p.Group == name })
}

func databaseOf(o Options) (string, error) {
	place, err := home.Find()
	return cmp.Or(o.DB, place.Database()), err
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

// nextVersion returns the version under which p is to be measured, and a note on
// what becomes of the measurements so far.
func nextVersion(p *program.Program, database string, host hostinfo.Host) (v program.Version, note string, err error) {
	if v, err = p.Version(); err != nil {
		return v, "", err
	}
	err = withLastRun(database, p.Name, host, func(d *db.DB, last db.Run) error {
		stored := last.Settings.Program
		if stored == nil {
			return fmt.Errorf("%s: in %s, the name %q belongs to a problem that is no program; choose another", p.Path, database, p.Name)
		}
		old, err := program.Parse(stored.Path, stored.Text)
		if err != nil {
			return err
		}
		var unread error
		blamed := func(key string) bool {
			data, err := d.Load(p.Name, last.Host)
			unread = errors.Join(unread, err)
			return err == nil && slices.ContainsFunc(data.Measurements, func(m db.Measurement) bool {
				return m.Revision == stored.Revision && strings.Contains(m.Message, strconv.Quote(key))
			})
		}
		var holds bool
		if holds, note = p.Continues(v, old, versionOf(stored), blamed); holds {
			v.Revision = stored.Revision
		}
		return unread
	})
	return v, note, err
}

func versionOf(stored *db.Program) program.Version {
	return program.Version{Revision: stored.Revision, Sources: stored.Sources}
}

// withLastRun calls use with a problem's last run on this host, or else with the
// last on any, unless it has none or there is no database.
func withLastRun(database, name string, host hostinfo.Host, use func(*db.DB, db.Run) error) error {
	d, err := db.OpenReadOnly(database)
	if errors.Is(err, db.ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	defer d.Close()
	hosts, err := d.Hosts()
	if err != nil {
		return err
	}
	var last db.Run
	for _, h := range hosts {
		run, err := d.LastRun(name, h.Fingerprint)
		switch {
		case errors.Is(err, db.ErrNotFound):
		case err != nil:
			return err
		case run.Host == host.Fingerprint:
			return use(d, run)
		case run.Started.After(last.Started):
			last = run
		}
	}
	if last.ID == "" {
		return nil
	}
	return use(d, last)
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
		if err := withLastRun(s.DB, name, s.host, func(_ *db.DB, last db.Run) error {
			s.programs[name], budget = cmp.Or(s.programs[name], last.Settings.Program), max(budget, last.Settings.Budget)
			return nil
		}); err != nil {
			return nil, err
		}
		stored := s.programs[name]
		if stored == nil {
			continue
		}
		p, err := program.Parse(stored.Path, stored.Text)
		if err != nil {
			return nil, err
		}
		defined, err := p.Problem(versionOf(stored), budget)
		if err != nil {
			return nil, err
		}
		problems, s.Fixed = append(slices.Clip(problems), defined), asDeclared(p, s.Fixed)
	}
	return problems, nil
}
