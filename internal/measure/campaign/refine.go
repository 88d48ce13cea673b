package campaign

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/attune/attune/internal/run/finite"
	"github.com/attune/attune/internal/table"
	"github.com/attune/attune/learners"
	"github.com/attune/attune/model"
	"github.com/attune/attune/problem"
	"github.com/attune/attune/validate"
)

const (
	members = 3
	// memberEffort bounds the learning for one member, in seconds.
	memberEffort = 0.1
	// leastToRefine is the number of inputs below which a model has no
	// boundaries worth refining.
	leastToRefine = 30
	// leastDoubt is the doubt of an input on which nothing is lost. It keeps some
	// inputs drawn at random, most of all in classes that are learned well.
	leastDoubt = 0.005
	// remade is the share of new inputs that are made like old ones.
	remade = 0.25
	// The others are the most disputed of this many, or the first whose stake
	// reaches highStake. Making an input costs far less than racing on it.
	screened  = 6
	highStake = 0.1
)

// Refine measures new inputs where the predictor is in doubt. A committee of
// trees is trained, each without a part of the inputs. Where they disagree on a
// new input, it lies near a decision boundary; where they lose time on an old
// one, the loss to expect on its likes is high.
func (c *Campaign) Refine(ctx context.Context, limit Limit) error {
	return c.step(ctx, func() error { return c.refine(ctx, limit) })
}

func (c *Campaign) refine(ctx context.Context, limit Limit) error {
	if !c.Space.Shrinks {
		// Such searches are slow, and the first had little to start from.
		if err := c.search(ctx, time.Now().Add(time.Until(limit.Until)/2)); err != nil {
			return err
		}
	}
	if !c.Space.Draws || len(c.Space.Problem.Attributes) == 0 {
		return c.explore(ctx, limit)
	}
	committee, err := c.trainCommittee(ctx)
	if err != nil {
		return err
	}
	if committee == nil {
		return c.explore(ctx, limit)
	}
	return c.sample(ctx, limit, func(class int) (problem.Input, error) {
		if c.rng.Float64() >= remade {
			return c.disputed(ctx, committee, class)
		}
		parent := committee.losses[class].draw(c.rng)
		if parent == nil {
			return c.draw(c.schedule, class, problem.Training, c.rng), nil
		}
		in := parent.Input
		in.Seed, in.Source = c.rng.Uint64(), table.GroupOf(in)
		if c.Space.Shrinks {
			in.Size = c.schedule.clamp(class, float64(in.Size)*math.Exp(0.3*c.rng.NormFloat64()))
		}
		if in.Column != "" {
			in.Size = min(in.Size, parent.Input.Size)
		}
		return in, nil
	})
}

// disputed draws inputs of a class, and returns the one with the most at stake.
func (c *Campaign) disputed(ctx context.Context, committee *committee, class int) (problem.Input, error) {
	var best problem.Input
	most := -1.0
	for try := 0; try < screened && most < highStake; try++ {
		in := c.draw(c.schedule, class, problem.Training, c.rng)
		opened, err := c.Worker.Open(ctx, c.Space.Problem, in, nil)
		if err != nil {
			return in, err
		}
		if stake := committee.stake(opened.Values); try == 0 || stake > most {
			best, most = in, stake
		}
	}
	return best, nil
}

// A committee is several models of the same table, and what is known of their
// mistakes.
type committee struct {
	models []*model.Model
	// tolerance is the slowdown that may be noise.
	tolerance float64
	// disputes holds, for two configurations, the differences in share of the
	// oracle on the inputs where one member chose each.
	disputes map[[2]int][]float64
	// losses draws old inputs of each size class by the time lost on them.
	losses map[int]*doubts
}

// pairs returns each pair of differing first choices.
func (c *committee) pairs(values []float64) [][2]int {
	var choices []int
	var pairs [][2]int
	for _, m := range c.models {
		ranking := m.Choose(func(column int) float64 { return values[column] })
		if ranking < 0 {
			continue
		}
		choice := m.Rankings[ranking][0]
		for _, other := range choices {
			if other != choice {
				pairs = append(pairs, [2]int{min(choice, other), max(choice, other)})
			}
		}
		choices = append(choices, choice)
	}
	return pairs
}

// stake returns what the members' disagreement on an input may cost. A dispute
// between two configurations that always tie is worth nothing.
func (c *committee) stake(values []float64) float64 {
	stake := 0.0
	for _, pair := range c.pairs(values) {
		sum := highStake // one dispute that is assumed
		for _, difference := range c.disputes[pair] {
			sum += difference
		}
		stake = max(stake, sum/float64(len(c.disputes[pair])+1))
	}
	return stake
}

// trainCommittee trains a committee, or returns nil if there are too few inputs.
func (c *Campaign) trainCommittee(ctx context.Context) (*committee, error) {
	t, entries := c.Tabulate()
	fold := map[string]int{}
	for _, row := range t.Rows {
		if _, ok := fold[row.Group]; !ok {
			fold[row.Group] = len(fold) % members
		}
	}
	if len(fold) < leastToRefine {
		return nil, nil
	}
	committee := &committee{tolerance: c.Tolerance(), disputes: map[[2]int][]float64{}, losses: map[int]*doubts{}}
	for member := range members {
		part := *t
		part.Rows = slices.DeleteFunc(slices.Clone(t.Rows), func(r learners.Row) bool { return fold[r.Group] == member })
		m, err := learners.Train(ctx, &part, learners.CostTree{}, learners.Options{Seed: c.Seed, Effort: memberEffort})
		if err != nil {
			return nil, err
		}
		committee.models = append(committee.models, m)
	}
	for i, e := range entries {
		committee.note(t, &t.Rows[i], e.Observation, c.Space.CostIn(t, c.Space.Best(e.Observation)))
	}
	return committee, nil
}

// note records how the members do on one row.
func (c *committee) note(t *learners.Table, row *learners.Row, o *table.Observation, best float64) {
	for _, pair := range c.pairs(row.Values) {
		if a, b := row.Fitness[pair[0]], row.Fitness[pair[1]]; finite.Is(a) && finite.Is(b) {
			c.disputes[pair] = append(c.disputes[pair], math.Abs(validate.Share(best, a)-validate.Share(best, b)))
		}
	}
	if row.TrainOnly {
		return
	}
	lost := 0.0
	for _, m := range c.models {
		// Differences within the noise are no reason for doubt.
		if cost := row.Fitness[t.Evaluate(m, row).Configuration]; !math.IsNaN(cost) {
			lost += max(0, 1-c.tolerance*validate.Share(best, cost)) / members
		}
	}
	class := table.ClassOf(o.Input.Size)
	if c.losses[class] == nil {
		c.losses[class] = new(doubts)
	}
	c.losses[class].add(o, lost)
}

// doubts draws observations in proportion to the doubt on each.
type doubts struct {
	inputs []*table.Observation
	sums   []float64
}

func (d *doubts) add(o *table.Observation, doubt float64) {
	if n := len(d.sums); n > 0 {
		doubt += d.sums[n-1]
	}
	d.inputs, d.sums = append(d.inputs, o), append(d.sums, doubt)
}

// draw returns nil to ask for an input at random.
func (d *doubts) draw(rng *rand.Rand) *table.Observation {
	if d == nil {
		return nil
	}
	n := len(d.sums)
	i, _ := slices.BinarySearch(d.sums, rng.Float64()*(d.sums[n-1]+leastDoubt*float64(n)))
	if i == n {
		return nil
	}
	return d.inputs[i]
}
