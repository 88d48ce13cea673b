package campaign

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	measure "github.com/attune/attune/internal/measure/worker"
	"github.com/attune/attune/problem"
)

const (
	// A program is given up after this many inputs in a row on which nothing
	// ran, if nothing ever did.
	hopelessInputs = 3
	// Until something has run, this many random configurations join each race.
	gambles = 4
)

// A Failure is a run that went wrong. It rules its configuration out, unless
// every configuration failed on that input of a user's program.
type Failure struct {
	Configuration string `json:"configuration"`
	Status        string `json:"status"`
	Message       string `json:"message"`
	Input         string `json:"input"`
}

// failures returns those on one input, in the order of their configurations.
func (o *Observation) failures() []Failure {
	var all []Failure
	for text, r := range o.Results {
		if r.Status.Failed() {
			all = append(all, Failure{Configuration: text, Status: r.Status.String(), Message: r.Message, Input: measure.Label(o.Input)})
		}
	}
	slices.SortFunc(all, func(a, b Failure) int { return strings.Compare(a.Configuration, b.Configuration) })
	return all
}

// hopeless reports whether the blame for o's failures is the input's.
func (s *Space) hopeless(o *Observation) bool {
	return s.program() && !s.ran(o) && len(o.failures()) > 0
}

// blame rules out the configurations that failed on o.
func (h *History) blame(o *Observation) {
	if h.Space.hopeless(o) {
		return
	}
	for _, f := range o.failures() {
		if h.failed == nil {
			h.failed = map[string]Failure{}
		}
		if _, known := h.failed[f.Configuration]; !known {
			h.failed[f.Configuration] = f
		}
	}
}

// Failures lists the configurations that are ruled out.
func (h *History) Failures() []Failure {
	var all []Failure
	for _, text := range slices.Sorted(maps.Keys(h.failed)) {
		all = append(all, h.failed[text])
	}
	return append(all, h.unfinished()...)
}

// unfinished lists the configurations that were cut off on every input, as one
// that hangs is beside one that works. A user's program may just be slow.
func (h *History) unfinished() []Failure {
	const leastCutOffs = 3
	cutOff, finished := map[string][]*Observation{}, map[string]bool{}
	for _, o := range slices.Concat(h.Training, h.Validation) {
		for text, r := range o.Results {
			if r.Status == problem.CutOff {
				cutOff[text] = append(cutOff[text], o)
			} else if r.Status != problem.NotApplicable {
				finished[text] = true
			}
		}
	}
	var all []Failure
	for _, text := range slices.Sorted(maps.Keys(cutOff)) {
		if on := cutOff[text]; len(on) >= leastCutOffs && !finished[text] && !h.Space.program() {
			all = append(all, Failure{
				Configuration: text, Status: problem.CutOff.String(), Input: measure.Label(on[0].Input),
				Message: fmt.Sprintf("no answer in time on any of %d inputs", len(on)),
			})
		}
	}
	return all
}

// FailedInputs gives one failure for each input on which nothing ran.
func (h *History) FailedInputs() []Failure {
	var all []Failure
	for _, o := range slices.Concat(h.Training, h.Validation) {
		if h.Space.hopeless(o) {
			all = append(all, o.failures()[0])
		}
	}
	return all
}

// barren reports whether nothing has run on any training input.
func (h *History) barren() bool { return !slices.ContainsFunc(h.Training, h.Space.ran) }

// gamble returns random configurations to try beside the candidates, where all
// of those have failed so far and the space has others.
func (c *Campaign) gamble() []string {
	var texts []string
	if c.Space.whole || c.lost == 0 {
		return nil
	}
	for range gambles {
		if configuration, ok := c.Space.search.Random(c.rng); ok && !slices.Contains(texts, configuration.String()) {
			texts = append(texts, configuration.String())
		}
	}
	return texts
}

// reckon makes landmarks of the gambles that ran on o, and returns an error if
// it is time to give up.
func (c *Campaign) reckon(o *Observation, gambled []string) error {
	if !c.barren() || len(o.failures()) == 0 {
		c.lost = 0
		for _, text := range gambled {
			if r := o.Results[text]; r != nil && r.Status == problem.OK {
				if err := c.adopt(text); err != nil {
					return err
				}
			}
		}
		return nil
	}
	if c.lost++; c.lost < hopelessInputs {
		return nil
	}
	return c.allFailed(o.failures())
}

func (c *Campaign) allFailed(failures []Failure) error {
	if len(failures) == 0 {
		return fmt.Errorf("problem %q: its constraints allow no configuration", c.Space.Problem.Name)
	}
	f := failures[0]
	return fmt.Errorf("problem %q: all %d configurations failed; for instance %s on %s: %s: %s",
		c.Space.Problem.Name, len(failures), f.Configuration, f.Input, f.Status, f.Message)
}

// Barren returns an error that shows why, if runs were tried and all failed.
func (c *Campaign) Barren() error {
	if failures := append(c.Failures(), c.FailedInputs()...); c.barren() && len(failures) > 0 {
		return c.allFailed(failures)
	}
	return nil
}
