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

// Install runs the whole flow within the budget. If ctx is cancelled, what was
// measured is kept, and the next run goes on from there.
func Install(ctx context.Context, problems []*problem.Problem, o Options) (*Result, error) {
	log := newLog(o.Progress)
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
		if err := measureAll(ctx, run, subjects, req.limit(measuringShare), log); err != nil {
			return nil, err
		}
		models, files, err := learnAndGenerate(ctx, req, run.db, subjects, log)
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
			models, files, err = learnAndGenerate(ctx, req, run.db, subjects, log)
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
