package campaign

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/attune/attune/internal/measure/race"
	"github.com/attune/attune/internal/measure/search"
	"github.com/attune/attune/internal/table"
	"github.com/attune/attune/problem"
	"github.com/attune/attune/validate"
)

const (
	// A hot call is searched on inputs so small that the time allows searchCalls, and
	// decided on inputs that allow finalCalls.
	searchCalls, finalCalls = 600, 100
	// The search starts from the best hotSeeds of the known configurations. It goes on with
	// the best of up to hotLeaders algorithms, while they are within leaderMargin of the first.
	hotSeeds, hotLeaders = 12, 3
	leaderMargin         = 1.25
	// A step is taken if it wins by stepLead in two races.
	stepLead   = 1.006
	mostPasses = 6
	mostFinals = 12
)

var (
	stepRules     = race.Rules{Margins: []float64{1.12, 1.06, 1.04}}
	standingRules = race.Rules{Margins: []float64{1.4, 1.2, 1.12, 1.08, 1.06, 1.05, 1.04, 1.04, 1.03, 1.03, 1.03}}
)

// shrunk returns the call's inputs, made smaller if one would take longer than most.
func (h *Hot) shrunk(most time.Duration) []problem.Input {
	inputs := slices.Clone(h.Inputs)
	share := min(1, max(most, time.Millisecond).Seconds()/h.CallSeconds())
	for i := range inputs {
		inputs[i].Size = max(1, int64(share*float64(inputs[i].Size)))
	}
	return inputs
}

func (c *Campaign) trialOn(ctx context.Context, inputs []problem.Input, budget time.Duration) *trial {
	t := &trial{ctx: ctx, campaign: c, start: c.now(), budget: budget, open: -1}
	for i := range inputs {
		t.inputs = append(t.inputs, c.fresh(inputs, i))
	}
	return t
}

// searchHot returns the best configuration that it finds for a call, or nil if that is
// the first of those ranked for it today. It races all known ones, improves the leading
// algorithms one parameter at a time, and then tries several changes at once.
func (c *Campaign) searchHot(ctx context.Context, h *Hot, ranked []*table.Configuration, budget time.Duration) (*table.Configuration, error) {
	t := c.trialOn(ctx, h.shrunk(budget/searchCalls), budget)
	seeds, err := c.bestKnown(ctx, t.inputs[0], ranked)
	if err == nil {
		seeds, err = t.standings(seeds, leaderMargin, 0)
	}
	if err != nil || len(seeds) == 0 {
		return nil, err
	}
	leaders := firstOfEachAlgorithm(seeds)
	// The leader comes first, so that it is improved however short the time is.
	for pass := 0; pass < mostPasses && t.Spent() < 0.7; pass++ {
		before := slices.Clone(leaders)
		for i := range leaders {
			if leaders[i], err = t.descend(leaders[i], pass, 0.7); err != nil {
				return nil, err
			}
		}
		if pass > 0 && slices.Equal(leaders, before) {
			break
		}
		if leaders, err = t.standings(leaders, 1+(leaderMargin-1)/float64(2*pass+2), 0); err != nil {
			return nil, err
		}
	}
	if left := 0.85 - t.Spent(); left > 0.05 {
		space := c.Space.Search
		space.Held = nil
		evolved, ok, err := search.Run(space, table.ValuesOf(leaders), c.trialOn(ctx, t.inputs, time.Duration(left*float64(budget))), c.rng)
		if err != nil {
			return nil, err
		}
		if ok {
			leaders = append(leaders, c.Space.Configuration(evolved))
		}
	}
	final := c.trialOn(ctx, h.shrunk(budget/finalCalls), budget)
	final.start = t.start
	finalists, err := final.standings(c.Usable(slices.Concat(leaders, seeds[:min(len(seeds), hotLeaders)])), 1, 1)
	if err != nil || len(finalists) == 0 || len(ranked) > 0 && finalists[0] == ranked[0] {
		return nil, err
	}
	return final.plainest(finalists[0].Values)
}

// bestKnown races the known configurations on an input, stores that, and returns the best.
func (c *Campaign) bestKnown(ctx context.Context, in problem.Input, ranked []*table.Configuration) ([]*table.Configuration, error) {
	known := c.Usable(slices.Concat(ranked, c.Candidates()))
	role := problem.Training
	if i := slices.IndexFunc(c.Columns, func(column Column) bool { return column.ID == in.Column }); i >= 0 {
		role = c.Columns[i].Role
	}
	o, _, err := c.measure(ctx, in, role, racePlan{candidates: known, field: known, rules: trainingRules})
	if err != nil {
		return nil, err
	}
	c.hold(func() error { return c.record(o) })
	// Configurations that amount to the same here share their result.
	var best []*table.Configuration
	for _, k := range known {
		if c.Space.Good(o.Results[k]) && !slices.ContainsFunc(best, func(twin *table.Configuration) bool { return o.Results[twin] == o.Results[k] }) {
			best = append(best, k)
		}
	}
	slices.SortStableFunc(best, func(a, b *table.Configuration) int {
		return cmp.Compare(c.Space.Cost(o.Results[a]), c.Space.Cost(o.Results[b]))
	})
	return c.Usable(slices.Concat(best[:min(len(best), hotSeeds)], firstOfEachAlgorithm(best))), c.settle(ctx)
}

func firstOfEachAlgorithm(field []*table.Configuration) (first []*table.Configuration) {
	for _, c := range field {
		same := func(other *table.Configuration) bool {
			return other.Enum(problem.AlgorithmParameter) == c.Enum(problem.AlgorithmParameter)
		}
		if len(first) < hotLeaders && !slices.ContainsFunc(first, same) {
			first = append(first, c)
		}
	}
	return first
}

// standings races configurations on all inputs, and again while less than a share of the
// budget is spent. It returns those that are within a factor of the best, best first.
func (t *trial) standings(field []*table.Configuration, margin, until float64) ([]*table.Configuration, error) {
	field = t.campaign.Usable(field)
	if len(field) == 0 {
		return nil, nil
	}
	behind, races := map[*table.Configuration]float64{}, 0
	for races == 0 || len(field) > 1 && races < mostFinals && t.Spent() < until {
		for stage := range t.inputs {
			costs, err := t.race(stage, field, standingRules)
			if err != nil {
				return nil, err
			}
			least := slices.Min(costs)
			for i, cost := range costs {
				if cost != least {
					behind[field[i]] -= math.Log(validate.Share(least, cost))
				}
			}
			races++
		}
	}
	slices.SortStableFunc(field, func(a, b *table.Configuration) int { return cmp.Compare(behind[a], behind[b]) })
	bar := behind[field[0]] + float64(races)*math.Log(margin)
	return slices.DeleteFunc(field, func(c *table.Configuration) bool { return behind[c] > bar }), nil
}

// descend gives each parameter in turn its best value, until a share of the budget is spent.
// Even passes look at the whole range, and odd ones near the present value.
func (t *trial) descend(leader *table.Configuration, pass int, until float64) (*table.Configuration, error) {
	space, stage := t.campaign.Space, pass%len(t.inputs)
	parameters := space.Search.Spec.Parameters
	for _, p := range parameters {
		if p.Name == problem.AlgorithmParameter || !p.InEffect(leader.Values) || t.Spent() >= until {
			continue
		}
		values := search.Around(p, leader.Get(p.Name), 0.25, 4)
		if pass%2 == 0 || len(values) == 0 {
			values = search.Spread(p, 5+pass)
		}
		field := []*table.Configuration{leader}
		for _, v := range values {
			field = append(field, space.Configuration(space.Search.Spec.Complete(leader.With(p.Name, v))))
		}
		// The winner among several was partly lucky, so it races the leader again.
		for _, rules := range []race.Rules{stepRules, standingRules} {
			field = t.campaign.Usable(field)
			if len(field) < 2 || field[0] != leader {
				break
			}
			costs, err := t.race(stage, field, rules)
			if err != nil {
				return nil, err
			}
			best := slices.Index(costs, slices.Min(costs))
			if costs[best]*stepLead >= costs[0] {
				best = 0
			}
			field = []*table.Configuration{leader, field[best]}
		}
		if len(field) == 2 {
			leader = field[1]
		}
	}
	return leader, nil
}
