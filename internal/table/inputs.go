package table

import (
	"cmp"
	"math"
	"slices"

	"github.com/attune/attune/problem"
)

const (
	// LeastToLearn is the number of independent inputs below which none are held out.
	LeastToLearn = 12
	// One in heldOut of a problem's listed inputs is kept for validation.
	heldOut = 4
	// Sizes are sorted into classes, two to a decade.
	classesPerDecade = 2
	// SmallerBy is how many times smaller than an input its smaller version is.
	SmallerBy = 8
)

// ClassOf returns the class of a size.
func ClassOf(size int64) int {
	return int(math.Floor(classesPerDecade*math.Log10(float64(max(size, 1))) + 1e-9))
}

// ClassStart returns the size at which a class starts.
func ClassStart(class int) float64 { return math.Pow(10, float64(class)/classesPerDecade) }

// Listed returns the problem's listed inputs by role. Those of one source share
// a role, and an input keeps the one it was stored with.
func (h *History) Listed() (training, validation []problem.Input) {
	inputs := slices.Clone(h.Space.Problem.Inputs)
	slices.SortStableFunc(inputs, func(a, b problem.Input) int { return cmp.Compare(mixed(a.Seed), mixed(b.Seed)) })
	roles, groups := map[string]problem.Role{}, map[string]bool{}
	for _, in := range inputs {
		groups[GroupOf(in)] = true
		if role, stored := h.roles[KeyOf(in)]; stored {
			roles[GroupOf(in)] = role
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
		role, known := roles[GroupOf(in)]
		if !known && wanted > 0 {
			role, wanted = problem.Validation, wanted-1
		}
		roles[GroupOf(in)] = role
		if role == problem.Training {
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

// Available returns those of the observations whose inputs can still be made. One
// that is no longer listed has lost its file, or that has changed.
func (s *Space) Available(observations []*Observation) []*Observation {
	listed := map[InputKey]bool{}
	for _, in := range s.Problem.Inputs {
		listed[KeyOf(in)] = true
	}
	return slices.DeleteFunc(slices.Clone(observations), func(o *Observation) bool { return !s.Draws && !listed[KeyOf(o.Input)] })
}
