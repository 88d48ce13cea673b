package table

import (
	"fmt"
	"maps"
	"slices"

	"github.com/attune/attune/internal/measure/worker"
	"github.com/attune/attune/problem"
)

// A Failure is a run that went wrong. It rules its configuration out, unless
// the input is to blame.
type Failure struct {
	Configuration string `json:"configuration"`
	Status        string `json:"status"`
	Message       string `json:"message"`
	Input         string `json:"input"`
}

func (o *Observation) failure(c *Configuration) Failure {
	r := o.Results[c]
	return Failure{Configuration: c.text, Status: r.Status.String(), Message: r.Message, Input: worker.Label(o.Input)}
}

// Failed returns the configurations that failed on o, in the order of their texts.
func (o *Observation) Failed() []*Configuration {
	failed := map[*Configuration]bool{}
	for c, r := range o.Results {
		if r.Status.Failed() {
			failed[c] = true
		}
	}
	return sorted(failed)
}

// Faulty reports whether o's input is to blame for the failures on it, since
// nothing has run there.
func (s *Space) Faulty(o *Observation) bool { return s.Mends && !o.Ran() && len(o.Failed()) > 0 }

// noteFailure keeps track of the failures, before a result is added. Where a
// configuration now runs on a faulty input on which it had failed, the fault has
// been mended, and what else failed there is forgotten.
func (h *History) noteFailure(o *Observation, c *Configuration, r *worker.Result) {
	if earlier := o.Results[c]; earlier != nil && earlier.Status.Failed() && r.Status == problem.OK && h.Space.Faulty(o) {
		maps.DeleteFunc(o.Results, func(_ *Configuration, r *worker.Result) bool { return r.Status.Failed() })
	}
	switch {
	case slices.Contains(h.failing, o):
		h.ruledOut = nil
	case r.Status.Failed():
		h.failing, h.ruledOut = append(h.failing, o), nil
	}
}

func (h *History) blamed() map[*Configuration]Failure {
	if h.ruledOut != nil {
		return h.ruledOut
	}
	h.ruledOut = map[*Configuration]Failure{}
	for _, o := range slices.Backward(h.failing) {
		if h.Space.Faulty(o) {
			continue
		}
		for _, c := range o.Failed() {
			h.ruledOut[c] = o.failure(c)
		}
	}
	return h.ruledOut
}

// RuledOut reports whether a configuration has failed through its own fault.
func (h *History) RuledOut(c *Configuration) bool {
	_, failed := h.blamed()[c]
	return failed
}

// Failures lists the configurations that are ruled out.
func (h *History) Failures() []Failure {
	var all []Failure
	for _, c := range sorted(h.blamed()) {
		all = append(all, h.blamed()[c])
	}
	if h.Dear() {
		return all // its runs are cut off soon, and may just be slow
	}
	return append(all, h.unfinished()...)
}

// unfinished lists the configurations that were cut off on every input, as one
// that hangs is beside one that works.
func (h *History) unfinished() []Failure {
	const leastCutOffs = 3
	cutOff, finished := map[*Configuration][]*Observation{}, map[*Configuration]bool{}
	for _, o := range slices.Concat(h.Training, h.Validation) {
		for c, r := range o.Results {
			if r.Status == problem.CutOff {
				cutOff[c] = append(cutOff[c], o)
			} else if r.Status != problem.NotApplicable {
				finished[c] = true
			}
		}
	}
	var all []Failure
	for _, c := range sorted(cutOff) {
		if on := cutOff[c]; len(on) >= leastCutOffs && !finished[c] {
			f := on[0].failure(c)
			f.Message = fmt.Sprintf("no answer in time on any of %d inputs", len(on))
			all = append(all, f)
		}
	}
	return all
}

// FailedInputs gives one failure for each input that is to blame.
func (h *History) FailedInputs() []Failure {
	var all []Failure
	for _, o := range h.failing {
		if h.Space.Faulty(o) {
			all = append(all, o.failure(o.Failed()[0]))
		}
	}
	return all
}

// AnyRan reports whether something has run on a training input.
func (h *History) AnyRan() bool { return slices.ContainsFunc(h.Training, (*Observation).Ran) }

// AllFailed returns an error that shows why, if runs were tried and all failed.
func (h *History) AllFailed() error {
	if len(h.failing) == 0 || h.AnyRan() {
		return nil
	}
	failed := map[*Configuration]bool{}
	for _, o := range h.failing {
		for _, c := range o.Failed() {
			failed[c] = true
		}
	}
	failures := append(h.Failures(), h.FailedInputs()...)
	if len(failures) == 0 {
		return nil
	}
	f := failures[0]
	return fmt.Errorf("problem %q: all %d configurations failed; for instance %s on %s: %s: %s",
		h.Space.Problem.Name, len(failed), f.Configuration, f.Input, f.Status, f.Message)
}
