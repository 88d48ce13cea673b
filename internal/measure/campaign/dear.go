package campaign

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/attune/attune/internal/measure/bayes"
	"github.com/attune/attune/internal/measure/feasible"
	"github.com/attune/attune/internal/measure/worker"
	"github.com/attune/attune/internal/run/finite"
	"github.com/attune/attune/internal/table"
	"github.com/attune/attune/problem"
)

const (
	// A problem is given up after this many failures or half of its runs, if nothing ever ran, or after
	// mostAbandoned runs that each took half of the time that was left.
	mostFailures, mostAbandoned = 20, 3
	// Working out the progress takes at most one part in reportingPart of the time.
	reportingPart = 100
	// The watch judges at most one part in heldPart of a given number of runs at once, so
	// that a burst of load spoils no more than that, however quick they are.
	heldPart = 5
)

// Progress says how a search by the model is doing.
type Progress struct {
	Runs int
	// Best is the best configuration so far, or empty. With several inputs it is that
	// on the largest. Gain is the ratio over the default, or 0 if that is unknown.
	Best problem.Configuration
	Gain float64
	// Enough, unless 0, says that the budget is too small to learn much, and what
	// would do.
	Enough time.Duration
}

// A Tuning says how a search by the model runs.
type Tuning struct {
	DearLimit
	// Report, if set, is called after each run.
	Report func(Progress)
	// Refresh, if set, is called between runs. Where others search too, it now and
	// then returns a history with their runs and all that were recorded here.
	Refresh func() (*table.History, error)
	// Claim, if set, reports whether none of the others has taken the run of that name.
	Claim func(run string) bool
}

// A dearSearch is a search by the model in progress.
type dearSearch struct {
	*Campaign
	Tuning
	pace  pace
	pool  *pool
	model *table.Model
	// open holds the inputs that the model may choose: those up to the size reach.
	open  []bayes.Input
	reach float64
	// earlierRuns counts those of earlier calls, and recent holds the model's latest choices.
	earlierRuns int
	recent      []bayes.Run
	// exact is what the model last said of the fitness.
	exact bool

	idle    []*job
	running []*task
	done    chan *task
	// proven is a configuration that ran well, and checks holds the runs of it that
	// tell whether an input is faulty.
	proven *table.Configuration
	checks []*task

	failures, abandons int
	progress           Progress
	checkpoint         checkpoint
	reportDue          time.Time
}

// Tune lets the model pick each run, until the limit or the number of runs is reached
// or no run can tell any more. It reports whether validation is worth its runs.
func (c *Campaign) Tune(ctx context.Context, tuning Tuning) (validate bool, err error) {
	s := &dearSearch{Campaign: c, Tuning: tuning, earlierRuns: c.RunCount(), done: make(chan *task)}
	if s.idle, err = c.newJobs(); err != nil {
		return false, err
	}
	for _, j := range s.idle {
		defer j.worker.Close()
	}
	s.pace = pace{DearLimit: tuning.DearLimit, start: time.Now(), given: c.Runs.Most, jobs: len(s.idle)}
	err = c.step(ctx, func() error { return s.run(ctx) })
	s.report(true)
	late := err == nil || errors.Is(err, context.DeadlineExceeded)
	switch {
	case !late || c.AnyRan():
		return s.pace.validates(), err
	case s.pace.finished > 0:
		return false, fmt.Errorf("%w, and the times taken meanwhile were left out; try again when the machine is idle", worker.ErrBusy)
	case s.pace.abandoned > 0:
		return false, &BudgetError{c.Space.Problem.Name, s.pace.abandoned, s.pace.enough()}
	}
	return false, cmp.Or(c.AllFailed(), err)
}

func (s *dearSearch) run(ctx context.Context) (err error) {
	if err := s.prepare(ctx); err != nil {
		return err
	}
	runs, cancel := context.WithCancel(ctx)
	defer func() {
		cancel()
		for range s.running {
			<-s.done
		}
	}()
	for more := true; ; {
		// The watch only knows of runs that have ended, so timed jobs start together.
		if more && (len(s.running) == 0 || !s.watched()) {
			s.startAll(runs)
		}
		if len(s.running) == 0 {
			return nil
		}
		t := <-s.done
		s.running, s.idle = slices.DeleteFunc(s.running, func(other *task) bool { return other == t }), append(s.idle, t.job)
		if errors.Is(t.err, worker.ErrRunsSpent) {
			more = false
		} else if err := s.finish(ctx, t); err != nil {
			return err
		}
		more = more && s.abandons < mostAbandoned && !s.settled()
	}
}

// remodel starts the model anew, from the history and the runs that are under way.
func (s *dearSearch) remodel() (err error) {
	start := time.Now()
	for _, t := range s.running {
		t.asked = nil
	}
	s.open = s.pool.upTo(s.reach)
	s.model, err = s.NewModel(s.open, s.rng.Uint64())
	if errors.Is(err, feasible.ErrNone) && len(s.open) < len(s.pool.inputs) {
		s.reach = math.Inf(1) // the constraints may allow more on larger inputs
		return s.remodel()
	}
	s.pace.choosing += time.Since(start)
	return err
}

func (s *dearSearch) startAll(ctx context.Context) {
	for len(s.idle) > 0 && s.pace.fits(max(s.Runs.Started(), s.pace.results+len(s.running)-s.pace.refused)) {
		t := s.next()
		if t == nil {
			return
		}
		s.ready(t)
		s.running, s.idle = append(s.running, t), s.idle[:len(s.idle)-1]
		go func() {
			t.err = t.job.run(ctx, s.Space.Problem, t)
			s.done <- t
		}()
	}
}

// ready gives a task the last idle job, and its limits. Until a run has finished
// nothing tells how long one takes, so it gets half of the time that is left.
func (s *dearSearch) ready(t *task) {
	t.job = s.idle[len(s.idle)-1]
	t.job.worker.Patience = max(s.Worker.Patience, patienceFactor*s.pace.longest)
	if s.pace.finished == 0 {
		t.limit = max(1, time.Until(s.Latest)/2)
		t.job.worker.Patience = max(s.Worker.Patience, 2*t.limit)
	}
	if t.input != nil && t.configuration != s.Space.Default {
		t.quickest = t.input.quickest
	}
}

// runNow makes a run while no other is under way.
func (s *dearSearch) runNow(ctx context.Context, o *table.Observation, c *table.Configuration) *task {
	t := &task{observation: o, configuration: c}
	s.ready(t)
	t.err = t.job.run(ctx, s.Space.Problem, t)
	return t
}

// finish takes in how a task ended.
func (s *dearSearch) finish(ctx context.Context, t *task) error {
	if t.asked != nil {
		s.model.Drop(*t.asked)
	}
	if t.abandoned || t.err != nil && s.pace.finished == 0 {
		s.pace.abandoned = max(s.pace.abandoned, t.took)
	}
	if t.err != nil {
		return t.err
	}
	if t.abandoned {
		// It may only be slow, so nothing is stored against it.
		s.abandons++
		s.model.Add(t.observation, t.configuration, &worker.Result{Status: problem.NotApplicable})
		s.report(false)
		return nil
	}
	s.count(t)
	s.hold(func() error { return s.record(t.observed()) })
	counts := true
	if len(s.running) == 0 || !s.watched() {
		many := s.pace.given > 0 && heldPart*len(s.held) >= s.pace.given
		_, err := s.look(ctx, many || t.result.Status.Failed())
		counts = err == nil
		if err != nil && !errors.Is(err, errDisturbed) {
			return err
		}
	}
	if counts {
		s.model.Add(t.observation, t.configuration, t.result)
	}
	s.report(false)
	changed, err := s.review(t)
	if err != nil || counts && !changed {
		return err
	}
	if len(s.running) == 0 {
		err = s.settle(ctx)
	}
	return cmp.Or(err, s.remodel())
}

// count notes how long a task took, and what that says of the inputs that can be afforded.
func (s *dearSearch) count(t *task) {
	p := &s.pace
	p.results++
	p.running += t.took
	switch status := t.result.Status; {
	case status == problem.NotApplicable:
		p.refused++
	case status.Failed():
		s.failures++
	case status == problem.OK:
		p.finished++
		p.longest = max(p.longest, t.took)
		s.reach = max(s.reach, float64(max(1, t.observation.Input.Size))*float64(time.Until(s.Latest))/float64(affordableRuns*max(1, t.took)))
		if s.proven == nil || s.RuledOut(s.proven) {
			s.proven = t.configuration
		}
	}
	if t.input != nil && t.quickest > 0 {
		t.input.quickest = min(cmp.Or(t.input.quickest, t.quickest), t.quickest)
	}
}

// review draws what follows from a task for the inputs. It reports whether the model
// has to start anew, since those or the history have changed.
func (s *dearSearch) review(t *task) (changed bool, err error) {
	if s.failures >= max(mostFailures, s.pace.given/2) && s.pace.finished == 0 && !s.AnyRan() {
		return false, s.AllFailed()
	}
	// Two failures and nothing else make an input suspect. What is known to run decides.
	if o := s.Observed(t.observation.Input); o != nil && s.proven != nil && s.Space.Faulty(o) && len(o.Failed()) > 1 {
		if o.Results[s.proven] == nil {
			s.checks = append(s.checks, &task{observation: o, configuration: s.proven})
		} else if len(s.pool.inputs) > 1 {
			s.pool.remove(o.Input)
			changed = true
		}
	}
	if s.Refresh != nil && len(s.held) == 0 {
		fresh, err := s.Refresh()
		if err != nil {
			return false, err
		}
		if fresh != nil {
			*s.History, changed = *fresh, true
		}
	}
	return changed || len(s.pool.upTo(s.reach)) > len(s.open), nil
}

// report passes on the progress. The best so far is only worked out when that is due.
func (s *dearSearch) report(last bool) {
	if s.Report == nil || s.model == nil {
		return
	}
	if start := time.Now(); last || start.After(s.reportDue) {
		s.progress.Best, _, _ = s.model.Best(s.open[len(s.open)-1])
		if gain := s.model.Gain(); gain != nil && finite.Is(gain.Ratio) {
			s.progress.Gain = gain.Ratio
		}
		s.reportDue = start.Add(reportingPart * time.Since(start))
	}
	s.progress.Runs, s.progress.Enough = s.Runs.Started(), s.pace.enough()
	s.Report(s.progress)
}
