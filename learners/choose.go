package learners

import (
	"cmp"
	"slices"

	"github.com/attune/attune/internal/lists"
)

const (
	// noiseShare caps what counts as noise in favour of a smaller model, as a
	// share of the least loss.
	noiseShare = 0.05
	// erraticShare is the standard error, as a share of the best single
	// configuration's loss, above which a comparison is erratic.
	erraticShare = 0.01
	// fewScored is the number of scored rows below which they are a poor judge
	// of what many more TrainOnly rows teach.
	fewScored = 200
	// fewInputs is the number of distinct inputs below which cross-validation
	// says nothing: each one held out takes a whole region's evidence with it.
	fewInputs = 12
	// numberCost is the share of the time that one number in a model is held to
	// cost, for the source that every build compiles and the cache that it takes.
	numberCost = 1e-7
)

// choose returns the index of the winning score, and whether it misses the goal.
func (s *selector) choose(scores []Score) (chosen int, unsatisfied bool) {
	named := func(l Learner) int {
		return slices.IndexFunc(scores, func(c Score) bool { return c.Learner == l.Name() })
	}
	if len(s.folds) == 0 {
		return max(0, named(Single{}), named(nearest{})), false
	}
	eligible := lists.UpTo(len(scores))
	if s.Tree && slices.ContainsFunc(scores, func(c Score) bool { return c.tree }) {
		eligible = slices.DeleteFunc(eligible, func(i int) bool { return !scores[i].tree })
	}
	highest := 0.0
	for _, i := range eligible {
		highest = max(highest, scores[i].Satisfaction)
	}
	unsatisfied = !s.satisfies(highest)
	eligible = slices.DeleteFunc(eligible, func(i int) bool {
		return !s.satisfies(scores[i].Satisfaction) && scores[i].Satisfaction < highest
	})
	chosen = slices.MinFunc(eligible, func(a, b int) int {
		order := cmp.Compare(s.cost(&scores[a]), s.cost(&scores[b]))
		if s.By == ByAccuracy {
			order = cmp.Or(cmp.Compare(scores[b].Accuracy, scores[a].Accuracy), order)
		}
		return order
	})
	if near := named(nearest{}); slices.Contains(eligible, near) && s.tooFewToBeat(&scores[near], &scores[chosen]) {
		return near, unsatisfied
	}
	if s.By == ByAccuracy {
		return chosen, unsatisfied
	}
	leader := &scores[chosen]
	for _, i := range eligible {
		noise := min(pairedError(&scores[i], leader), noiseShare*leader.Loss)
		if scores[i].Loss <= leader.Loss+noise && scores[i].size < scores[chosen].size {
			chosen = i
		}
	}
	if tree := named(CostTree{}); slices.Contains(eligible, tree) && s.thinlyScored() && !s.leads(&scores[chosen], &scores[tree]) {
		chosen = tree
	}
	if forest := named(forest{}); slices.Contains(eligible, forest) && s.mayBeLuck(&scores[chosen], &scores[forest]) {
		chosen = forest
	}
	return chosen, unsatisfied
}

// cost returns a learner's loss, with what the size of its models costs.
func (s *selector) cost(score *Score) float64 {
	if s.Relative && s.StepCost > 0 {
		return score.Loss + numberCost*score.size
	}
	return score.Loss
}

// tooFewToBeat reports whether the inputs are too few to prefer the leader to the
// nearest input's winner. At 24 of them its lead has to be significant, below that
// greater still, and above it less and less.
func (s *selector) tooFewToBeat(near, leader *Score) bool {
	margin := 2 * fewInputs / float64(s.inputs) * studentT(len(s.folds)) * pairedError(near, leader)
	return s.inputs < fewInputs || near.Loss-leader.Loss <= margin
}

// mayBeLuck reports whether a comparison is erratic, and shows no significant
// lead of one learner over the forest.
//
// An absolute loss has no bound, so a handful of time-outs can decide it. The
// best of several learners is then mostly the luckiest, and does worse on new
// inputs than the forest, whose averaging makes it vary the least.
func (s *selector) mayBeLuck(leader, forest *Score) bool {
	if s.Relative {
		return false
	}
	stake := s.newDataset(s.all(), s.lambda(), newRandom(s.Seed, "rows")).scale
	return pairedError(leader, forest) > erraticShare*stake && !s.leads(leader, forest)
}

// leads reports whether one learner loses significantly less than another.
func (s *selector) leads(a, b *Score) bool {
	return b.Loss-a.Loss > studentT(len(s.folds))*pairedError(a, b)
}

// thinlyScored reports whether the scored rows are few, and outnumbered by those
// that only train. The leader is then mostly the luckiest, and the cost tree the
// safest: it prunes by the loss on all rows.
func (s *selector) thinlyScored() bool {
	scored := len(slices.Concat(s.folds...))
	return scored < fewScored && 2*scored < len(s.examples)
}
