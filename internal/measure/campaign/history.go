// Package campaign decides what to measure for one problem, and turns what was
// measured into a table for the learners and a trial for validation.
package campaign

import (
	"math"
	"slices"
	"strconv"

	"github.com/attune/attune/internal/measure/race"
	measure "github.com/attune/attune/internal/measure/worker"
	"github.com/attune/attune/problem"
)

// An Observation is one input with all that was measured on it.
type Observation struct {
	Input problem.Input
	Role  problem.Role
	measure.Attributes
	// Results is keyed by the text of a configuration.
	Results map[string]*measure.Result
}

func (o *Observation) group() string { return groupOf(o.Input) }

// groupOf names the inputs that must stay in one fold with in. An input and its
// scouts share their seed.
func groupOf(in problem.Input) string {
	if in.Source != "" {
		return in.Source
	}
	return strconv.FormatUint(in.Seed, 36)
}

// An inputKey is an input in a form that can be compared.
type inputKey struct {
	recipe, column, source, name string
	size                         int64
	seed                         uint64
}

func keyOf(in problem.Input) inputKey {
	return inputKey{in.Recipe.String(), in.Column, in.Source, in.Name, in.Size, in.Seed}
}

// A Landmark is a configuration that the search found. One that is not kept is
// no longer trained on, but still belongs to the oracle.
type Landmark struct {
	Configuration string
	Kept          bool
}

// A History is what is known of one problem on one host.
type History struct {
	Space      *Space
	Training   []*Observation
	Validation []*Observation
	Landmarks  []Landmark
	// Prior is what the library ships with, or nil. Host tells whether it
	// comes from this kind of machine.
	Prior *Snapshot
	Host  string

	failed  map[string]Failure
	byInput map[inputKey]*Observation
	// roles holds that of every stored input, usable today or not.
	roles map[inputKey]problem.Role
}

// Add files an observation under its role, or joins it to an earlier one of the
// same input.
func (h *History) Add(o *Observation) {
	if h.byInput == nil {
		h.byInput = map[inputKey]*Observation{}
	}
	filed := h.byInput[keyOf(o.Input)]
	if filed == nil {
		filed = &Observation{Input: o.Input, Role: o.Role, Results: map[string]*measure.Result{}}
		h.byInput[keyOf(o.Input)] = filed
		if o.Role == problem.Training {
			h.Training = append(h.Training, filed)
		} else {
			h.Validation = append(h.Validation, filed)
		}
	}
	filed.Attributes = o.Attributes
	for text, r := range o.Results {
		filed.Results[text] = h.Space.joined(filed.Results[text], r)
	}
	h.blame(filed)
}

// joined returns what a configuration's earlier and later results on one input
// amount to. A failure stands, unless a user's program has been mended since.
func (s *Space) joined(earlier, later *measure.Result) *measure.Result {
	switch {
	case earlier == nil:
	case earlier.Status.Failed() && !s.program(), earlier.Status == problem.OK && later.Status == problem.CutOff:
		return earlier
	case earlier.Status == later.Status && !later.Status.Failed():
		return &measure.Result{
			Status:  later.Status,
			Fitness: slices.Concat(earlier.Fitness, later.Fitness), Accuracy: slices.Concat(earlier.Accuracy, later.Accuracy),
		}
	}
	return later
}

// Measurements counts the runs on training inputs.
func (h *History) Measurements() int {
	n := 0
	for _, o := range h.Training {
		for _, r := range o.Results {
			n += len(r.Fitness)
		}
	}
	return n
}

// candidates returns the configurations worth measuring: the baselines, the
// shipped ones and the landmarks, dropped ones only on request.
func (h *History) candidates(dropped bool) []string {
	all := slices.Clone(h.Space.always)
	if h.Prior != nil {
		for _, c := range h.Prior.Configurations {
			all = append(all, c.Text)
		}
	}
	out := map[string]bool{}
	for _, l := range h.Landmarks {
		all = append(all, l.Configuration)
		out[l.Configuration] = !l.Kept && !dropped
	}
	var list []string
	for _, text := range all {
		_, failed := h.failed[text]
		if !failed && !out[text] && !slices.Contains(list, text) && h.Space.admits(text) {
			list = append(list, text)
		}
	}
	return list
}

// cost returns the typical cost of a result: +Inf if it does not apply, and
// NaN if there is none.
func (s *Space) cost(r *measure.Result) float64 {
	switch {
	case r == nil:
		return math.NaN()
	case r.Status == problem.NotApplicable:
		return math.Inf(1)
	case len(r.Fitness) == 0:
		return math.NaN()
	}
	return s.typical(r.Fitness)
}

func (s *Space) typical(fitness []float64) float64 {
	if s.Problem.Fitness.Goal == problem.Minimise {
		return race.Typical(fitness)
	}
	costs := make([]float64, len(fitness))
	for i, x := range fitness {
		costs[i] = measure.Cost(s.Problem.Fitness, x)
	}
	return race.Typical(costs)
}

func isFinite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

// accuracy returns the mean accuracy of a result, or NaN.
func accuracy(r *measure.Result) float64 {
	if r == nil {
		return math.NaN()
	}
	sum := 0.0
	for _, a := range r.Accuracy {
		sum += a
	}
	return sum / float64(len(r.Accuracy))
}

// good reports whether a result is measured, right and accurate enough.
func (s *Space) good(r *measure.Result) bool {
	if r == nil || r.Status != problem.OK || len(r.Fitness) == 0 {
		return false
	}
	return s.Problem.Accuracy == nil || accuracy(r) >= s.Problem.Accuracy.Threshold
}

// best returns the cost of o's best result, or +Inf if nothing ran. Where none
// is accurate enough, that is the cheapest of the most accurate.
func (s *Space) best(o *Observation) float64 {
	var best *measure.Result
	for _, r := range o.Results {
		if r.Status == problem.OK && len(r.Fitness) > 0 && (best == nil || s.better(r, best)) {
			best = r
		}
	}
	if best == nil {
		return math.Inf(1)
	}
	return s.cost(best)
}

// better reports whether a result beats another: by meeting the accuracy
// threshold, by cost if both do, and by accuracy if neither does.
func (s *Space) better(a, b *measure.Result) bool {
	switch {
	case s.good(a) != s.good(b):
		return s.good(a)
	case !s.good(a) && accuracy(a) != accuracy(b):
		return accuracy(a) > accuracy(b)
	}
	return s.cost(a) < s.cost(b)
}
