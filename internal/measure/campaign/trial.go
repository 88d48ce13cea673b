package campaign

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/attune/attune/internal/measure/race"
	measure "github.com/attune/attune/internal/measure/worker"
	"github.com/attune/attune/problem"
)

// A trial lets the search race configurations on inputs of growing size.
type trial struct {
	ctx      context.Context
	campaign *Campaign
	inputs   []problem.Input
	start    time.Time
	budget   time.Duration

	open int // the stage that bout holds
	bout *measure.Bout
}

func (t *trial) Stages() int { return len(t.inputs) }

func (t *trial) Spent() float64 { return float64(time.Since(t.start)) / float64(t.budget) }

func (t *trial) Race(stage int, field []problem.Configuration, rules race.Rules) ([]float64, error) {
	texts := make([]string, len(field))
	for i, c := range field {
		texts[i] = c.String()
	}
	return t.race(stage, texts, rules)
}

// race returns a cost for each configuration. Where none is accurate enough,
// the most accurate has the least.
func (t *trial) race(stage int, field []string, rules race.Rules) ([]float64, error) {
	c := t.campaign
	if t.open != stage {
		bout, err := c.Worker.Open(t.ctx, c.Space.Problem, t.inputs[stage], field)
		if err != nil {
			return nil, err
		}
		t.open, t.bout = stage, bout
	}
	results, err := t.bout.Race(t.ctx, configured(field), rules, c.rng)
	if err != nil {
		return nil, err
	}
	anyGood := slices.ContainsFunc(results, c.Space.good)
	failed := map[string]*measure.Result{}
	costs := make([]float64, len(field))
	for i, r := range results {
		costs[i] = math.Inf(1)
		switch {
		case c.Space.good(r):
			costs[i] = c.Space.cost(r)
		case r.Status == problem.OK && !anyGood:
			costs[i] = -accuracy(r)
		case r.Status.Failed():
			failed[field[i]] = r
		}
	}
	if len(failed) > 0 {
		err = c.record(&Observation{Input: t.inputs[stage], Attributes: t.bout.Attributes, Results: failed})
	}
	return costs, err
}

// plainest returns c with every parameter at its default where that makes no
// difference on the trial's input. The search had no reason for such a value,
// and on other inputs it could do harm.
func (t *trial) plainest(c problem.Configuration) (string, error) {
	space := t.campaign.Space
	for _, p := range space.search.Spec.Parameters {
		plainer := space.search.Spec.Complete(c.With(p.Name, p.Start()))
		if p.Name == problem.AlgorithmParameter || !space.admits(plainer.String()) {
			continue
		}
		keys, err := t.bout.Resolve(t.ctx, []string{c.String(), plainer.String()})
		if err != nil {
			return "", err
		}
		if keys[0] == keys[1] {
			c = plainer
		}
	}
	return c.String(), nil
}
