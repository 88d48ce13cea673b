package learners

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/attune/attune/internal/lists"
	"github.com/attune/attune/model"
)

// nearShare is how far above the best a fitness may lie and still count as near.
const nearShare = 0.03

// Score is a learner's result in cross-validation.
type Score struct {
	Learner string
	model.CrossValidation
	Overhead float64 // the part of Loss that attributes and prediction cause
	Inputs   int     // mean number of rows that a fold's model was trained on
	Lambda   float64 // weight of the accuracy penalty; 0 without a goal

	size       float64   // mean count of numbers in a fold's model
	tree       bool      // the models are single trees
	foldLosses []float64 // for comparing learners fold by fold
}

// LearningCurve cross-validates a learner once for each size, training on at
// most that many rows. The sizes share o.Effort.
func LearningCurve(ctx context.Context, t *Table, l Learner, sizes []int, o Options) ([]Score, error) {
	o.Learners = []Learner{l}
	s, err := newSelector(t, o)
	if err != nil {
		return nil, err
	}
	var trials []trial
	for _, size := range sizes {
		if size < 1 {
			return nil, fmt.Errorf("a learning curve cannot train on %d rows", size)
		}
		trials = append(trials, trial{l, size, s.trials[0].budget / float64(len(sizes))})
	}
	return s.crossValidate(ctx, trials, s.lambda())
}

// makeFolds deals the scored rows out to at most n folds.
func (c *preparedTable) makeFolds(n int, seed uint64) [][]int32 {
	groups := shuffled(c.groups(), newRandom(seed, "folds"))
	if len(groups) < 2 {
		return nil
	}
	// Large groups go first, each to the fold that is shortest of its labels.
	slices.SortStableFunc(groups, func(a, b []int32) int { return len(b) - len(a) })
	folds := make([][]int32, min(n, len(groups)))
	held := make([][]int, len(folds))
	for f := range held {
		held[f] = make([]int, len(c.Configurations))
	}
	for g, group := range groups {
		best, bestClash := g, 0
		for f := 0; f < len(folds) && g >= len(folds); f++ {
			clash := 0
			for _, i := range group {
				clash += held[f][c.examples[i].label]
			}
			if f == 0 || clash < bestClash || clash == bestClash && len(folds[f]) < len(folds[best]) {
				best, bestClash = f, clash
			}
		}
		folds[best] = append(folds[best], group...)
		for _, i := range group {
			held[best][c.examples[i].label]++
		}
	}
	return folds
}

func (c *preparedTable) groups() [][]int32 {
	var groups [][]int32
	index := map[string]int{}
	for i, e := range c.examples {
		if e.TrainOnly {
			continue
		}
		g, seen := index[e.Group]
		if !seen || e.Group == "" {
			g, groups = len(groups), append(groups, nil)
			index[e.Group] = g
		}
		groups[g] = append(groups[g], int32(i))
	}
	return groups
}

// without returns all rows but the given ones.
func (c *preparedTable) without(rows []int32) []int32 {
	out := make([]bool, len(c.examples))
	for _, i := range rows {
		out[i] = true
	}
	return lists.Filter(c.all(), func(i int32) bool { return !out[i] })
}

// crossValidate runs each trial on each fold.
func (s *selector) crossValidate(ctx context.Context, trials []trial, lambda float64) ([]Score, error) {
	sets := make([]*dataset, len(s.folds))
	forEach(len(sets), func(f int) {
		sets[f] = s.newDataset(s.without(s.folds[f]), lambda, newRandom(s.Seed, fmt.Sprint("rows ", f)))
	})
	tallies := make([]tally, len(trials)*len(sets))
	forEach(len(tallies), func(job int) {
		if ctx.Err() == nil {
			t, f := trials[job/len(sets)], job%len(sets)
			m := t.fit(sets[f], s.Seed+uint64(f)+1)
			tallies[job] = s.test(m, s.folds[f])
		}
	})
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	scores := make([]Score, len(trials))
	for i, t := range trials {
		scores[i] = summarize(tallies[i*len(sets) : (i+1)*len(sets)])
		scores[i].Learner, scores[i].Relative, scores[i].Lambda = t.Name(), s.Relative, lambda
	}
	return scores, nil
}

// A tally holds one model's weighted sums over one fold.
type tally struct {
	weight, best, near, good, loss, overhead float64
	// fair is the weight of the rows that count towards satisfaction.
	fair         float64
	inputs, size int
	tree         bool
}

func (c *preparedTable) test(m *model.Model, rows []int32) tally {
	t := tally{inputs: m.Provenance.Inputs, size: sizeOf(m), tree: len(m.Tree) > 0}
	for _, i := range rows {
		e := &c.examples[i]
		o := c.Evaluate(m, e.Row)
		k := o.Configuration
		fitness := max(e.fitness[k], e.best)
		loss := c.loss(fitness+o.Overhead, e.best)
		t.weight += e.weight
		t.loss += e.weight * loss
		t.overhead += e.weight * (loss - c.loss(fitness, e.best))
		if c.hopeless || c.good(e.Row, e.label) {
			t.fair += e.weight
			if c.acceptable(e, k) {
				t.good += e.weight
			}
		}
		if c.acceptable(e, k) && fitness <= e.best+nearShare*math.Abs(e.best) {
			t.near += e.weight
			if fitness == e.best && (k == e.label || e.measured(k) && !e.censored(k)) {
				t.best += e.weight
			}
		}
	}
	return t
}

func summarize(folds []tally) Score {
	s := Score{CrossValidation: model.CrossValidation{Folds: len(folds)}}
	if len(folds) == 0 {
		return s
	}
	// over returns a figure over all rows, and for each fold.
	over := func(sum func(tally) float64) (mean float64, each []float64) {
		weight := 0.0
		for _, t := range folds {
			mean, weight, each = mean+sum(t), weight+t.weight, append(each, sum(t)/t.weight)
		}
		return mean / weight, each
	}
	var accuracies []float64
	s.Accuracy, accuracies = over(func(t tally) float64 { return t.best })
	s.Loss, s.foldLosses = over(func(t tally) float64 { return t.loss })
	s.NearAccuracy, _ = over(func(t tally) float64 { return t.near })
	good, _ := over(func(t tally) float64 { return t.good })
	if fair, _ := over(func(t tally) float64 { return t.fair }); fair > 0 {
		s.Satisfaction = good / fair
	}
	s.Overhead, _ = over(func(t tally) float64 { return t.overhead })
	t95 := studentT(len(folds))
	s.CI95, s.LossCI95 = t95*standardError(accuracies), t95*standardError(s.foldLosses)
	for _, t := range folds {
		s.Inputs += t.inputs
		s.size += float64(t.size) / float64(len(folds))
	}
	s.Inputs /= len(folds)
	s.tree = folds[0].tree
	return s
}

// studentT returns the half-width, in standard errors, of a 95% interval from n folds.
func studentT(n int) float64 { return distuv.StudentsT{Sigma: 1, Nu: float64(n - 1)}.Quantile(0.975) }

func standardError(x []float64) float64 {
	return math.Sqrt(max(stat.Variance(x, nil), 0) / float64(len(x)))
}

// pairedError returns the standard error of the difference between two learners' losses.
func pairedError(a, b *Score) float64 {
	return standardError(floats.SubTo(make([]float64, len(a.foldLosses)), a.foldLosses, b.foldLosses))
}

// sizeOf counts the tests and numbers in a model's form.
func sizeOf(m *model.Model) int {
	size := len(m.Tree)
	for _, t := range m.Forest {
		size += len(t) * len(m.Rankings)
	}
	for _, l := range cmp.Or(m.Dense, &model.Dense{}).Layers {
		size += len(l.Biases) * (1 + len(l.Weights[0]))
	}
	if m.Tables != nil {
		size += len(m.Tables.Prior)
		for _, s := range m.Tables.Steps {
			size += len(s.Scores) * len(m.Rankings)
		}
	}
	return size
}
