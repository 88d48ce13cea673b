package campaign

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/attune/attune/internal/measure/worker"
	"github.com/attune/attune/internal/table"
)

// undescribable is the number of inputs in a row that gain no attribute, after
// which the others are taken to have none to gain.
const undescribable = 8

// redescribe finds the attributes that a problem has gained since its
// inputs were measured. It takes at most a quarter of the time that is left.
func (c *Campaign) redescribe(ctx context.Context, until time.Time) error {
	until = time.Now().Add(time.Until(until) / 4)
	lacking := slices.DeleteFunc(c.Space.Available(slices.Concat(c.Training, c.Validation)), func(o *table.Observation) bool {
		return !slices.ContainsFunc(o.Values, math.IsNaN)
	})
	idle := 0
	for _, i := range c.rng.Perm(len(lacking)) {
		if idle == undescribable || !time.Now().Before(until) {
			break
		}
		o := lacking[i]
		opened, err := c.Worker.Open(ctx, c.Space.Problem, o.Input, nil)
		if err != nil {
			return err
		}
		attributes, gained := filledIn(o.Attributes, opened.Attributes)
		idle++
		if !gained {
			continue
		}
		idle = 0
		if err := c.record(&table.Observation{Input: o.Input, Role: o.Role, Attributes: attributes}); err != nil {
			return err
		}
	}
	return nil
}

// filledIn returns the old attributes with the missing ones taken from found,
// and whether there were any.
func filledIn(old, found worker.Attributes) (all worker.Attributes, gained bool) {
	all = worker.Attributes{Values: slices.Clone(old.Values), Costs: slices.Clone(old.Costs)}
	for i, v := range found.Values {
		if math.IsNaN(all.Values[i]) && !math.IsNaN(v) {
			all.Values[i], all.Costs[i], gained = v, found.Costs[i], true
		}
	}
	return all, gained
}
