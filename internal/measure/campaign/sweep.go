package campaign

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/attune/attune/internal/measure/race"
	"github.com/attune/attune/internal/measure/search"
	"github.com/attune/attune/internal/measure/worker"
	"github.com/attune/attune/internal/table"
	"github.com/attune/attune/internal/table/verdict"
	"github.com/attune/attune/problem"
	"github.com/attune/attune/validate"
)

const (
	// A range is tried at coarseValues, and then at fineValues between the best one's neighbours.
	coarseValues = 7
	fineValues   = 7
	// A value takes the place of the present one if it wins by sweepLead and by more
	// than noise, over sweepPairs pairs or more.
	sweepLead  = 1.01
	sweepPairs = 6
	// Parameters can depend on each other, so sweeps that changed something are made again.
	sweepPasses = 2
)

var sweepRules = race.Rules{Margins: []float64{3, 1.4, 1.2}}

// Sweep tunes each parameter of the problem's sweeps where it acts, starting from the
// space's defaults. It returns the values that it has reached, even beside an error.
func (c *Campaign) Sweep(ctx context.Context, until time.Time) (problem.Values, error) {
	values, t := c.Space.Defaults(), c.newInstrument()
	defer t.close()
	err := c.step(ctx, func() error {
		for range sweepPasses {
			before := values
			for i := range c.Space.Problem.Sweeps {
				if err := t.sweep(ctx, &c.Space.Problem.Sweeps[i], &values, until); err != nil {
					return err
				}
			}
			if values.Equal(before) {
				break
			}
		}
		return nil
	})
	return values, err
}

// sweep tunes the parameters of one sweep, among the values.
func (t *instrument) sweep(ctx context.Context, w *problem.Sweep, values *problem.Values, until time.Time) error {
	spec := t.Space.Search.Spec
	for _, name := range w.Parameters {
		base := w.Base
		for other, v := range values.All() {
			if base.Get(other).Kind() == 0 || slices.Contains(w.Parameters, other) {
				base = base.With(other, v)
			}
		}
		present := t.Space.Configuration(spec.Complete(base))
		if !present.Admitted || !time.Now().Before(until) {
			return nil
		}
		p := spec.Parameters[slices.IndexFunc(spec.Parameters, func(p problem.Parameter) bool { return p.Name == name })]
		best, err := t.bestValue(ctx, w.Inputs, present, name, search.Spread(p, coarseValues))
		if err == nil {
			best, err = t.bestValue(ctx, w.Inputs, best, name, search.Around(p, best.Get(name), 1.0/(coarseValues-1), fineValues))
		}
		if err != nil {
			return err
		}
		if best == present {
			continue
		}
		if won, err := t.beats(ctx, w.Inputs, present, best); err != nil {
			return err
		} else if won {
			*values = values.With(name, best.Get(name))
		}
	}
	return nil
}

// bestValue races a configuration against itself with other values of a parameter.
func (c *Campaign) bestValue(ctx context.Context, inputs []problem.Input, present *table.Configuration, name string, values []problem.Value) (*table.Configuration, error) {
	field := []*table.Configuration{present}
	for _, v := range values {
		field = append(field, c.Space.Configuration(c.Space.Search.Spec.Complete(present.With(name, v))))
	}
	field = c.Usable(field)
	if len(field) < 2 {
		return present, nil
	}
	sums := make([]float64, len(field))
	for _, in := range inputs {
		in.Seed = c.rng.Uint64()
		t := &trial{ctx: ctx, campaign: c, inputs: []problem.Input{in}, open: -1}
		costs, err := t.race(0, field, sweepRules)
		if err != nil {
			return nil, err
		}
		least := slices.Min(costs)
		for i, cost := range costs {
			if cost != least {
				sums[i] -= math.Log(validate.Share(least, cost))
			}
		}
	}
	return field[slices.Index(sums, slices.Min(sums))], nil
}

// beats reports whether a configuration wins against the present one, in pairs on new inputs.
func (t *instrument) beats(ctx context.Context, inputs []problem.Input, present, found *table.Configuration) (bool, error) {
	if !t.Space.Timed {
		return true, nil
	}
	contestants := fixedMatch(worker.Contestant{Configuration: present.Values}, worker.Contestant{Configuration: found.Values})
	var pairs []verdict.Pair
	for i := 0; i < sweepPairs || i%len(inputs) != 0; i++ {
		in := inputs[i%len(inputs)]
		in.Seed = t.rng.Uint64()
		if err := t.collect(ctx, &pairs, in, contestants); err != nil {
			return false, err
		}
		if len(pairs) == sweepPairs/2 && verdict.GainOf(pairs).Speedup < 1 {
			break // not worth the other half
		}
	}
	err := t.settle(ctx)
	if len(pairs) < sweepPairs || slices.ContainsFunc(pairs, func(p verdict.Pair) bool { return p.Spoilt }) {
		return false, err
	}
	gain := verdict.GainOf(pairs)
	return gain.Speedup > sweepLead && gain.BeyondNoise(), err
}
