package campaign

import (
	"context"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/attune/attune/internal/measure/worker"
	"github.com/attune/attune/internal/table"
	"github.com/attune/attune/internal/table/verdict"
	"github.com/attune/attune/model"
	"github.com/attune/attune/problem"
)

// A Challenge is a race between two predictors, as real calls on new inputs.
type Challenge struct {
	Old, New *model.Model
	Limit
	// Decides says that the race decides where the new one takes over. It then covers
	// all sizes, and half again beyond them. Otherwise it is for a figure, on the sizes
	// from a tenth of those that are scored, and on the users' columns that are held out.
	Decides bool
}

// Challenge runs a race, and returns its pairs, even beside an error. Complete says
// that they reach the greatest sizes that are trained on.
func (c *Campaign) Challenge(ctx context.Context, race Challenge) (pairs []verdict.Pair, complete bool, err error) {
	p := c.Space.Problem
	least, greatest := p.Sizes(c.Env)
	sizes, role := newSchedule(max(least, p.Scored/10), greatest, 0, challengeThrift), problem.Validation
	if race.Decides {
		sizes, role = newSchedule(least, greatest+greatest/2, p.Scored, challengeThrift), problem.Training
	}
	sizes.climb = challengeClimb
	t := c.newInstrument()
	defer t.close()
	t.decides = race.Decides
	contestants, err := t.enter(ctx, race.Old, race.New)
	if err != nil {
		return nil, false, err
	}
	// The two kinds of race share no inputs, with each other or with validation.
	rng := rand.New(rand.NewPCG(c.stream(problem.Validation).Uint64(), uint64(role)))
	err = c.step(ctx, func() error {
		for {
			full, err := c.reached(ctx, race.Inputs, func() int { return len(pairs) })
			class, fits := sizes.next(time.Until(race.Until))
			if err != nil || full || !fits {
				return err
			}
			start := c.now()
			in := c.drawFor(problem.Draw{Env: c.Env, Rand: rng, Size: sizes.size(class, rng), Role: problem.Validation}, role)
			if err := t.collect(ctx, &pairs, in, contestants); err != nil {
				return err
			}
			t.varied = !race.Decides && verdict.Spread(pairs) > 2*oneRepeat
			sizes.note(in.Size, c.now().Sub(start), 0)
		}
	})
	return pairs, slices.ContainsFunc(pairs, func(pair verdict.Pair) bool { return pair.Input.Size >= greatest/2 }), err
}

// challengeClimb keeps a short race from spending itself on a few large inputs.
const challengeClimb = 0.12

// challengeThrift gives dear classes more of the time than training does: a wrong
// choice there is where a user's seconds go.
const challengeThrift = 0.6

// enter returns the match between two predictors. Where the problem cannot be called
// through one, it is between the configurations that they choose.
func (t *instrument) enter(ctx context.Context, old, learned *model.Model) (match, error) {
	if !t.Space.Problem.Adaptive {
		return func(ctx context.Context, in *worker.Input) (two [2]worker.Contestant, err error) {
			err = in.Describe(ctx)
			for i, m := range []*model.Model{old, learned} {
				if err == nil {
					two[i], err = t.chosen(ctx, in, m)
				}
			}
			return two, err
		}, nil
	}
	for _, w := range t.workers {
		if err := w.UseModel(ctx, worker.InUse, old); err != nil {
			return nil, err
		}
		if err := w.UseModel(ctx, worker.Learned, learned); err != nil {
			return nil, err
		}
	}
	return fixedMatch(worker.Contestant{Kind: worker.InUse}, worker.Contestant{Kind: worker.Learned}), nil
}

// chosen returns the first configuration in a model's ranking that applies to an input.
func (t *instrument) chosen(ctx context.Context, in *worker.Input, m *model.Model) (worker.Contestant, error) {
	ranked := table.ValuesOf(t.Space.Ranking(m, in.Attributes))
	keys, err := in.Resolve(ctx, ranked)
	if err != nil {
		return worker.Contestant{}, err
	}
	if i := slices.IndexFunc(keys, func(key string) bool { return key != "" }); i >= 0 {
		return worker.Contestant{Configuration: ranked[i]}, nil
	}
	return worker.Contestant{}, errNoPair
}
