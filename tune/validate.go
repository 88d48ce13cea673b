package tune

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/attune/attune/db"
	"github.com/attune/attune/hostinfo"
	"github.com/attune/attune/internal/measure/campaign"
	"github.com/attune/attune/internal/measure/worker"
	"github.com/attune/attune/internal/table"
	"github.com/attune/attune/learners"
	"github.com/attune/attune/problem"
	"github.com/attune/attune/validate"
)

// leastValidation is the fewest validation inputs that an input limit asks for.
const leastValidation = 40

// Reasons for a result without validation.
const (
	noModel  = "there were no measurements to learn from"
	noTime   = `the budget left no time for validation; run "attune validate"`
	tooBusy  = `other programs kept the processors busy during validation; run "attune validate" when the machine is idle`
	fewRuns  = `all runs went to the search; "attune validate" measures the predictor on its own`
	noInputs = `no validation inputs are stored; run "attune validate"`
)

// A validated is a model with how it did on inputs that it never saw.
type validated struct {
	*learned
	// trial is nil if there is none, and whyNot then says why.
	trial  *validate.Trial
	whyNot string
	// outcome holds the trial of a problem that has code, and replayed says that it
	// was worked out from stored measurements.
	outcome  *table.Outcome
	replayed bool
}

// validateAll measures new inputs until the budget is spent, and scores the models on them.
func validateAll(ctx context.Context, req *request, run *runner, models []*learned, log *log) ([]*validated, error) {
	// Where learning overran, validation still gets a moment.
	turns := clock{end: req.limit(1 - lastShare).until}
	if least := time.Now().Add(req.Budget / 25); turns.end.Before(least) {
		turns.end = least
	}
	for _, l := range models {
		if l.problem != nil && l.Model != nil {
			turns.shares += weightOf(l.problem)
		}
	}
	return scoreAll(ctx, req, models, log, func(l *learned, exam table.Exam) (*validated, error) {
		if req.InputsFrom != "" {
			if err := takeInputs(&exam, req.InputsFrom, l.history.Space, req.host); err != nil {
				return nil, err
			}
		}
		v, err := examine(ctx, run, l, exam, limit{until: turns.turn(weightOf(l.problem)), budget: req.Budget}, log)
		if errors.Is(err, worker.ErrBusy) && req.access == measuring {
			return &validated{learned: l, whyNot: tooBusy}, nil // the predictors are of times that count
		}
		return v, err
	})
}

// replayAll scores the models on the stored validation inputs, and measures nothing.
func replayAll(ctx context.Context, req *request, models []*learned, log *log) ([]*validated, error) {
	return scoreAll(ctx, req, models, log, func(l *learned, exam table.Exam) (*validated, error) {
		outcome := l.history.Replay(exam, problem.Validation)
		if len(outcome.Trial.Cases) == 0 {
			return &validated{learned: l, whyNot: noInputs}, nil
		}
		return &validated{learned: l, trial: &outcome.Trial, outcome: outcome, replayed: true}, nil
	})
}

// scoreAll scores imported problems on their folds, and the others with score.
func scoreAll(ctx context.Context, req *request, models []*learned, log *log, score func(*learned, table.Exam) (*validated, error)) (all []*validated, err error) {
	one := func(l *learned) (*validated, error) {
		if l.imported != nil {
			return validateImported(ctx, l, req.FreeAttributes, log)
		}
		exam, err := examOf(ctx, l)
		if err != nil {
			return nil, err
		}
		return score(l, exam)
	}
	for _, l := range models {
		if l.unvalidated && l.Model != nil {
			all = append(all, &validated{learned: l, whyNot: fewRuns})
			continue
		}
		if l.Model == nil {
			all = append(all, &validated{learned: l, whyNot: noModel})
			continue
		}
		v, err := one(l)
		if err != nil {
			return nil, fmt.Errorf("validating %s: %w", l.name, err)
		}
		// The findings of a search stand in for stored validation inputs.
		if v.trial == nil && (v.whyNot != noInputs || !l.history.Dear()) {
			log.noteOn(l.name, v.whyNot)
		}
		all = append(all, v)
	}
	return all, nil
}

// examine measures validation inputs for one model.
func examine(ctx context.Context, run *runner, l *learned, exam table.Exam, end limit, log *log) (*validated, error) {
	store, err := run.startRun(l.subject)
	if err != nil {
		return nil, err
	}
	before := len(l.history.Validation)
	store.Notify = func() { log.progress("validating", l.name, len(l.history.Validation)-before) }
	store.Notify()
	limit := campaign.Limit{Until: end.until}
	if l.settings.InputLimit > 0 {
		limit.Inputs = max(leastValidation, l.settings.InputLimit/3)
	}
	var outcome *table.Outcome
	err = end.within(ctx, func(ctx context.Context) (err error) {
		outcome, err = run.campaign(l.subject, store, l.settings.Seed).Examine(ctx, exam, limit)
		return err
	})
	if err := errors.Join(err, store.Flush()); err != nil {
		return nil, err
	}
	if outcome == nil || len(outcome.Trial.Cases) == 0 {
		return &validated{learned: l, whyNot: noTime}, nil
	}
	if outcome.Broken != "" {
		log.noteOn(l.name, "a run through the predictor failed ("+outcome.Broken+")")
	}
	return &validated{learned: l, trial: &outcome.Trial, outcome: outcome}, nil
}

// examOf learns the baselines that a model is held against.
func examOf(ctx context.Context, l *learned) (exam table.Exam, err error) {
	exam = table.Exam{Ours: l.Model, Shipped: l.history.Prior != nil}
	options := learners.Options{Seed: l.settings.Seed}
	if exam.Single, err = learners.Train(ctx, l.table, learners.Single{}, options); err != nil {
		return exam, err
	}
	exam.OneLevel, err = learners.Train(ctx, l.table, learners.OneLevel{Clusters: len(l.table.Configurations)}, options)
	return exam, err
}

// takeInputs gives an exam the validation inputs of another database.
func takeInputs(exam *table.Exam, database string, space *table.Space, host hostinfo.Host) error {
	other, err := db.OpenReadOnly(database)
	if err != nil {
		return err
	}
	defer other.Close()
	theirs, _, err := table.LoadNearest(other, space, host)
	if err != nil {
		return err
	}
	exam.Inputs = []problem.Input{}
	for _, o := range theirs.Validation {
		if o.Input.Column == "" {
			exam.Inputs = append(exam.Inputs, o.Input)
		}
	}
	// The oracle is the best of what either run found.
	for _, l := range theirs.Landmarks {
		exam.Rivals = append(exam.Rivals, l.Configuration)
	}
	return nil
}
