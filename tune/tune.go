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
	measure "github.com/attune/attune/internal/measure/worker"
	"github.com/attune/attune/problem"
	"github.com/attune/attune/tune/internal/usage"
)

// DefaultBudget is how long Install and Measure take unless told otherwise, and
// DefaultValidationBudget how long Validate does. Optional problems add 80
// seconds each to the first.
const (
	DefaultBudget           = 5 * time.Minute
	DefaultValidationBudget = time.Minute
)

// ErrNoMeasurements is wrapped by the error of a step that has nothing to learn
// from. Such a step has changed nothing.
var ErrNoMeasurements = errors.New("no measurements to learn from")

// ErrOptions is wrapped by the error of a mistake in the options or in a query,
// found before anything was done.
var ErrOptions = usage.Err

// Options adjust a step. The zero Options are a default install.
type Options struct {
	// DB is the database; by default .attune/attune.db under the module root.
	DB string
	// Problems names problems, groups of them or imported ones. Empty means
	// every problem that was passed in but the optional ones, and "all" those too.
	Problems []string
	// Budget is the time that the step may take, and at least a second.
	Budget time.Duration
	// Data lists files with real inputs, to train and validate on.
	Data []string
	// Out is the folder for generated code. By default that is the current one,
	// and for palgo's problems the package attuned under the module root. Outside a
	// module, only the model file is written unless Out is set.
	Out string
	// NoGenerate makes Install leave the predictors and the model file alone.
	NoGenerate bool

	// Launcher is the command that starts a program on many ranks, in which
	// {ranks} stands for their number. Ranks lists the numbers to train on.
	Launcher []string
	Ranks    []int

	// The following restrict a run. Measuring stores them, and a step that
	// only learns takes those it is not given from the last run.

	Algorithms []string       // only these algorithms
	Fixed      problem.Values // these parameters, only at these values
	Learners   []string       // only these learners
	Select     Criterion      // what picks the learner
	Seed       uint64         // of inputs, search and folds
	Inputs     int            // end training at this many inputs for each problem
	Suite      string         // a family of inputs other than the usual one
	NoSearch   bool           // only the baselines, and no landmarks of our own
	NoActive   bool           // draw all inputs at random
	NoShipped  bool           // do not start from the shipped measurements

	// Curve adds the chosen learner's learning curve to the result.
	Curve bool
	// InputsFrom makes Validate use the validation inputs of another database.
	InputsFrom string
	// FreeAttributes leaves the cost of an imported problem's attributes out.
	FreeAttributes bool

	// Progress, if set, is told of each step and each input.
	Progress func(Progress)

	// programs holds the stored form of each problem that is a user's program.
	programs map[string]*db.Program
}

// A Criterion says what picks among the learners.
type Criterion string

// The criteria. The zero Criterion means the last run's, or else ByLoss.
const (
	ByLoss     Criterion = "loss"     // least cross-validated time lost
	ByAccuracy Criterion = "accuracy" // most choices that are the best
)

// Progress says what a step is doing.
type Progress struct {
	Activity string // such as "measuring"
	Problem  string
	Inputs   int // of that problem, so far
	// Deadline is when the step will end; zero if it has no budget.
	Deadline time.Time
}

// Serve returns at once, unless this process was started to measure: then it
// serves its parent and exits. Call it first in main, or in TestMain.
func Serve(problems ...*problem.Problem) { measure.Serve(problems) }

// Measuring takes this share of an install, which leaves less than a quarter
// for learning and validation. The last share is kept for overruns.
const (
	measuringShare = 0.75
	lastShare      = 0.01
)

// Install runs the whole flow within the budget. If ctx is cancelled, what was
// measured is kept, and the next run goes on from there.
func Install(ctx context.Context, problems []*problem.Problem, o Options) (*Result, error) {
	return run(ctx, problems, o, measuring, "install", func(s *session) error {
		if err := s.checkFolders(); err != nil {
			return err
		}
		if err := s.measure(ctx, s.after(measuringShare)); err != nil {
			return err
		}
		if err := s.learnAndGenerate(ctx); err != nil {
			return err
		}
		failures := s.failures()
		if err := s.validate(ctx, s.after(1-lastShare)); err != nil {
			return err
		}
		if s.failures() != failures {
			s.note("validation found configurations that fail; the predictors were learned again without them, after the figures were taken")
			if err := s.learnAndGenerate(ctx); err != nil {
				return err
			}
		}
		return s.writeReport(ctx)
	})
}

// Measure adds measurements to the database until the budget is spent.
func Measure(ctx context.Context, problems []*problem.Problem, o Options) (*Result, error) {
	return run(ctx, problems, o, measuring, "measure", func(s *session) error { return s.measure(ctx, s.after(1-lastShare)) })
}

// Learn cross-validates the learners on what is stored. It writes nothing.
func Learn(ctx context.Context, problems []*problem.Problem, o Options) (*Result, error) {
	return run(ctx, problems, o, reading, "learn", func(s *session) error { return s.learn(ctx) })
}

// Validate learns, and scores the result on new inputs. An imported problem is
// scored on its own folds instead, with the learner chosen inside each.
func Validate(ctx context.Context, problems []*problem.Problem, o Options) (*Result, error) {
	if o.Budget == 0 {
		o.Budget = DefaultValidationBudget
	}
	return run(ctx, problems, o, validating, "validate", func(s *session) error {
		if err := s.learn(ctx); err != nil {
			return err
		}
		if err := s.validate(ctx, s.after(1-lastShare)); err != nil {
			return err
		}
		if !slices.ContainsFunc(s.jobs, func(j *job) bool { return j.problem == nil || j.result.Validation != nil }) {
			return fmt.Errorf("the budget of %v ended before one input was validated; give a larger one", s.Budget)
		}
		return nil
	})
}
