package tune

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/attune/attune/db"
	"github.com/attune/attune/hostinfo"
	"github.com/attune/attune/internal/measure/campaign"
	"github.com/attune/attune/internal/measure/worker"
	"github.com/attune/attune/internal/source/library"
	"github.com/attune/attune/internal/table"
	"github.com/attune/attune/internal/table/verdict"
	"github.com/attune/attune/model"
	"github.com/attune/attune/problem"
	"github.com/attune/attune/tune/internal/stored"
)

// A subject is a problem with what is stored on it for one host. It has code, or
// else was imported.
type subject struct {
	name     string
	fitness  problem.Fitness
	settings db.Settings

	problem *problem.Problem
	history *table.History
	columns []campaign.Column
	// host is the request's, with the cores that a run may use, and runs counts those
	// of this call. Unvalidated says that they are too few to spend any on validation.
	host        hostinfo.Host
	runs        *worker.Counter
	unvalidated bool

	// standing is the verdict that says which predictor to write, or nil. Before is
	// the one that was in use when an install began, if it races against that.
	standing *standing
	before   *model.Model
	// rules holds what was found for recorded calls, which every verdict keeps, and
	// workload the account of the last such install.
	rules    []verdict.Rule
	workload *db.Workload

	imported *imported
}

func weightOf(p *problem.Problem) float64 { return cmp.Or(p.Weight, 1) }

// withDatabase opens the request's database, under the run lock if the step writes
// to it, and calls the step with the subjects. It adds the notes to the result.
func withDatabase(req *request, command string, log *log, step func(*db.DB, []*subject) (*Result, error)) (result *Result, err error) {
	d, release, err := open(req, command)
	if errors.Is(err, ErrNoMeasurements) && len(req.imported) > 0 {
		return nil, unknownProblem(req.imported[0], req.known, nil)
	}
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, release()) }()
	subjects, err := loadAll(req, d, log)
	if err != nil {
		return nil, err
	}
	if result, err = step(d, subjects); err != nil {
		return nil, err
	}
	result.Notes = log.notes()
	result.Seconds = time.Since(req.start).Seconds()
	return result, nil
}

func open(req *request, command string) (d *db.DB, release func() error, err error) {
	if req.access != measuring {
		d, err = db.OpenReadOnly(req.DB)
		if errors.Is(err, db.ErrNotFound) {
			return nil, nil, fmt.Errorf("%w: there is no database at %s; run the install first", ErrNoMeasurements, req.DB)
		}
		if err != nil {
			return nil, nil, err
		}
		if req.access == reading || len(req.problems) == 0 {
			return d, d.Close, nil
		}
		if err := d.Close(); err != nil {
			return nil, nil, err
		}
	}
	return stored.Lock(req.DB, command)
}

// loadAll reads what is stored on the request's problems.
func loadAll(req *request, d *db.DB, log *log) (subjects []*subject, err error) {
	for _, p := range req.problems {
		if req.access == measuring {
			if err := d.Define(p.Spec); err != nil {
				return nil, err
			}
		}
		s, err := load(req, d, p, log)
		if err != nil {
			return nil, err
		}
		subjects = append(subjects, s)
	}
	for _, name := range req.imported {
		s, err := loadImported(req, d, name, log)
		if errors.Is(err, db.ErrNotFound) {
			inDatabase, _ := d.Problems() // the hint can do without
			return nil, unknownProblem(name, req.known, inDatabase)
		}
		if err != nil {
			return nil, err
		}
		subjects = append(subjects, s)
	}
	// A problem that this host never tuned is not worth a word, unless it was asked for.
	tuned := slices.DeleteFunc(slices.Clone(subjects), func(s *subject) bool { return s.history != nil && len(s.history.Training) == 0 })
	if req.access != measuring && len(req.Problems) == 0 && len(tuned) > 0 {
		return tuned, nil
	}
	return subjects, nil
}

func load(req *request, d *db.DB, p *problem.Problem, log *log) (*subject, error) {
	settings, err := settingsOf(req, d, p)
	if err != nil {
		return nil, err
	}
	s := &subject{name: p.Name, fitness: p.Fitness, settings: settings, problem: p, host: req.hostFor(p), runs: &worker.Counter{Most: req.Runs}}
	runs, err := runsOn(d, p.Name, s.host)
	if err != nil {
		return nil, err
	}
	s.settings.Defaults, err = defaultsOf(p, runs, settings, req.access)
	if err != nil {
		return nil, err
	}
	// Options that change the learning ask for its result.
	if req.overrides() == nil {
		s.standing = standingIn(runs, settings)
	}
	stale, err := s.read(d, req.access)
	if stale > 0 {
		log.noteOn(p.Name, fmt.Sprintf("%d stored measurements are of other code, and are not used", stale))
	}
	return s, err
}

// settingsOf returns a problem's settings: the options, over those of the last run
// unless this is a new one.
func settingsOf(req *request, d *db.DB, p *problem.Problem) (db.Settings, error) {
	total := 0.0
	for _, other := range req.problems {
		total += weightOf(other)
	}
	last := db.Settings{Budget: req.Budget, Effort: weightOf(p) * min(learningShare*req.Budget.Seconds()/total, mostEffort)}
	if req.access != measuring {
		if run, err := d.LastRun(p.Name, req.host.Fingerprint); err == nil {
			last = run.Settings
		} else if !errors.Is(err, db.ErrNotFound) {
			return last, err
		}
	}
	last.Program, last.Verdict = req.programs[p.Name], nil
	return req.over(last), nil
}

// read replaces the subject's history by the database's. It counts the
// measurements that are of other code.
func (s *subject) read(d *db.DB, a access) (stale int, err error) {
	space, err := table.NewSpace(s.problem, s.settings.Algorithms, s.settings.Fixed)
	if err != nil {
		return 0, err
	}
	space.SetDefaults(s.settings.Defaults)
	load := table.LoadNearest
	if a == measuring {
		load = table.Load
	}
	if s.history, stale, err = load(d, space, s.host); err != nil {
		return 0, err
	}
	if library.Measurements(s.problem) != nil && !s.settings.NoShipped {
		s.history.Prior, err = table.ReadSnapshot(space, library.Measurements(s.problem))
	}
	return stale, err
}

func countFailures(subjects []*subject) (n int) {
	for _, s := range subjects {
		n += len(s.history.Failures())
	}
	return n
}
