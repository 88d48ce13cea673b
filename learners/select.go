package learners

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/attune/attune/internal/lists"
	"github.com/attune/attune/model"
)

// Criterion is what a learner is chosen by.
type Criterion int

// The criteria.
const (
	ByLoss     Criterion = iota // least loss, attributes and prediction included
	ByAccuracy                  // most choices that are the best
)

// Options steer learning. The zero value tries every learner in ten folds.
type Options struct {
	Learners []Learner // the candidates; none means all that suit the table
	Seed     uint64
	By       Criterion
	Folds    int // 0 means 10
	// Effort bounds the work, in about seconds on two cores; 0 means no bound.
	// Work is counted, not timed. Under the bound, learners cross-validate on a
	// sample of the rows and search less, and dear ones are left out unless
	// Learners names them.
	Effort float64
	// Tree chooses a learner whose model is a single tree, if there is one. Such
	// a model can be read, and put together with others.
	Tree bool
}

// Selection is the result of [Select].
type Selection struct {
	Scores []Score      // in the order of the candidates
	Chosen int          // index in Scores
	Model  *model.Model // the chosen learner's, trained on all rows
	// Unsatisfied is set if no learner reached the goal's satisfaction rate,
	// so that the one that came closest was chosen.
	Unsatisfied bool
}

// Select cross-validates the candidates, chooses one, and trains it on all rows.
// Folds are stratified by the best configuration and keep each group together.
//
// By loss, the smallest model wins among those within noise of the least loss.
// Where predicting is paid for, so is size: 1% of the time for 100,000 numbers.
// Where loss is absolute and so erratic that the folds cannot tell the leader
// from "forest", the forest wins. Where a few scored rows stand among many
// TrainOnly ones, [CostTree] wins unless another is significantly better.
//
// With a goal, only learners that reach its satisfaction rate are eligible, and
// one that does not is tried again with a heavier accuracy penalty. Rows on
// which no result is good do not count against the rate.
//
// On fewer than 12 distinct inputs the learner "nearest" wins, which answers from
// the nearest of them. On up to 128 it wins unless another leads it, by a margin
// that shrinks as they grow in number. With too few groups to cross-validate,
// scores have no folds.
func Select(ctx context.Context, t *Table, o Options) (*Selection, error) {
	s, err := newSelector(t, o)
	if err != nil {
		return nil, err
	}
	scores, err := s.scoreAll(ctx)
	if err != nil {
		return nil, err
	}
	result := &Selection{Scores: scores}
	result.Chosen, result.Unsatisfied = s.choose(scores)
	chosen := scores[result.Chosen]
	result.Model, err = s.train(ctx, s.trials[result.Chosen].Learner, chosen.Lambda, finalShare)
	if err != nil {
		return nil, err
	}
	result.Model.Provenance.CrossValidation = chosen.CrossValidation
	if t.Recurring && len(o.Learners) == 0 {
		// Under the heaviest penalty, no exception trades accuracy away.
		lambda := s.lambda() * math.Pow(penaltyGrowth, penaltyRounds-1)
		s.newDataset(s.all(), lambda, newRandom(s.Seed, "rows")).addExceptions(result.Model)
	}
	if len(s.folds) == 0 && t.Goal != nil {
		fit := s.test(result.Model, s.all())
		result.Unsatisfied = !s.satisfies(fit.good / fit.fair)
	}
	result.Unsatisfied = result.Unsatisfied || s.hopeless
	return result, nil
}

// Train fits one learner to all rows, without cross-validation.
func Train(ctx context.Context, t *Table, l Learner, o Options) (*model.Model, error) {
	o.Learners = []Learner{l}
	s, err := newSelector(t, o)
	if err != nil {
		return nil, err
	}
	return s.train(ctx, l, s.lambda(), 1)
}

const (
	workPerEffort = 2e9  // two cores for a second
	finalShare    = 0.15 // of the effort, for the last fit
	leastRows     = 100  // a sample below this size teaches too little
	// penaltyRounds is how often a learner is tried under a goal, with
	// lambda growing by penaltyGrowth.
	penaltyRounds = 3
	penaltyGrowth = 4
)

// A selector compares learners on one table.
type selector struct {
	*preparedTable
	Options
	folds  [][]int32
	inputs int // rows with distinct values
	trials []trial
}

// A trial is a learner with its allowance for each fit.
type trial struct {
	Learner
	rows   int
	budget float64
}

func newSelector(t *Table, o Options) (*selector, error) {
	switch {
	case o.Folds < 0 || o.Folds == 1:
		return nil, fmt.Errorf("cross-validation needs at least 2 folds, not %d", o.Folds)
	case !(o.Effort >= 0):
		return nil, fmt.Errorf("the effort cannot be %v", o.Effort)
	case o.By != ByLoss && o.By != ByAccuracy:
		return nil, fmt.Errorf("unknown criterion %d", o.By)
	}
	c, err := prepare(t)
	if err != nil {
		return nil, err
	}
	s := &selector{preparedTable: c, Options: o, folds: c.makeFolds(cmp.Or(o.Folds, 10), o.Seed)}
	s.inputs = len(c.alike(c.all(), lists.UpTo(len(t.Attributes))))
	var entries []entry
	for _, l := range o.Learners {
		if err := refusal(l, t); err != nil {
			return nil, err
		}
		e := entryFor(l)
		e.always = true
		entries = append(entries, e)
	}
	if len(entries) == 0 {
		entries = slices.DeleteFunc(slices.Clone(registered), func(e entry) bool { return !s.suits(e.Learner) })
	}
	s.allot(entries)
	return s, nil
}

// suits reports whether a learner is among the default candidates for the table.
func (s *selector) suits(l Learner) bool {
	switch {
	case s.inputs == 1:
		return l == Single{}
	case l == nearest{}:
		return s.inputs <= mostNearestInputs
	}
	return refusal(l, s.Table) == nil
}

// allot shares the effort out among the learners that it suffices for.
func (s *selector) allot(entries []entry) {
	fits := float64(max(len(s.folds), 1)) / (1 - finalShare)
	if s.Goal != nil {
		fits *= 2 // some learners are tried again
	}
	least := float64(min(leastRows, len(s.examples)))
	for {
		shares := 0.0
		for _, e := range entries {
			shares += e.share
		}
		s.trials = s.trials[:0]
		tooDear := -1
		for i, e := range entries {
			budget := s.budget() * e.share / shares / fits
			rows := min(budget/e.work(s.Table), float64(len(s.examples)))
			// A dear learner is not worth running on a small part of the rows.
			if !e.always && tooDear < 0 && rows < max(least, float64(len(s.examples))/4) {
				tooDear = i
			}
			s.trials = append(s.trials, trial{e.Learner, int(max(rows, least)), budget})
		}
		if tooDear < 0 {
			return
		}
		entries = slices.Delete(entries, tooDear, tooDear+1)
	}
}

func (s *selector) budget() float64 { return cmp.Or(s.Effort, math.Inf(1)) * workPerEffort }

func (s *selector) lambda() float64 {
	if s.Goal == nil {
		return 0
	}
	return cmp.Or(s.Goal.Lambda, 0.5)
}

// satisfies reports whether good results on that share of the inputs meet the goal.
func (t *Table) satisfies(rate float64) bool {
	return t.Goal == nil || rate >= cmp.Or(t.Goal.Satisfaction, 0.95)-1e-9
}

// fit runs the trial on its sample of a training set.
func (t trial) fit(set *dataset, seed uint64) *model.Model {
	d := *set
	d.rows, d.budget, d.random = d.rows[:min(len(d.rows), t.rows)], t.budget, newRandom(seed, t.Name())
	m := t.learn(&d)
	d.constrain(m)
	m.Provenance = model.Provenance{Learner: t.Name(), Inputs: len(d.rows)}
	return m
}

// train fits a learner to all rows, on one core, in a share of the effort.
func (s *selector) train(ctx context.Context, l Learner, lambda, share float64) (*model.Model, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	t := trial{l, len(s.examples), share * s.budget() / 2}
	m := t.fit(s.newDataset(s.all(), lambda, newRandom(s.Seed, "rows")), s.Seed)
	if err := m.Validate(); err != nil {
		return nil, fmt.Errorf("learner %s: %w", t.Name(), err)
	}
	return m, nil
}

// scoreAll cross-validates every trial, raising the accuracy penalty for those
// that miss the goal, and keeps each one's most satisfying score.
func (s *selector) scoreAll(ctx context.Context) ([]Score, error) {
	lambda := s.lambda()
	scores, err := s.crossValidate(ctx, s.trials, lambda)
	if err != nil {
		return nil, err
	}
	pending := lists.UpTo(len(scores))
	for range penaltyRounds - 1 {
		pending = slices.DeleteFunc(pending, func(i int) bool { return s.satisfies(scores[i].Satisfaction) })
		if len(pending) == 0 {
			break
		}
		lambda *= penaltyGrowth
		again, err := s.crossValidate(ctx, lists.At(s.trials, pending), lambda)
		if err != nil {
			return nil, err
		}
		for n, i := range pending {
			if again[n].Satisfaction > scores[i].Satisfaction {
				scores[i] = again[n]
			}
		}
	}
	return scores, nil
}
