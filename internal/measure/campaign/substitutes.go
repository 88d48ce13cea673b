package campaign

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/attune/attune/internal/measure/feasible"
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
func (c *Campaign) substitutes() ([]*table.Configuration, error) {
	if c.lost == 0 && len(c.Candidates()) > 0 {
		return nil, nil
	}
	space := feasible.NewSpace(c.Space.Search.Spec.Parameters)
	finder := feasible.Finder{Space: space, Allowed: c.Space.Search.Allowed, Rand: c.rng, Limit: feasible.Checks}
	points, _, err := finder.Find(substitutesPerRace)
	if err != nil {
		return nil, fmt.Errorf("problem %q: %w", c.Space.Problem.Name, err)
	}
	var found []*table.Configuration
	for _, point := range points {
		if k := c.Space.Configuration(space.Configuration(point)); !slices.Contains(c.Candidates(), k) {
			found = append(found, k)
		}
	}
	return c.Usable(found), nil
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
	return cmp.Or(c.AllFailed(), fmt.Errorf("problem %q: every configuration that was tried has failed on some input; see \"attune report\"", c.Space.Problem.Name))
}
