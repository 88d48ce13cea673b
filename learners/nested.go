package learners

import (
	"cmp"
	"context"
	"fmt"

	"github.com/attune/attune/internal/lists"
)

// NestedResult is the result of [Nested].
type NestedResult struct {
	Outcomes []Outcome // for each row, from a model that never saw it; zero for a TrainOnly row
	Chosen   []string  // the learner of each fold, by rising fold number
}

// Nested measures the whole of [Select] on given folds: for each fold it selects
// and trains on the other rows alone, then runs the model on the fold's rows.
// folds gives each row's fold by any number. o.Effort is for each fold.
//
// To leave attribute costs out, pass [Table.WithoutCosts].
func Nested(ctx context.Context, t *Table, folds []int, o Options) (*NestedResult, error) {
	if err := t.Validate(); err != nil {
		return nil, err
	}
	if len(folds) != len(t.Rows) {
		return nil, fmt.Errorf("table of %q: folds for %d of %d rows", t.Problem, len(folds), len(t.Rows))
	}
	var numbers []int
	for i, f := range folds {
		if !t.Rows[i].TrainOnly {
			numbers = append(numbers, f)
		}
	}
	numbers = lists.Distinct(numbers)
	if len(numbers) < 2 {
		return nil, fmt.Errorf("table of %q: cross-validation needs at least 2 folds, not %d", t.Problem, len(numbers))
	}
	result := &NestedResult{Outcomes: make([]Outcome, len(t.Rows)), Chosen: make([]string, len(numbers))}
	errs := make([]error, len(numbers))
	forEach(len(numbers), func(n int) {
		training := *t
		training.Rows = nil
		var held []int
		for i, row := range t.Rows {
			if folds[i] != numbers[n] || row.TrainOnly {
				training.Rows = append(training.Rows, row)
			} else {
				held = append(held, i)
			}
		}
		s, err := Select(ctx, &training, o)
		if err != nil {
			errs[n] = fmt.Errorf("fold %d: %w", numbers[n], err)
			return
		}
		result.Chosen[n] = s.Scores[s.Chosen].Learner
		for _, i := range held {
			result.Outcomes[i] = t.Evaluate(s.Model, &t.Rows[i])
		}
	})
	if err := cmp.Or(errs...); err != nil {
		return nil, err
	}
	return result, nil
}
