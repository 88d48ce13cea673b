package campaign

import (
	"fmt"

	"github.com/attune/attune/internal/table"
	"github.com/attune/attune/problem"
)

const (
	// A problem is given up after this many inputs in a row on which nothing
	// ran, if nothing ever did.
	mostLostInputs = 3
	// Until something has run, this many random configurations join each race.
	substitutesPerRace = 4
)

// substitutes returns random configurations to try beside the candidates, where
// all of those have failed so far or none is allowed, and the space has others.
func (c *Campaign) substitutes() []*table.Configuration {
	if c.Space.Whole || c.lost == 0 && len(c.Candidates()) > 0 {
		return nil
	}
	var found []problem.Configuration
	for range substitutesPerRace {
		if values, ok := c.Space.Search.Random(c.rng); ok {
			found = append(found, values)
		}
	}
	return c.Usable(c.Space.Configurations(found))
}

// judgeSubstitutes makes landmarks of those that ran on o, and returns an error if
// it is time to give up.
func (c *Campaign) judgeSubstitutes(o *table.Observation, substitutes []*table.Configuration) error {
	if len(o.Failed()) > 0 && !c.AnyRan() {
		c.lost++
		if c.lost < mostLostInputs {
			return nil
		}
		return c.AllFailed()
	}
	c.lost = 0
	for _, s := range substitutes {
		if r := o.Results[s]; r != nil && r.Status == problem.OK {
			if err := c.adopt(s); err != nil {
				return err
			}
		}
	}
	return nil
}

// noCandidates says why there is nothing to run.
func (c *Campaign) noCandidates() error {
	if err := c.AllFailed(); err != nil {
		return err
	}
	name := c.Space.Problem.Name
	if failures := c.Failures(); len(failures) > 0 {
		f := failures[0]
		return fmt.Errorf("problem %q: all %d configurations failed; for instance %s on %s: %s: %s", name, len(failures), f.Configuration, f.Input, f.Status, f.Message)
	}
	return fmt.Errorf("problem %q: its constraints allow no configuration", name)
}
