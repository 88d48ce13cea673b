package report

import (
	"context"
	"slices"

	"github.com/attune/attune/internal/lists"
	"github.com/attune/attune/internal/measure/worker"
	"github.com/attune/attune/internal/table"
	"github.com/attune/attune/learners"
	"github.com/attune/attune/problem"
	"github.com/attune/attune/validate"
)

// ScoreOn takes the figures from an exam of the model. Replayed says that it was
// worked out from stored measurements.
func (p *Problem) ScoreOn(exam *table.Outcome, replayed bool, h *table.History) {
	p.Scored = sampleOf(exam)
	switch {
	case exam.Trial.Seen:
		p.Basis = Repeated
		return
	case replayed:
		p.Basis = Replayed
	default:
		p.Basis = Timed
	}
	p.Training = sampleOf(h.ReplayTraining(p.Model))
}

// ScoreOnStored takes the figures from the stored validation inputs, or else from
// the training inputs.
func (p *Problem) ScoreOnStored(exam table.Exam, h *table.History) {
	if unseen := h.Replay(exam, problem.Validation); len(unseen.Trial.Cases) > 0 {
		p.ScoreOn(unseen, true, h)
		return
	}
	p.Basis, p.Scored = Seen, sampleOf(h.Replay(exam, problem.Training))
	if h.Dear() {
		p.Basis = Estimated
	}
}

func sampleOf(o *table.Outcome) *Sample {
	sample := &Sample{Trial: &o.Trial, Configurations: o.Configurations}
	for _, seen := range o.Observations {
		sample.Inputs = append(sample.Inputs, Input{Label: worker.Label(seen.Input), Values: seen.Values, Costs: seen.Costs})
	}
	return sample
}

// ScoreOnFolds takes the figures from a trial that has a case for each row of the
// table, as names has a name.
func (p *Problem) ScoreOnFolds(trial *validate.Trial, names []string) {
	// The trial may have further configurations, after those of the table.
	sample := &Sample{Trial: trial, Configurations: slices.Clone(trial.Algorithms)}
	for i, c := range p.Table.Configurations {
		sample.Configurations[i] = c.Text
	}
	for i, row := range p.Table.Rows {
		in := Input{Label: names[i], Values: row.Values, Costs: row.Costs}
		if row.Costs != nil && p.Table.Needs != nil {
			in.Costs = make([]float64, len(row.Values))
			for column, needs := range p.Table.Needs {
				for _, step := range needs {
					in.Costs[column] += row.Costs[step]
				}
			}
		}
		sample.Inputs = append(sample.Inputs, in)
	}
	p.Basis, p.Scored = Folded, sample
}

// AddExtras learns what only a report shows, with an effort that the problems share
// by their inputs. After an error, the page is still whole without the rest.
func (page Page) AddExtras(ctx context.Context, effort float64) error {
	inputs := 0
	for _, p := range page.Problems {
		inputs += p.Inputs + 1
	}
	for i := range page.Problems {
		p := &page.Problems[i]
		if err := p.addExtras(ctx, effort*float64(p.Inputs+1)/float64(inputs)); err != nil {
			return err
		}
	}
	return nil
}

// addExtras learns a curve, unless there is one, and a tree to read where
// the model is none. Both make do with as many rows as the effort pays for.
func (p *Problem) addExtras(ctx context.Context, effort float64) (err error) {
	if p.Model == nil || p.Overall != "" {
		return nil
	}
	const rowsPerEffort, leastRows, folds = 3000, 100, 5
	most, options := max(leastRows, int(effort*rowsPerEffort)), learners.Options{Seed: p.Seed, Effort: effort / 2, Folds: folds}
	part := *p.Table
	part.Rows = spaced(p.Table.Rows, 4*most)
	if len(p.Model.Tree) == 0 {
		p.StandIn, err = learners.Train(ctx, &part, learners.CostTree{}, options)
		if err != nil {
			return err
		}
	}
	chosen, err := learners.ByName(p.Chosen)
	if err != nil || p.Curve != nil {
		return err
	}
	part.Rows = spaced(lists.Filter(p.Table.Rows, func(r learners.Row) bool { return !r.TrainOnly }), most)
	sizes := []int{max(1, len(part.Rows)*(folds-1)/folds)}
	for sizes[0] >= 12 && len(sizes) < 6 {
		sizes = slices.Insert(sizes, 0, sizes[0]*2/5)
	}
	curve, err := learners.LearningCurve(ctx, &part, chosen[0], sizes, options)
	if err != nil {
		return err
	}
	p.Curve = curve
	// The learner's own score carries the curve on to all that it was trained on.
	for _, whole := range p.Learners {
		if whole.Learner == p.Chosen && whole.Inputs > sizes[len(sizes)-1]*3/2 {
			p.Curve = append(p.Curve, whole)
		}
	}
	return nil
}
