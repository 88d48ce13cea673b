package campaign

import (
	"context"
	"slices"
	"time"

	"github.com/attune/attune/internal/table"
	"github.com/attune/attune/problem"
)

// A listed input is done once each candidate ran on it, in up to this many races
// for the close ones.
const visits = 3

// visit goes round the listed training inputs, until the time is up or nothing
// is left to measure. The input that lacks the most comes first.
func (c *Campaign) visit(ctx context.Context, limit Limit) error {
	inputs, _ := c.Listed()
	if limit.Inputs > 0 {
		inputs = inputs[:min(len(inputs), limit.Inputs)]
	}
	for {
		var due []problem.Input
		for visit := 0; visit < visits && len(due) == 0; visit++ {
			due = slices.DeleteFunc(slices.Clone(inputs), func(in problem.Input) bool { return c.visited(in) != visit })
		}
		if len(due) == 0 {
			return nil
		}
		for _, in := range due {
			if !time.Now().Before(limit.Until) {
				return nil
			}
			if _, err := c.observe(ctx, in); err != nil {
				return err
			}
			c.hold(func() error {
				c.visits[table.KeyOf(in)] = visit{c.visits[table.KeyOf(in)].count + 1, len(c.Landmarks)}
				return nil
			})
		}
		if err := c.settle(ctx); err != nil {
			return err
		}
	}
}

// A visit counts the races on a listed input in this run, and the landmarks
// that were known at the last.
type visit struct{ count, landmarks int }

// visited returns the number of races on an input, or 1 at most if there are
// new landmarks to run on it.
func (c *Campaign) visited(in problem.Input) int {
	v := c.visits[table.KeyOf(in)]
	if v.landmarks < len(c.Landmarks) {
		return min(v.count, 1)
	}
	return min(v.count, visits)
}

// unsettled returns the candidates worth running again on an input: those that
// never ran there or failed with it, and those near its best. Where the few inputs'
// own results are the answer, one disturbed run does not rule a candidate out.
func (c *Campaign) unsettled(in problem.Input, candidates []*table.Configuration) []*table.Configuration {
	o := c.Observed(in)
	if o == nil {
		return candidates
	}
	slowdown, few := c.Space.Slowdowns(o, nil), len(c.Space.Problem.Inputs) < table.LeastToLearn
	return slices.DeleteFunc(slices.Clone(candidates), func(k *table.Configuration) bool {
		r := o.Results[k]
		if r == nil || r.Status.Failed() {
			return false
		}
		return !c.Space.Good(r) || slowdown[k] > trainingRules.Margins[1] && (!few || len(r.Fitness) >= visits)
	})
}
