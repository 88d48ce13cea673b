package campaign

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/attune/attune/internal/source/library"
	"github.com/attune/attune/problem"
)

const (
	// LeastToLearn is the number of independent inputs below which nothing is
	// learned, and none are held out.
	LeastToLearn = 12
	// One in heldOut of a problem's listed inputs is kept for validation.
	heldOut = 4
	// A listed input is done once each candidate ran on it, in up to this many
	// races for the close ones.
	visits = 3
)

// listed reports whether the problem has a fixed list of inputs.
func (s *Space) listed() bool { return len(s.Problem.Inputs) > 0 }

// asTheyStand reports whether inputs must not be scaled or seeded anew: they
// are listed, or a user's program may do anything with their size.
func (s *Space) asTheyStand() bool { return s.listed() || s.program() }

// program reports whether the problem runs a user's program.
func (s *Space) program() bool { return s.Problem.External && !library.Has(s.Problem) }

// Listed returns the problem's listed inputs by role. Those of one source share
// a role, and an input keeps the one it was stored with.
func (h *History) Listed() (training, validation []problem.Input) {
	inputs := slices.Clone(h.Space.Problem.Inputs)
	slices.SortStableFunc(inputs, func(a, b problem.Input) int { return cmp.Compare(mixed(a.Seed), mixed(b.Seed)) })
	roles, groups := map[string]problem.Role{}, map[string]bool{}
	for _, in := range inputs {
		groups[groupOf(in)] = true
		if role, stored := h.roles[keyOf(in)]; stored {
			roles[groupOf(in)] = role
		}
	}
	wanted := 0
	if len(groups) >= LeastToLearn+LeastToLearn/(heldOut-1) {
		wanted = len(groups) / heldOut
	}
	for _, role := range roles {
		if role == problem.Validation {
			wanted--
		}
	}
	for _, in := range inputs {
		role, known := roles[groupOf(in)]
		if !known && wanted > 0 {
			role, wanted = problem.Validation, wanted-1
		}
		if roles[groupOf(in)] = role; role == problem.Training {
			training = append(training, in)
		} else {
			validation = append(validation, in)
		}
	}
	return training, validation
}

// mixed orders seeds at random, whatever order they were given in.
func mixed(seed uint64) uint64 {
	seed *= 0x9e3779b97f4a7c15
	return seed ^ seed>>32
}

// visit goes round the listed training inputs, until the time is up or nothing
// is left to measure. The input that lacks the most comes first.
func (c *Campaign) visit(ctx context.Context, limit Limit) error {
	inputs, _ := c.Listed()
	if limit.Inputs > 0 {
		inputs = inputs[:min(len(inputs), limit.Inputs)]
	}
	for {
		var due []problem.Input
		for visit := 0; visit < visits && len(due) == 0; visit++ {
			due = slices.DeleteFunc(slices.Clone(inputs), func(in problem.Input) bool { return c.visited(in) != visit })
		}
		if len(due) == 0 {
			return nil
		}
		for _, in := range due {
			if !time.Now().Before(limit.Until) {
				return nil
			}
			if _, _, err := c.observe(ctx, in); err != nil {
				return err
			}
			c.visits[keyOf(in)] = visit{c.visits[keyOf(in)].count + 1, len(c.Landmarks)}
		}
	}
}

// A visit counts the races on a listed input in this run, and the landmarks
// that were known at the last.
type visit struct{ count, landmarks int }

// visited returns the number of races on an input, or 1 at most if there are
// new landmarks to run on it.
func (c *Campaign) visited(in problem.Input) int {
	v := c.visits[keyOf(in)]
	if v.landmarks < len(c.Landmarks) {
		return min(v.count, 1)
	}
	return min(v.count, visits)
}

// unsettled returns the candidates worth running again on an input: those that
// never ran there or failed with it, and those near its best. Where the few inputs'
// own results are the answer, one disturbed run does not rule a candidate out.
func (c *Campaign) unsettled(in problem.Input, candidates []string) []string {
	o := c.byInput[keyOf(in)]
	if o == nil {
		return candidates
	}
	slowdown, few := c.Space.slowdowns(o, nil), len(c.Space.Problem.Inputs) < LeastToLearn
	return slices.DeleteFunc(slices.Clone(candidates), func(text string) bool {
		r := o.Results[text]
		if r == nil || r.Status.Failed() {
			return false
		}
		return !c.Space.good(r) || slowdown[text] > trainingRules.Margins[1] && (!few || len(r.Fitness) >= visits)
	})
}
