package tune

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/attune/attune/db"
	train "github.com/attune/attune/internal/measure/campaign"
	"github.com/attune/attune/learners"
	"github.com/attune/attune/problem"
)

// leastValidation is the fewest validation inputs that an input limit asks for.
const leastValidation = 40

// Reasons for a result without validation.
const (
	noModel = "there were no measurements to learn from"
	noTime  = `the budget left no time for validation; run "attune validate"`
)

func (s *session) notValidated(j *job, why string) {
	j.result.NotValidated = why
	s.noteOn(j, why)
}

// validate scores each job's model.
func (s *session) validate(ctx context.Context, end time.Time) error {
	// Where learning overran, validation still gets a moment.
	if least := time.Now().Add(s.Budget / 25); end.Before(least) {
		end = least
	}
	turns := clock{end: end}
	for _, j := range s.jobs {
		if j.problem != nil && j.result.Model != nil {
			turns.shares += j.weight()
		}
	}
	for _, j := range s.jobs {
		var err error
		switch {
		case j.result.Model == nil:
			j.result.NotValidated = noModel
		case j.problem == nil:
			err = s.validateImported(ctx, j)
		default:
			err = s.examine(ctx, j, turns.turn(j.weight()))
		}
		if err != nil {
			return fmt.Errorf("validating %s: %w", j.result.Name, err)
		}
	}
	return nil
}

// examine measures validation inputs for a job, and reports on them.
func (s *session) examine(ctx context.Context, j *job, until time.Time) error {
	exam, err := s.exam(ctx, j)
	if err != nil {
		return err
	}
	sitting, err := s.sit(j)
	if err != nil {
		return err
	}
	before := len(j.history.Validation)
	s.follow(sitting, "validating", func() int { return len(j.history.Validation) - before })
	limit := train.Limit{Until: until}
	if j.settings.InputLimit > 0 {
		limit.Inputs = max(leastValidation, j.settings.InputLimit/3)
	}
	ctx, cancel, excuse := s.bounded(ctx, until)
	defer cancel()
	outcome, err := sitting.Examine(ctx, exam, limit)
	if err := errors.Join(excuse(err), sitting.store.Flush()); err != nil {
		return err
	}
	if outcome == nil || len(outcome.Trial.Cases) == 0 {
		s.notValidated(j, noTime)
		return nil
	}
	if outcome.Broken != "" {
		s.note("%s: a run through the predictor failed (%s)", j.problem.Name, outcome.Broken)
	}
	report := outcome.Trial.Report()
	j.outcome, j.result.Validation = outcome, &report
	return nil
}

// exam learns the baselines, and fetches the inputs if they are another run's.
func (s *session) exam(ctx context.Context, j *job) (exam train.Exam, err error) {
	exam = train.Exam{Ours: j.result.Model, Shipped: j.history.Prior != nil}
	options := learners.Options{Seed: j.settings.Seed}
	if exam.Single, err = learners.Train(ctx, j.table, learners.Single{}, options); err != nil {
		return exam, err
	}
	if exam.OneLevel, err = learners.Train(ctx, j.table, learners.OneLevel{Clusters: len(j.table.Configurations)}, options); err != nil {
		return exam, err
	}
	if s.InputsFrom == "" {
		return exam, nil
	}
	other, err := db.OpenReadOnly(s.InputsFrom)
	if err != nil {
		return exam, err
	}
	defer other.Close()
	theirs, _, err := s.historyIn(other, j.history.Space)
	if err != nil {
		return exam, err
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
	return exam, nil
}
