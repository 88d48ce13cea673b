package learners

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/attune/attune/internal/lists"
	"github.com/attune/attune/model"
)

// incremental examines attributes one at a time, as naive Bayes does, and stops
// once a configuration's posterior probability is high enough. The attributes,
// their order, the number of regions and the threshold are those with the least
// loss and cost on held-out rows.
type incremental struct{}

func (incremental) Name() string { return "incremental" }

const maxExamined = 8

func (incremental) work(t *Table) float64 {
	k := float64(len(t.Configurations))
	return 500 + 150*k + float64(len(t.Attributes))*(220+8*k)
}

func (incremental) learn(d *dataset) *model.Model {
	columns := lists.UpTo(len(d.Attributes))
	fit, test := d.holdOut(0)
	r := d.newRegion(fit, columns)
	m := d.scoring()
	m.Tables = &model.Tables{Prior: d.priorScores(fit)}

	var steps []model.Step
	regions, stop, least := 0, 0.0, math.Inf(1)
	for _, n := range []int{4, 12} {
		m.Tables.Steps = d.orderSteps(r, test, m.Tables.Prior, n)
		for _, threshold := range []float64{0, 0.5, 0.7, 0.9, 0.98} {
			d.setStops(m.Tables.Steps, threshold)
			if cost := d.cost(m, test); cost < least {
				steps, regions, stop, least = m.Tables.Steps, n, threshold, cost
			}
		}
	}

	r = d.newRegion(d.rows, columns)
	for s, step := range steps {
		steps[s] = d.bayesStep(r, step.Column, regions)
	}
	d.setStops(steps, stop)
	m.Tables = &model.Tables{Prior: d.priorScores(d.rows), Steps: steps}
	return m
}

// setStops lets the examination end before each sampled attribute. A free one
// costs less than the posterior would.
func (d *dataset) setStops(steps []model.Step, threshold float64) {
	for s := range steps {
		if d.Attributes[steps[s].Column].Level > 0 {
			steps[s].Stop = threshold
		}
	}
}

// orderSteps adds, while one helps, the column that most lowers the test rows'
// loss and cost, and then moves the free columns to the front.
func (d *dataset) orderSteps(r region, test []int32, prior []float64, regions int) []model.Step {
	var candidates, steps []model.Step
	for j := range d.Attributes {
		if step := d.bayesStep(r, j, regions); len(step.Cuts) > 0 {
			candidates = append(candidates, step)
		}
	}
	sums := newMatrix(len(test), len(prior))
	for _, s := range sums {
		copy(s, prior)
	}
	scratch := make([]float64, len(prior))
	// examine returns the loss after one more step, and keeps the step if told to.
	examine := func(step *model.Step, keep bool) (loss float64) {
		for n, i := range test {
			scores := sums[n]
			if x := d.columns[step.Column][i]; !math.IsNaN(x) {
				scores = floats.AddTo(scratch, scores, step.Scores[step.Region(x)])
			}
			if keep {
				copy(sums[n], scores)
			}
			loss += d.examples[i].weight * d.losses[i][floats.MinIdx(scores)]
		}
		return loss
	}
	paid := make([]int, d.costs)
	loss := d.sumLosses(test)[floats.MinIdx(prior)]
	for len(steps) < maxExamined {
		next, least := -1, loss
		for c := range candidates {
			// Half the price, since stopping early spares many rows the rest.
			if cost := examine(&candidates[c], false) + d.testPrice(test, candidates[c].Column, paid)/2; cost < least {
				next, least = c, cost
			}
		}
		if next < 0 {
			break
		}
		loss = examine(&candidates[next], true)
		d.pay(paid, candidates[next].Column, 1)
		steps = append(steps, candidates[next])
		candidates = slices.Delete(candidates, next, next+1)
	}
	slices.SortStableFunc(steps, func(a, b model.Step) int {
		return min(d.Attributes[a.Column].Level, 1) - min(d.Attributes[b.Column].Level, 1)
	})
	return steps
}
