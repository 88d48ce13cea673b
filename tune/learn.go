package tune

import (
	"context"
	"fmt"
	"slices"

	train "github.com/attune/attune/internal/measure/campaign"
	"github.com/attune/attune/learners"
)

func (j *job) learning() (learners.Options, error) {
	o := learners.Options{Seed: j.settings.Seed, Effort: j.settings.Effort}
	if j.settings.SelectBy == string(ByAccuracy) {
		o.By = learners.ByAccuracy
	}
	var err error
	if len(j.settings.Learners) > 0 {
		o.Learners, err = learners.ByName(j.settings.Learners...)
	}
	return o, err
}

// learn gives each job that has measurements a model.
func (s *session) learn(ctx context.Context) error {
	var empty []string
	for _, j := range s.jobs {
		if err := s.tabulate(j); err != nil {
			return err
		}
		own := len(j.table.Rows) - j.result.ShippedInputs
		if own == 0 || len(j.table.Configurations) == 0 {
			j.result.Model, empty = nil, append(empty, j.result.Name)
			continue
		}
		s.progress("learning", j.result.Name, own)
		if err := s.selectLearner(ctx, j); err != nil {
			return fmt.Errorf("learning %s: %w", j.result.Name, err)
		}
	}
	if len(empty) == len(s.jobs) {
		return fmt.Errorf("%w: %s has none of %q from this host (%s) and this code; %s",
			ErrNoMeasurements, s.DB, empty, s.host.Fingerprint, s.remedy(empty))
	}
	for _, j := range s.jobs {
		if j.result.Model == nil {
			s.noteOn(j, "there are no measurements from this host and this code, so the predictor stays as it is")
		}
	}
	return nil
}

// remedy says what to do when the problems that were tried have no measurements.
func (s *session) remedy(tried []string) string {
	inDatabase, _ := s.db.Problems() // the advice can do without
	var others []string
	for _, p := range inDatabase {
		if !slices.Contains(tried, p.Problem) && !slices.Contains(others, p.Problem) {
			others = append(others, p.Problem)
		}
	}
	if len(others) == 0 || len(s.Problems) > 0 {
		return "run the install first, or for longer"
	}
	return fmt.Sprintf("name one of %q with --problem, or run the install first", others)
}

// tabulate makes a job's table. After measuring it reads the database again,
// so that a later Generate learns from the very same numbers.
func (s *session) tabulate(j *job) error {
	if j.problem == nil {
		return nil
	}
	if s.access == measuring {
		if _, err := s.reload(j); err != nil {
			return err
		}
	}
	j.table, j.result.ShippedInputs = j.history.Table(), 0
	for _, row := range j.table.Rows {
		if row.TrainOnly {
			j.result.ShippedInputs++
		}
	}
	return nil
}

// nothingToLearn says why a job's table cannot teach a choice, or returns "".
func (j *job) nothingToLearn() string {
	groups, inputs := map[string]bool{}, 0
	for _, row := range j.table.Rows {
		if row.Group == "" || !groups[row.Group] {
			groups[row.Group], inputs = true, inputs+1
		}
	}
	switch {
	case len(j.table.Attributes) == 0:
		return "there are no attributes to tell inputs apart by"
	case inputs < train.LeastToLearn:
		return fmt.Sprintf("learning needs %d independent inputs and has %d", train.LeastToLearn, inputs)
	}
	return ""
}

func (s *session) selectLearner(ctx context.Context, j *job) error {
	options, err := j.learning()
	if err != nil {
		return err
	}
	why := j.nothingToLearn()
	if why != "" {
		options.Learners = []learners.Learner{learners.Single{}}
	}
	selection, err := learners.Select(ctx, j.table, options)
	if err != nil {
		return err
	}
	r := j.result
	r.Model, r.Learners, r.Chosen = selection.Model, scoresOf(selection.Scores), selection.Scores[selection.Chosen].Learner
	r.Predictor = r.Model.Text()
	if j.problem != nil {
		r.Model.Provenance.Fingerprint, r.Model.Provenance.Host = train.HostKey(s.host), s.host.CPU
		r.Model.Provenance.Revision = train.ModelRevision(j.problem, r.Model)
		r.Regions = regionsOf(j.history.Regions(r.Model))
	}
	if r.Overall, r.Bests = "", nil; why != "" {
		s.note("%s: %s, so the predictor gives the one configuration that is best overall", r.Name, why)
		r.Overall = r.Model.Configurations[r.Model.Rankings[0][0]].Text
		if j.problem == nil {
			r.Bests = bestsOf(j.scenario.Bests())
		} else if len(j.problem.Inputs) > 0 || len(j.problem.Attributes) > 0 {
			r.Bests = bestsOf(j.history.Bests())
		}
	}
	if selection.Unsatisfied {
		s.noteOn(j, "no learner meets the accuracy threshold often enough; the most accurate one was chosen")
	}
	if !s.Curve {
		return nil
	}
	return j.learnCurve(ctx, options)
}

// learnCurve scores the chosen learner on the inputs, half of them, a quarter and so on.
func (j *job) learnCurve(ctx context.Context, options learners.Options) error {
	const leastInputs = 20
	r := j.result
	chosen, err := learners.ByName(r.Chosen)
	if err != nil {
		return err
	}
	var sizes []int
	for n := len(j.table.Rows) - r.ShippedInputs; n >= leastInputs || len(sizes) == 0; n /= 2 {
		sizes = slices.Insert(sizes, 0, n)
	}
	curve, err := learners.LearningCurve(ctx, j.table, chosen[0], sizes, options)
	r.Curve = scoresOf(curve)
	return err
}
