package tune

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/attune/attune/db"
	"github.com/attune/attune/hostinfo"
	"github.com/attune/attune/internal/source/program"
	"github.com/attune/attune/problem"
	"github.com/attune/attune/tune/internal/stored"
	"github.com/attune/attune/tune/internal/usage"
)

// Program runs [Install] on the program that a spec's file describes, under a
// name that none of the problems has. The spec is stored with the measurements,
// so the other steps then know the program by that name.
//
// Earlier measurements are kept where attributes, parameters or values were
// added, and set aside where a command or one of the program's files changed.
// The result's notes say which.
func Program(ctx context.Context, problems []*problem.Problem, specFile string, o Options) (*Result, error) {
	log := newLog(o.Progress)
	req, err := programRequest(problems, specFile, o, log)
	if err != nil {
		return nil, err
	}
	result, err := install(ctx, req, log)
	if err != nil {
		return nil, err
	}
	if m := result.Problems[0].Model; m != nil {
		cacheFor(req.DB, m.Problem, req.host).save(m)
	}
	return result, nil
}

// programRequest returns the request to measure the program in a spec's file.
func programRequest(problems []*problem.Problem, specFile string, o Options, log *log) (*request, error) {
	p, err := program.Read(specFile)
	if err != nil {
		return nil, err
	}
	if isAmong(problems, p.Name) {
		return nil, fmt.Errorf("%s: the name %q is taken by a problem that is built in; choose another", specFile, p.Name)
	}
	if err := p.Runnable(); err != nil {
		return nil, err
	}
	if o.DB, err = stored.Path(o.DB); err != nil {
		return nil, err
	}
	version, note, err := stored.NextVersion(p, o.DB, hostinfo.Probe())
	if err != nil {
		return nil, err
	}
	if note != "" {
		log.noteOn(p.Name, note)
	}
	o.Problems = []string{p.Name}
	tuned := &db.Program{Path: p.Path, Text: p.Text, Revision: version.Revision, Sources: version.Sources}
	return newRequest(nil, map[string]*db.Program{p.Name: tuned}, o, measuring, log)
}

// addPrograms makes known the problems, and the programs among the names: those
// that are given, or else as they were last tuned.
func (r *request) addPrograms(problems []*problem.Problem, given map[string]*db.Program, names []string) error {
	r.known, r.programs = slices.Clip(problems), map[string]*db.Program{}
	for _, name := range names {
		if isAmong(r.known, name) {
			continue
		}
		// A shorter run must not take for hung what a longer one waited for.
		tuned, budget := given[name], cmp.Or(r.Budget, usage.Budget)
		if err := stored.WithLastRun(r.DB, name, r.host, func(_ *db.DB, last db.Run) error {
			tuned, budget = cmp.Or(tuned, last.Settings.Program), max(budget, last.Settings.Budget)
			return nil
		}); err != nil {
			return err
		}
		if tuned == nil {
			continue
		}
		p, err := program.Parse(tuned.Path, tuned.Text)
		if err != nil {
			return err
		}
		defined, err := p.Problem(stored.VersionOf(tuned), budget)
		if err != nil {
			return err
		}
		r.known = append(r.known, defined)
		r.programs[name] = tuned
	}
	return nil
}
