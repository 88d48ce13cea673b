package campaign

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"time"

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
	// calm is the doubt of an input on which nothing is lost. It keeps some
	// inputs drawn at random, most of all in classes that are learned well.
	calm = 0.005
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
	if c.begin(); c.Space.asTheyStand() && !c.Space.whole {
		// Such searches are slow, and the first had little to start from.
		if err := c.Search(ctx, time.Now().Add(time.Until(limit.Until)/2)); err != nil {
			return err
		}
	}
	if c.Space.listed() || len(c.Space.Problem.Attributes) == 0 {
		return c.Explore(ctx, limit)
	}
	jury, err := c.convene(ctx)
	if err != nil {
		return err
	}
	if jury == nil {
		return c.Explore(ctx, limit)
	}
	return c.sample(ctx, limit, func(class int) (problem.Input, error) {
		if c.rng.Float64() >= remade {
			return c.disputed(ctx, jury, class)
		}
		parent := jury.losses[class].draw(c.rng)
		if parent == nil {
			return c.draw(c.schedule, class, problem.Training, c.rng), nil
		}
		in := parent.Input
		in.Seed, in.Source = c.rng.Uint64(), parent.group()
		if !c.Space.asTheyStand() {
			in.Size = c.schedule.clamp(class, float64(in.Size)*math.Exp(0.3*c.rng.NormFloat64()))
		}
		if in.Column != "" {
			in.Size = min(in.Size, parent.Input.Size)
		}
		return in, nil
	})
}

// disputed draws inputs of a class, and returns the one with the most at stake.
func (c *Campaign) disputed(ctx context.Context, jury *committee, class int) (problem.Input, error) {
	var best problem.Input
	most := -1.0
	for try := 0; try < screened && most < highStake; try++ {
		in := c.draw(c.schedule, class, problem.Training, c.rng)
		bout, err := c.Worker.Open(ctx, c.Space.Problem, in, nil)
		if err != nil {
			return in, err
		}
		if stake := jury.stake(bout.Values); try == 0 || stake > most {
			best, most = in, stake
		}
	}
	return best, nil
}

// A committee is several models of the same table, and what is known of their
// mistakes.
type committee struct {
	models []*model.Model
	// disputes holds, for two configurations, the differences in share of the
	// oracle on the inputs where one member chose each.
	disputes map[[2]int][]float64
	// losses draws old inputs of each size class by the time lost on them.
	losses map[int]*lottery
}

// pairs returns each pair of differing first choices.
func (j *committee) pairs(values []float64) [][2]int {
	var choices []int
	var pairs [][2]int
	for _, m := range j.models {
		choice := m.Rankings[m.Choose(func(column int) float64 { return values[column] })][0]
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
func (j *committee) stake(values []float64) float64 {
	stake := 0.0
	for _, pair := range j.pairs(values) {
		sum := highStake // one dispute that is assumed
		for _, difference := range j.disputes[pair] {
			sum += difference
		}
		stake = max(stake, sum/float64(len(j.disputes[pair])+1))
	}
	return stake
}

// convene trains a committee, or returns nil if there are too few inputs.
func (c *Campaign) convene(ctx context.Context) (*committee, error) {
	table, entries := c.table()
	fold := map[string]int{}
	for _, row := range table.Rows {
		if _, ok := fold[row.Group]; !ok {
			fold[row.Group] = len(fold) % members
		}
	}
	if len(fold) < leastToRefine {
		return nil, nil
	}
	jury := &committee{disputes: map[[2]int][]float64{}, losses: map[int]*lottery{}}
	for member := range members {
		part := *table
		part.Rows = slices.DeleteFunc(slices.Clone(table.Rows), func(r learners.Row) bool { return fold[r.Group] == member })
		m, err := learners.Train(ctx, &part, learners.CostTree{}, learners.Options{Seed: c.Seed, Effort: memberEffort})
		if err != nil {
			return nil, err
		}
		jury.models = append(jury.models, m)
	}
	for i, e := range entries {
		jury.hear(table, &table.Rows[i], e, inTable(table, c.Space.best(e.Observation)))
	}
	return jury, nil
}

// hear notes how the members do on one row.
func (j *committee) hear(table *learners.Table, row *learners.Row, e tableEntry, best float64) {
	for _, pair := range j.pairs(row.Values) {
		if a, b := row.Fitness[pair[0]], row.Fitness[pair[1]]; isFinite(a) && isFinite(b) {
			j.disputes[pair] = append(j.disputes[pair], math.Abs(validate.Share(best, a)-validate.Share(best, b)))
		}
	}
	if e.prior {
		return
	}
	lost := 0.0
	for _, m := range j.models {
		// Differences within the noise are no reason for doubt.
		if cost := row.Fitness[table.Evaluate(m, row).Configuration]; !math.IsNaN(cost) {
			lost += max(0, 1-tolerance*validate.Share(best, cost)) / members
		}
	}
	class := classOf(e.Input.Size)
	if j.losses[class] == nil {
		j.losses[class] = new(lottery)
	}
	j.losses[class].add(e.Observation, lost)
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
