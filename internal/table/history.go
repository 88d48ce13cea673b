// Package table turns the measurements of one problem into a table for the
// learners and a trial for validation. It measures nothing, and reads no clock.
package table

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/attune/attune/internal/measure/bayes"
	"github.com/attune/attune/internal/measure/worker"
	"github.com/attune/attune/problem"
)

// An Observation is one input with all that was measured on it.
type Observation struct {
	Input problem.Input
	Role  problem.Role
	worker.Attributes
	Results map[*Configuration]*worker.Result
}

// Configurations returns those that have a result, in the order of their texts.
func (o *Observation) Configurations() []*Configuration { return sorted(o.Results) }

func sorted[V any](m map[*Configuration]V) []*Configuration {
	return slices.SortedFunc(maps.Keys(m), func(a, b *Configuration) int { return strings.Compare(a.text, b.text) })
}

// Ran reports whether some admitted configuration was measured on o.
func (o *Observation) Ran() bool {
	for c, r := range o.Results {
		if r.Status == problem.OK && c.Admitted {
			return true
		}
	}
	return false
}

// GroupOf names the inputs that must stay in one fold with in. An input and its
// smaller versions share their seed.
func GroupOf(in problem.Input) string {
	if in.Source != "" {
		return in.Source
	}
	return strconv.FormatUint(in.Seed, 36)
}

// An InputKey is an input in a form that can be compared.
type InputKey struct {
	recipe, column, source, name string
	size                         int64
	seed                         uint64
}

// KeyOf returns the key of an input.
func KeyOf(in problem.Input) InputKey {
	return InputKey{in.Recipe.String(), in.Column, in.Source, in.Name, in.Size, in.Seed}
}

// A Landmark is a configuration that the search found. One that is not kept is
// no longer trained on, but still belongs to the oracle.
type Landmark struct {
	Configuration *Configuration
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

	// Slow says that the problem's latest runs were treated as dear.
	Slow bool

	// runs holds the results that a model would be told, in order, and elsewhere those
	// that were not made here. modelled is nil after a change to either.
	runs      []run
	elsewhere []bayes.Result
	modelled  *modelled

	byInput map[InputKey]*Observation
	// failing holds the observations with failures, and ruledOut what follows
	// from them; nil if that has to be found again.
	failing  []*Observation
	ruledOut map[*Configuration]Failure
	// otherCores is the number of cores of the latest run that was left out for it, or 0.
	otherCores int
	// roles holds that of every stored input, usable today or not.
	roles map[InputKey]problem.Role
}

// Dear reports whether a model picks each run, and its estimates are learned from.
func (h *History) Dear() bool { return h.Space.Dear || h.Slow }

// Observed returns what was measured on an input, or nil.
func (h *History) Observed(in problem.Input) *Observation { return h.byInput[KeyOf(in)] }

// Add files an observation under its role, or joins it to an earlier one of the
// same input.
func (h *History) Add(o *Observation) {
	filed := h.file(o.Input, o.Role)
	filed.Attributes = o.Attributes
	if o.Role == problem.Training || len(o.Failed()) > 0 {
		h.modelled = nil
	}
	for _, c := range o.Configurations() {
		h.addResult(filed, c, o.Results[c])
	}
}

func (h *History) file(in problem.Input, role problem.Role) *Observation {
	if filed := h.Observed(in); filed != nil {
		return filed
	}
	if h.byInput == nil {
		h.byInput = map[InputKey]*Observation{}
	}
	filed := &Observation{Input: in, Role: role, Results: map[*Configuration]*worker.Result{}}
	h.byInput[KeyOf(in)] = filed
	if role == problem.Training {
		h.Training = append(h.Training, filed)
	} else {
		h.Validation = append(h.Validation, filed)
	}
	return filed
}

// addResult joins a result to the earlier ones of its configuration on an input.
func (h *History) addResult(o *Observation, c *Configuration, r *worker.Result) {
	h.noteFailure(o, c, r)
	// Of validation, only failures are known to the model.
	if !h.Space.GoodBaselines && (o.Role == problem.Training || r.Status.Failed()) {
		h.runs = append(h.runs, run{o, c, r})
	}
	switch earlier := o.Results[c]; {
	case earlier == nil:
		o.Results[c] = r
	case earlier.Status.Failed() && !h.Space.Mends, earlier.Status == problem.OK && r.Status == problem.CutOff:
		// The earlier one stands.
	case earlier.Status == r.Status && !r.Status.Failed():
		o.Results[c] = &worker.Result{
			Status: r.Status, Fitness: slices.Concat(earlier.Fitness, r.Fitness), Accuracy: slices.Concat(earlier.Accuracy, r.Accuracy),
		}
	default:
		o.Results[c] = r
	}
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

// Candidates returns the configurations worth measuring: the baselines, the
// shipped ones and the landmarks that are kept.
func (h *History) Candidates() []*Configuration {
	return slices.DeleteFunc(h.Contenders(), func(c *Configuration) bool { return slices.Contains(h.Landmarks, Landmark{c, false}) })
}

// Contenders returns the configurations among which the oracle is picked: the
// candidates, and the landmarks that were dropped.
func (h *History) Contenders() []*Configuration {
	all := slices.Clone(h.Space.always)
	if h.Prior != nil {
		all = append(all, h.Prior.configurations...)
	}
	for _, l := range h.Landmarks {
		all = append(all, l.Configuration)
	}
	return h.Usable(all)
}

// Usable returns each of the configurations once, without those that are not
// admitted or are ruled out.
func (h *History) Usable(configurations []*Configuration) []*Configuration {
	var list []*Configuration
	for _, c := range configurations {
		if c.Admitted && !h.RuledOut(c) && !slices.Contains(list, c) {
			list = append(list, c)
		}
	}
	return list
}
