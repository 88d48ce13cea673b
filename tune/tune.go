// Package tune runs Attune's flow on any set of problems: it measures them into
// a database, learns which configuration wins on which input, generates that
// knowledge as Go, and validates it on inputs it never saw.
//
// Measuring happens in a copy of the running program, so main must call [Serve]
// first. Package cli does that, and adds a command line. Package db exports,
// merges and removes measurements.
package tune

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/attune/attune/db"
	"github.com/attune/attune/internal/measure/worker"
	"github.com/attune/attune/problem"
	"github.com/attune/attune/tune/internal/usage"
)

// ErrNoMeasurements is wrapped by the error of a step that has nothing to learn
// from. Such a step has changed nothing.
var ErrNoMeasurements = errors.New("no measurements to learn from")

// ErrOptions is wrapped by the error of a mistake in the options or in a query,
// found before anything was done.
var ErrOptions = usage.Err

// Serve returns at once, unless this process was started to measure: then it
// serves its parent and exits. Call it first in main, or in TestMain.
func Serve(problems ...*problem.Problem) { worker.Serve(problems) }

// Measuring takes this share of an install, which leaves less than a quarter
// for learning and validation. The last share is kept for overruns.
const (
	measuringShare = 0.75
	// Where runs are too few to spend any on validation, it takes this share.
	unvalidatedShare = 0.93
	lastShare        = 0.01
)

// Install runs the whole flow within the budget. For palgo's problems, what it learns
// replaces the predictor in use only where it wins a race on new inputs. If ctx is cancelled, what was
// measured is kept, and the next run goes on from there.
func Install(ctx context.Context, problems []*problem.Problem, o Options) (*Result, error) {
	log := newLog(o.Progress)
	if len(o.Workload) > 0 {
		return installWorkload(ctx, problems, o, log)
	}
	req, err := newRequest(problems, nil, o, measuring, log)
	if err != nil {
		return nil, err
	}
	return install(ctx, req, log)
}

func install(ctx context.Context, req *request, log *log) (*Result, error) {
	if err := req.checkFolders(); err != nil {
		return nil, err
	}
	return withRunner(ctx, req, "install", log, func(run *runner, subjects []*subject) (*Result, error) {
		if err := mergeExport(req, run.db); err != nil {
			return nil, err
		}
		models, err := measureAndJudge(ctx, req, run, subjects, log)
		if err != nil {
			return nil, err
		}
		files, err := generateInstall(ctx, req, run.db, models, log)
		if err != nil {
			return nil, err
		}
		failures := countFailures(subjects)
		scored, err := validateAll(ctx, req, run, models, log)
		if err != nil {
			return nil, err
		}
		if countFailures(subjects) != failures {
			log.note("validation found configurations that fail; the predictors were learned again without them, after the figures were taken")
			models, err = learnStored(ctx, req, run.db, subjects, log)
			if err == nil {
				files, err = generateInstall(ctx, req, run.db, models, log)
			}
			if err != nil {
				return nil, err
			}
			for i, l := range models {
				scored[i].learned = l
			}
		}
		result := resultOf(req, scored)
		result.Files = append(files, reportInstall(ctx, req, scored, log)...)
		return result, ctx.Err()
	})
}

// measureAndJudge is the first part of an install: it measures, learns, and races
// what it learned for palgo's problems against the predictors in use.
func measureAndJudge(ctx context.Context, req *request, run *runner, subjects []*subject, log *log) ([]*learned, error) {
	if err := holdPredictors(req, run.db, subjects); err != nil {
		return nil, err
	}
	// A resumed task of a job array may be past this.
	if end := req.limit(measuringShareOf(subjects)); run.share == nil || time.Now().Before(end.until) {
		if err := measureAll(ctx, run, subjects, end, log); err != nil {
			return nil, err
		}
	}
	// What a task learns for palgo may become the predictor, so it learns from all tasks.
	if run.share != nil && slices.ContainsFunc(req.problems, isLibrary) {
		if _, err := run.share(func() error { return nil }); err != nil {
			return nil, err
		}
	}
	models, err := learnStored(ctx, req, run.db, subjects, log)
	if err != nil {
		return nil, err
	}
	return models, challengeAll(ctx, req, run, models, log)
}

// Measure adds measurements to the database until the budget is spent.
func Measure(ctx context.Context, problems []*problem.Problem, o Options) (*Result, error) {
	log := newLog(o.Progress)
	req, err := newRequest(problems, nil, o, measuring, log)
	if err != nil {
		return nil, err
	}
	return withRunner(ctx, req, "measure", log, func(run *runner, subjects []*subject) (*Result, error) {
		err := measureAll(ctx, run, subjects, req.limit(1-lastShare), log)
		return resultOf(req, subjects), err
	})
}

// Learn cross-validates the learners on what is stored. It writes nothing.
func Learn(ctx context.Context, problems []*problem.Problem, o Options) (*Result, error) {
	log := newLog(o.Progress)
	req, err := newRequest(problems, nil, o, reading, log)
	if err != nil {
		return nil, err
	}
	return withDatabase(req, "learn", log, func(_ *db.DB, subjects []*subject) (*Result, error) {
		models, err := learnAll(ctx, req, subjects, log)
		return resultOf(req, models), err
	})
}

// Validate learns, and scores the result on new inputs. An imported problem is
// scored on its own folds instead, with the learner chosen inside each.
func Validate(ctx context.Context, problems []*problem.Problem, o Options) (*Result, error) {
	log := newLog(o.Progress)
	req, err := newRequest(problems, nil, o, validating, log)
	if err != nil {
		return nil, err
	}
	return withRunner(ctx, req, "validate", log, func(run *runner, subjects []*subject) (*Result, error) {
		models, err := learnAll(ctx, req, subjects, log)
		if err != nil {
			return nil, err
		}
		scored, err := validateAll(ctx, req, run, models, log)
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(scored, func(v *validated) bool { return v.imported != nil || v.trial != nil }) {
			return nil, fmt.Errorf("the budget of %v ended before one input was validated; give a larger one", req.Budget)
		}
		return resultOf(req, scored), nil
	})
}
