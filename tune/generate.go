package tune

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	train "github.com/attune/attune/internal/measure/campaign"
	"github.com/attune/attune/internal/output/deploy"
	"github.com/attune/attune/internal/output/home"
	"github.com/attune/attune/model"
	"github.com/attune/attune/problem"
	"github.com/attune/attune/tune/internal/stored"
)

// Generate learns, and writes the predictors and the model file, for every kind of
// host that has measurements. Those are the database's, together with the export
// in a generated package that is already there; one of the two will do. It runs no
// benchmark, and the same measurements give the same bytes.
//
// The result describes each problem's predictor for this kind of host, or else
// for the nearest.
func Generate(ctx context.Context, problems []*problem.Problem, o Options) (*Result, error) {
	place, err := home.Find()
	if err != nil {
		return nil, err
	}
	o.DB = cmp.Or(o.DB, place.Database())
	g := &generation{database: o.DB, flags: o.overrides()}
	if export := exportIn(place, o.Out, problems); export != "" {
		sources := []string{export}
		if _, err := os.Stat(g.database); err == nil {
			sources = append(sources, g.database)
		}
		path, discard, err := stored.Gather(ctx, sources...)
		if err != nil {
			return nil, err
		}
		defer discard()
		o.DB = path
	}
	result, err := run(ctx, problems, o, reading, "generate", func(s *session) error {
		g.session = s
		return g.everyHost(ctx, problems)
	})
	if err != nil {
		return nil, err
	}
	result.Database = g.database
	for _, r := range g.learned {
		i := slices.IndexFunc(result.Problems, func(own *ProblemResult) bool { return own.Name == r.Name })
		switch {
		case deploy.Nearest(g.models(), r.Name) != r.Model:
		case i < 0:
			result.Problems = append(result.Problems, r.ProblemResult)
		case result.Problems[i].Model == nil:
			result.Problems[i] = r.ProblemResult
		}
	}
	return result, nil
}

// exportIn returns the export of the generated package, or "" if there is none
// or the problems have no use for it.
func exportIn(place home.Place, out string, problems []*problem.Problem) string {
	if !slices.ContainsFunc(problems, func(p *problem.Problem) bool { return p != nil && p.Library }) {
		return ""
	}
	return deploy.ExportIn(place, out)
}

// A generation is one writing of predictors.
type generation struct {
	*session
	// database is the user's, beside which the model file lies. The session's may
	// be a temporary one.
	database string
	flags    []string // of the go:generate line
	kinds    []*deploy.Kind
	learned  []learned
}

// A learned is a problem's result on one kind of host.
type learned struct {
	*ProblemResult
	library bool
}

func (g *generation) models() (models []*model.Model) {
	for _, r := range g.learned {
		models = append(models, r.Model)
	}
	return models
}

// keep takes the models that a session has learned.
func (g *generation) keep(s *session) {
	for _, j := range s.jobs {
		if j.result.Model == nil {
			continue
		}
		if j.problem != nil {
			j.result.Model.Provenance.Hardware = deploy.Hardware(s.host)
		}
		g.learned = append(g.learned, learned{j.result, j.problem != nil && j.problem.Library})
	}
}

// everyHost learns and writes the predictors of every kind of host.
func (g *generation) everyHost(ctx context.Context, problems []*problem.Problem) error {
	// A problem that this host never tuned is not worth a word, unless it was asked for.
	untuned := func(j *job) bool { return j.history != nil && len(j.history.Training) == 0 }
	if tuned := slices.DeleteFunc(slices.Clone(g.jobs), untuned); len(g.Problems) == 0 && len(tuned) > 0 {
		g.jobs = tuned
	}
	none := g.learn(ctx)
	if none != nil && !errors.Is(none, ErrNoMeasurements) {
		return none
	}
	g.keep(g.session)
	// The other hosts have no share in imported problems.
	o := g.Options
	o.Problems = slices.DeleteFunc(slices.Clone(o.Problems), func(name string) bool {
		return !isAmong(problems, name)
	})
	if len(o.Problems) == 0 && len(g.Problems) > 0 {
		problems = nil
	}
	if err := g.otherHosts(ctx, o, func(*deploy.Kind) []*problem.Problem { return problems }); err != nil {
		return err
	}
	switch {
	case len(g.learned) > 0:
		return g.write(ctx)
	case g.DB != g.database:
		return fmt.Errorf("%w: those in the generated package are of other code; run the install to replace them", ErrNoMeasurements)
	}
	return none
}

// learnAndGenerate is an install's step. It learns for another kind of host only
// where a package lacks its predictor, so that it keeps to the budget.
func (s *session) learnAndGenerate(ctx context.Context) error {
	if s.NoGenerate {
		return s.learn(ctx)
	}
	var problems []*problem.Problem
	for _, j := range s.jobs {
		problems = append(problems, j.problem)
	}
	// What teammates measured stays in the package.
	if export := exportIn(s.place, s.Out, problems); export != "" {
		if _, err := s.db.Merge(export); err != nil {
			return fmt.Errorf("%w; restore that file or delete it, and run generate", err)
		}
	}
	if err := s.learn(ctx); err != nil {
		return err
	}
	g := &generation{session: s, database: s.DB}
	g.keep(s)
	dir, _, err := s.place.Predictors(s.Out, true)
	if err != nil {
		return err
	}
	err = g.otherHosts(ctx, Options{DB: s.DB}, func(k *deploy.Kind) []*problem.Problem {
		return slices.DeleteFunc(slices.Clone(problems), func(p *problem.Problem) bool {
			return dir == "" || p == nil || !p.Library || !slices.Contains(k.Problems, p.Name) || hasOwnFile(dir, p.Name, k.Key)
		})
	})
	if err != nil {
		return err
	}
	return g.write(ctx)
}

// otherHosts learns, for each kind of host but the session's, the problems that it is given.
func (g *generation) otherHosts(ctx context.Context, o Options, problemsOf func(*deploy.Kind) []*problem.Problem) (err error) {
	if g.kinds, err = deploy.Kinds(g.db); err != nil {
		return err
	}
	for _, k := range g.kinds {
		problems := problemsOf(k)
		if k.Key == train.HostKey(g.host) || len(problems) == 0 {
			continue
		}
		_, err := runAs(ctx, k.Host, problems, o, reading, "generate", func(s *session) error {
			err := s.learn(ctx)
			g.keep(s)
			for _, j := range s.jobs {
				if j.result.Model == nil && slices.Contains(k.Problems, j.result.Name) {
					g.note("%s: host %s has no measurements of this code, so its predictor stays as it is", j.result.Name, k.Key)
				}
			}
			return err
		})
		if err != nil && !errors.Is(err, ErrNoMeasurements) {
			return fmt.Errorf("host %s: %w", k.Key, err)
		}
	}
	return nil
}

// overrides returns the options that change what is learned from the stored
// runs, as flags of the command "generate".
func (o *Options) overrides() (flags []string) {
	for _, name := range o.Algorithms {
		flags = append(flags, "--algorithms="+name)
	}
	for _, name := range o.Learners {
		flags = append(flags, "--learners="+name)
	}
	if o.Fixed.Len() > 0 {
		flags = append(flags, "--fix="+o.Fixed.String())
	}
	if o.Select != "" {
		flags = append(flags, "--select="+string(o.Select))
	}
	if o.Seed != 0 {
		flags = append(flags, fmt.Sprint("--seed=", o.Seed))
	}
	if o.NoShipped {
		flags = append(flags, "--no-shipped")
	}
	if flags != nil {
		for _, name := range o.Problems {
			flags = append(flags, "--problems="+name)
		}
	}
	return flags
}
