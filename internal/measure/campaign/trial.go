package campaign

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/attune/attune/internal/measure/race"
	"github.com/attune/attune/internal/measure/worker"
	"github.com/attune/attune/internal/table"
	"github.com/attune/attune/problem"
)

// A trial lets the search race configurations on inputs of growing size.
type trial struct {
	ctx      context.Context
	campaign *Campaign
	inputs   []problem.Input
	start    time.Time
	budget   time.Duration

	open   int // the stage that the worker holds
	opened *worker.Input
}

func (t *trial) Stages() int { return len(t.inputs) }

func (t *trial) Spent() float64 { return float64(t.campaign.now().Sub(t.start)) / float64(t.budget) }

func (t *trial) Race(stage int, field []problem.Configuration, rules race.Rules) ([]float64, error) {
	return t.race(stage, t.campaign.Space.Configurations(field), rules)
}

// race returns a cost for each configuration. Where none is accurate enough,
// the most accurate has the least.
func (t *trial) race(stage int, field []*table.Configuration, rules race.Rules) ([]float64, error) {
	c := t.campaign
	if t.open != stage {
		opened, err := c.Worker.Open(t.ctx, c.Space.Problem, t.inputs[stage], table.ValuesOf(field))
		if err != nil {
			return nil, err
		}
		t.open, t.opened = stage, opened
	}
	results, err := c.race(t.ctx, t.opened, configured(field), rules, nil)
	if err != nil {
		return nil, err
	}
	anyGood := slices.ContainsFunc(results, c.Space.Good)
	failed := map[*table.Configuration]*worker.Result{}
	costs := make([]float64, len(field))
	for i, r := range results {
		costs[i] = math.Inf(1)
		switch {
		case c.Space.Good(r):
			costs[i] = c.Space.Cost(r)
		case r.Status == problem.OK && !anyGood:
			costs[i] = c.Space.Rank(r).Shortfall
		case r.Status.Failed():
			failed[field[i]] = r
		}
	}
	if len(failed) > 0 {
		err = c.record(&table.Observation{Input: t.inputs[stage], Attributes: t.opened.Attributes, Results: failed})
	}
	return costs, err
}

// plainest returns c with every parameter at its default where that makes no
// difference on the trial's input. The search had no reason for such a value,
// and on other inputs it could do harm.
func (t *trial) plainest(c problem.Configuration) (*table.Configuration, error) {
	space := t.campaign.Space
	for _, p := range space.Search.Spec.Parameters {
		plainer := space.Search.Spec.Complete(c.With(p.Name, p.Start()))
		if p.Name == problem.AlgorithmParameter || !space.Configuration(plainer).Admitted {
			continue
		}
		keys, err := t.opened.Resolve(t.ctx, []problem.Configuration{c, plainer})
		if err != nil {
			return nil, err
		}
		if keys[0] == keys[1] {
			c = plainer
		}
	}
	return space.Configuration(c), nil
}
