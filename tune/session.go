package tune

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/attune/attune/db"
	"github.com/attune/attune/hostinfo"
	train "github.com/attune/attune/internal/measure/campaign"
	measure "github.com/attune/attune/internal/measure/worker"
	"github.com/attune/attune/internal/output/home"
	"github.com/attune/attune/learners"
	"github.com/attune/attune/problem"
	"github.com/attune/attune/tune/internal/stored"
	"github.com/attune/attune/tune/internal/usage"
	"github.com/attune/attune/validate"
)

// An access is what a step does with the database.
type access int

const (
	reading    access = iota
	validating        // adds validation inputs to a database that exists
	measuring
)

// A session is one step's hold on the host, the database and the problems.
type session struct {
	Options
	access access
	start  time.Time
	place  home.Place
	host   hostinfo.Host
	db     *db.DB
	worker *measure.Worker
	watch  *measure.Watch
	jobs   []*job
	result *Result
	// shared holds the place in the result's notes of each text given to noteOn.
	shared map[string]int
}

// A job is one problem in a session. It has code, or else was imported.
type job struct {
	problem  *problem.Problem
	scenario scenario
	fitness  problem.Fitness // of the scenario
	settings db.Settings
	history  *train.History
	columns  []train.Column
	table    *learners.Table
	trial    *validate.Trial // what an imported problem's Validation was made from
	outcome  *train.Outcome  // the same for a measured problem
	result   *ProblemResult
	noted    []string // the texts given to noteOn
}

func (j *job) weight() float64 { return cmp.Or(j.problem.Weight, 1) }

// run opens a session, does a step in it, and closes it.
func run(ctx context.Context, problems []*problem.Problem, o Options, a access, command string, step func(*session) error) (*Result, error) {
	return runAs(ctx, hostinfo.Probe(), problems, o, a, command, step)
}

// runAs is run with the measurements of any host. Only this one can be measured.
func runAs(ctx context.Context, host hostinfo.Host, problems []*problem.Problem, o Options, a access, command string, step func(*session) error) (result *Result, err error) {
	s := &session{Options: o, access: a, start: time.Now(), host: host, shared: map[string]int{}}
	if s.place, err = home.Find(); err != nil {
		return nil, err
	}
	s.DB = cmp.Or(s.DB, s.place.Database())
	s.result = &Result{Host: s.host, Database: s.DB}
	if problems, err = s.withPrograms(problems); err != nil {
		return nil, err
	}
	imported, err := s.choose(problems)
	if err != nil {
		return nil, usage.Mark(err)
	}
	files, err := s.readData()
	if err != nil {
		return nil, err
	}
	release, err := s.open(command)
	if errors.Is(err, ErrNoMeasurements) && len(imported) > 0 {
		return nil, unknownProblem(imported[0], problems, nil)
	}
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, release()) }()
	if err := s.load(problems, imported); err != nil {
		return nil, err
	}
	if a != reading {
		if err := s.attachColumns(files); err != nil {
			return nil, err
		}
		stop, err := s.startWorkers(ctx)
		if err != nil {
			return nil, err
		}
		defer stop()
	}
	if err := step(s); err != nil {
		return nil, err
	}
	return s.summary(), nil
}

// startWorkers readies the measuring process, and starts those that problems keep.
func (s *session) startWorkers(ctx context.Context) (stop func(), err error) {
	s.worker = &measure.Worker{
		Memory: s.memory(), Processors: s.env().Processors,
		Columns: home.Columns(s.DB), Patience: max(10*time.Second, s.Budget/5),
	}
	s.watch = &measure.Watch{Worker: s.worker, Spare: max(0, s.host.LogicalCores-s.env().Processors)}
	var stops []func()
	stop = func() {
		for _, stop := range slices.Backward(stops) {
			stop()
		}
		s.worker.Close()
	}
	for _, j := range s.jobs {
		if j.problem == nil || j.problem.Start == nil {
			continue
		}
		own, err := j.problem.Start(ctx, s.env())
		if err != nil {
			stop()
			return nil, fmt.Errorf("%s: %w", j.problem.Name, err)
		}
		stops = append(stops, own)
	}
	return stop, nil
}

// summary returns the result so far.
func (s *session) summary() *Result {
	s.result.Problems = []*ProblemResult{}
	for _, j := range s.jobs {
		j.count()
		s.result.Problems = append(s.result.Problems, j.result)
	}
	s.noteLoad()
	s.result.Seconds = time.Since(s.start).Seconds()
	return s.result
}

// open opens the database, under the run lock if the step writes to it.
func (s *session) open(command string) (release func() error, err error) {
	if s.access != measuring {
		if s.db, err = db.OpenReadOnly(s.DB); errors.Is(err, db.ErrNotFound) {
			return nil, fmt.Errorf("%w: there is no database at %s; run the install first", ErrNoMeasurements, s.DB)
		}
		if err != nil {
			return nil, err
		}
		if s.access == reading || len(s.jobs) == 0 {
			return s.db.Close, nil
		}
		if err := s.db.Close(); err != nil {
			return nil, err
		}
	}
	s.db, release, err = stored.Lock(s.DB, command)
	return release, err
}

// load settles each job's settings and reads its history, and adds a job for
// each imported problem.
func (s *session) load(problems []*problem.Problem, imported []string) error {
	for _, j := range s.jobs {
		if s.access == measuring {
			if err := s.db.Define(j.problem.Spec); err != nil {
				return err
			}
		}
		if err := s.settle(j); err != nil {
			return err
		}
		stale, err := s.reload(j)
		if err != nil {
			return err
		}
		if stale > 0 {
			s.note("%s: %d stored measurements are of other code, and are not used", j.problem.Name, stale)
		}
	}
	// An optional problem that was never tuned is not worth a word, unless it
	// was asked for.
	s.jobs = slices.DeleteFunc(s.jobs, func(j *job) bool {
		return j.problem.Optional && len(s.Problems) == 0 && len(j.history.Training) == 0
	})
	for _, name := range imported {
		j, err := s.importedJob(name)
		if errors.Is(err, db.ErrNotFound) {
			inDatabase, _ := s.db.Problems() // the hint can do without
			return unknownProblem(name, problems, inDatabase)
		}
		if err != nil {
			return err
		}
		s.jobs = append(s.jobs, j)
	}
	return nil
}

// reload reads a job's history from the database.
func (s *session) reload(j *job) (stale int, err error) {
	space, err := train.NewSpace(j.problem, j.settings.Algorithms, j.settings.Fixed)
	if err != nil {
		return 0, err
	}
	if j.history, stale, err = s.historyIn(s.db, space); err != nil {
		return 0, err
	}
	if j.problem.Shipped != nil && !j.settings.NoShipped {
		j.history.Prior, err = train.ReadSnapshot(j.problem, j.problem.Shipped)
	}
	return stale, err
}

func (s *session) historyIn(d *db.DB, space *train.Space) (h *train.History, stale int, err error) {
	data, err := d.Load(space.Problem.Name, s.host.Fingerprint)
	if errors.Is(err, db.ErrNotFound) {
		data, err = new(db.Dataset), nil
	}
	if err != nil {
		return nil, 0, err
	}
	h, stale = train.FromDataset(space, data, s.host)
	return h, stale, nil
}

// count brings the job's result up to date with its history.
func (j *job) count() {
	if j.history == nil {
		return
	}
	r := j.result
	r.Inputs, r.Measurements, r.Failures = len(j.history.Training), j.history.Measurements(), failuresOf(j.history.Failures())
	r.FailedInputs = failuresOf(j.history.FailedInputs())
	r.Landmarks = len(slices.DeleteFunc(slices.Clone(j.history.Landmarks), func(l train.Landmark) bool { return !l.Kept }))
}

func (s *session) failures() (n int) {
	for _, j := range s.jobs {
		n += len(j.history.Failures())
	}
	return n
}

// after returns the time at which a share of the budget is spent.
func (s *session) after(share float64) time.Time {
	return s.start.Add(time.Duration(share * float64(s.Budget)))
}

func (s *session) note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(s.result.Notes, note) {
		s.result.Notes = append(s.result.Notes, note)
	}
}

// noteOn adds a note on a job. Jobs with the same text share one note.
func (s *session) noteOn(j *job, text string) {
	i, ok := s.shared[text]
	if !ok {
		i, s.shared[text], s.result.Notes = len(s.result.Notes), len(s.result.Notes), append(s.result.Notes, "")
	}
	if !slices.Contains(j.noted, text) {
		j.noted = append(j.noted, text)
	}
	var names []string
	for _, other := range s.jobs {
		if slices.Contains(other.noted, text) {
			names = append(names, other.result.Name)
		}
	}
	s.result.Notes[i] = strings.Join(names, ", ") + ": " + text
}

// progress tells the caller what the step is doing.
func (s *session) progress(activity, name string, inputs int) {
	if s.Progress == nil {
		return
	}
	p := Progress{Activity: activity, Problem: name, Inputs: inputs}
	if s.worker != nil && s.jobs[0].problem != nil {
		p.Deadline = s.after(1)
	}
	s.Progress(p)
}
