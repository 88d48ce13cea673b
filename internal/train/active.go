package train

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/attune/attune/learners"
	"github.com/attune/attune/problem"
	"github.com/attune/attune/validate"
)

const (
	committee = 3
	// committeeEffort bounds the learning for one member, in seconds.
	committeeEffort = 0.1
	// leastToRefine is the number of inputs below which a model has no
	// boundaries worth refining.
	leastToRefine = 30
	// calm is the doubt of an input on which nothing is lost. It keeps some
	// inputs drawn at random, most of all in classes that are learned well.
	calm = 0.005
)

// Refine measures new inputs where the predictor is in doubt. A committee of
// trees is trained, each without a part of the inputs. Near a decision boundary
// they disagree, and where the predictor is poor they all lose time. Inputs are
// drawn in proportion to that loss, and remade with another seed and size.
func (c *Campaign) Refine(ctx context.Context, limit Limit) error {
	c.begin()
	doubts, err := c.doubts(ctx)
	if err != nil {
		return err
	}
	return c.sample(ctx, limit, func(class int) problem.Input {
		parent := doubts[class].draw(c.rng)
		if parent == nil {
			return c.draw(c.schedule, class, problem.Training, c.rng)
		}
		in := parent.Input
		in.Seed, in.Source = c.rng.Uint64(), parent.group()
		in.Size = c.schedule.clamp(class, float64(in.Size)*math.Exp(0.3*c.rng.NormFloat64()))
		if in.Column != "" {
			in.Size = min(in.Size, parent.Input.Size)
		}
		return in
	})
}

// A lottery draws observations in proportion to their doubt.
type lottery struct {
	inputs []*Observation
	sums   []float64
}

func (l *lottery) add(o *Observation, doubt float64) {
	if n := len(l.sums); n > 0 {
		doubt += l.sums[n-1]
	}
	l.inputs, l.sums = append(l.inputs, o), append(l.sums, doubt)
}

// draw returns nil to ask for an input at random.
func (l *lottery) draw(rng *rand.Rand) *Observation {
	if l == nil {
		return nil
	}
	n := len(l.sums)
	i, _ := slices.BinarySearch(l.sums, rng.Float64()*(l.sums[n-1]+calm*float64(n)))
	if i == n {
		return nil
	}
	return l.inputs[i]
}

// doubts returns a lottery for each size class.
func (c *Campaign) doubts(ctx context.Context) (map[int]*lottery, error) {
	lotteries := map[int]*lottery{}
	if len(c.Training) < leastToRefine {
		return lotteries, nil
	}
	table, entries := c.table()
	fold := map[string]int{}
	for _, row := range table.Rows {
		if _, ok := fold[row.Group]; !ok {
			fold[row.Group] = len(fold) % committee
		}
	}
	doubt := make([]float64, len(entries))
	for member := range committee {
		part := *table
		part.Rows = slices.DeleteFunc(slices.Clone(table.Rows), func(r learners.Row) bool { return fold[r.Group] == member })
		if len(part.Rows) == 0 {
			return lotteries, nil
		}
		m, err := learners.Train(ctx, &part, learners.CostTree{}, learners.Options{Seed: c.Seed, Effort: committeeEffort})
		if err != nil {
			return nil, err
		}
		for i := range table.Rows {
			row := &table.Rows[i]
			cost := row.Fitness[table.Evaluate(m, row).Configuration]
			// Differences within the noise are no reason for doubt.
			if loss := 1 - validate.Share(c.Space.best(entries[i].Observation), cost) - (tolerance - 1); loss > 0 && cost == cost {
				doubt[i] += loss / committee
			}
		}
	}
	for i, e := range entries {
		if e.prior {
			continue
		}
		class := classOf(e.Input.Size)
		if lotteries[class] == nil {
			lotteries[class] = new(lottery)
		}
		lotteries[class].add(e.Observation, doubt[i])
	}
	return lotteries, nil
}
