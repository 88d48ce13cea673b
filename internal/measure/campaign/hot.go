package campaign

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/attune/attune/internal/measure/worker"
	"github.com/attune/attune/internal/source/workload"
	"github.com/attune/attune/internal/table"
	"github.com/attune/attune/internal/table/verdict"
	"github.com/attune/attune/model"
	"github.com/attune/attune/problem"
)

const (
	// A find is kept if it wins by hotLead over up to confirmingPairs. On inputs that were
	// only made to be like the real ones, a lead under imitatedLead may not carry over.
	hotLead, imitatedLead = 1.01, 1.05
	confirmingPairs       = 6
	// An input has lost below hotHarm.
	hotHarm = 0.96
	// Of up to mostNeighbours other inputs, mostRaced are raced if a rule would cover them.
	mostNeighbours, mostRaced = 200, 40
	// The gain of a call is measured on leastGainPairs to mostGainPairs. From
	// confirmingPairs on, it is exact enough once its interval is within gainPrecision.
	leastGainPairs, mostGainPairs = 2, 60
	gainPrecision                 = 0.01
)

// TuneHot searches for the best configuration of one hot call, among others of its
// problem that took longer or less long. If that beats the choice of the predictor in
// use, it sets the rules that give it to the call, and to no input that it is seen to harm.
func (c *Campaign) TuneHot(ctx context.Context, h *Hot, heavier, lighter []*Hot, inUse *verdict.Tree, until time.Time) error {
	return c.step(ctx, func() error {
		start, p, m := time.Now(), c.Space.Problem, inUse.Model()
		budget := until.Sub(start)
		searchShare := 0.8
		if p.Shape == nil {
			searchShare = 0.55 // its neighbours are many
		}
		ranked := c.Space.Ranking(m, h.made[0])
		found, err := c.searchHot(ctx, h, ranked, time.Duration(searchShare*float64(budget)))
		if err != nil || found == nil {
			return err
		}
		t := c.newInstrument()
		defer t.close()
		contestants := t.against(m, found)
		pairs, err := t.pairsOn(ctx, h.shrunk(budget/finalCalls), contestants, confirmingPairs, start.Add(time.Duration((searchShare+0.2)*float64(budget))))
		if err != nil || !h.wonAll(pairs) {
			return err
		}
		h.confirmed = pairs
		claim := verdict.Claim{Wanted: h.points(), Shape: p.Shape, Costs: make([]float64, len(h.made[0].Values))}
		for column, cost := range h.made[0].Costs {
			if c.Space.Timed {
				claim.Costs[column] = cost / h.CallSeconds()
			}
		}
		for _, other := range heavier {
			claim.Barred = append(claim.Barred, other.points()...)
		}
		harmed, err := t.harmed(ctx, h, lighter, inUse.RulesFor(found.Values, claim), contestants, until)
		if err != nil {
			return err
		}
		claim.Barred = append(claim.Barred, harmed...)
		h.Rules = inUse.RulesFor(found.Values, claim)
		for i := range h.Rules {
			h.Rules[i].Revision = table.Revision(p, []string{found.String()})
		}
		return nil
	})
}

// against returns the match of what a model chooses against one configuration.
func (t *instrument) against(m *model.Model, c *table.Configuration) match {
	return func(ctx context.Context, in *worker.Input) (two [2]worker.Contestant, err error) {
		if err := in.Describe(ctx); err != nil {
			return two, err
		}
		two[1].Configuration = c.Values
		two[0], err = t.chosen(ctx, in, m)
		return two, err
	}
}

// pairsOn compares contestants on some inputs in turn, under new seeds.
func (t *instrument) pairsOn(ctx context.Context, inputs []problem.Input, contestants match, most int, until time.Time) (pairs []verdict.Pair, err error) {
	for i := 0; err == nil && i < most && (i < max(leastGainPairs, len(inputs)) || time.Now().Before(until)); i++ {
		err = t.collect(ctx, &pairs, t.fresh(inputs, i), contestants)
		if len(pairs) >= confirmingPairs && verdict.GainOf(pairs).CI95 < gainPrecision {
			break
		}
	}
	return pairs, cmp.Or(err, t.settle(ctx))
}

func isHarmed(pair verdict.Pair) bool { return pair.Spoilt || pair.Log() < math.Log(hotHarm) }

func (h *Hot) wonAll(pairs []verdict.Pair) bool {
	lead, lost := hotLead, isHarmed
	switch {
	case h.Points == nil: // all pairs are on one input, so one that seems lost is noise
		lost = func(pair verdict.Pair) bool { return pair.Spoilt }
	case h.Inputs[0].Column == "":
		lead = imitatedLead
	}
	return len(pairs) >= leastGainPairs && !slices.ContainsFunc(pairs, lost) && verdict.GainOf(pairs).Speedup >= lead
}

// harmed returns the points of other inputs that some rules would cover, and slow down.
// Those are the lighter hot calls, the user's columns, and inputs of any pattern.
func (t *instrument) harmed(ctx context.Context, h *Hot, lighter []*Hot, rules []verdict.Rule, contestants match, until time.Time) (points [][]float64, err error) {
	covers := func(point []float64) bool {
		return slices.ContainsFunc(rules, func(r verdict.Rule) bool { return r.Covers(point) })
	}
	raced := 0
	race := func(in problem.Input, own ...[]float64) error {
		var pairs []verdict.Pair
		raced++
		err := cmp.Or(t.collect(ctx, &pairs, in, contestants), t.settle(ctx))
		if slices.ContainsFunc(pairs, isHarmed) {
			points = append(points, own...)
		}
		return err
	}
	for _, other := range lighter {
		if slices.ContainsFunc(other.points(), covers) {
			if err := race(t.fresh(other.Inputs, 0), other.points()...); err != nil {
				return nil, err
			}
		}
	}
	if t.Space.Problem.Shape != nil || len(rules) == 0 {
		return points, nil
	}
	size := h.shrunk(time.Until(until) / mostNeighbours)[0].Size
	for i := 0; i < mostNeighbours && raced < mostRaced && (i < len(t.Columns)+hotPoints || time.Now().Before(until)); i++ {
		var column *Column
		if i < len(t.Columns) {
			column = &t.Columns[i]
		}
		in, ok := t.like(h, size, column)
		if !ok {
			continue
		}
		a, ok := t.attributesOf(ctx, in)
		if at := workload.SizeColumn(&t.Space.Problem.Spec); ok && at >= 0 {
			a.Values[at] = float64(h.Size)
		}
		if ok && covers(a.Values) {
			if err := race(in, a.Values); err != nil {
				return nil, err
			}
		}
	}
	return points, ctx.Err()
}

// Differs reports whether two predictors choose differently for the call.
func (h *Hot) Differs(a, b *verdict.Tree) bool {
	return slices.ContainsFunc(h.made, func(at worker.Attributes) bool { return a.Choice(at.Values) != b.Choice(at.Values) })
}

// Choice returns the configuration that a predictor most often puts first for the call.
func (h *Hot) Choice(tree *verdict.Tree) (most string) {
	counts := map[string]int{}
	for _, a := range h.made {
		choice := tree.Choice(a.Values)
		counts[choice]++
		if counts[choice] > counts[most] {
			most = choice
		}
	}
	return most
}

// Won reports whether the call's rules won a race, and by more than noise over that
// race and the one that confirmed them.
func (h *Hot) Won(pairs []verdict.Pair) bool {
	if len(pairs) < leastGainPairs || slices.ContainsFunc(pairs, func(p verdict.Pair) bool { return p.Spoilt }) {
		return false
	}
	both := verdict.GainOf(slices.Concat(h.confirmed, pairs))
	return verdict.GainOf(pairs).Speedup > 1 && both.BeyondNoise()
}

// RaceHot races two predictors as real calls, on new inputs that stand for a hot one.
func (c *Campaign) RaceHot(ctx context.Context, h *Hot, old, next *model.Model, until time.Time) (pairs []verdict.Pair, err error) {
	t := c.newInstrument()
	defer t.close()
	err = c.step(ctx, func() error {
		contestants, err := t.enter(ctx, old, next)
		if err == nil {
			pairs, err = t.pairsOn(ctx, h.Inputs, contestants, mostGainPairs, until)
		}
		return err
	})
	return pairs, err
}
