package problem

import (
	"errors"
	"fmt"
	"slices"
)

// A Sweep tunes parameters that matter in one step only, on a small measurement of
// that step. Where runs are quick it comes before all races, and what it finds takes the place of the
// parameters' defaults on that host.
type Sweep struct {
	// Parameters are tuned one after the other, each over its whole range.
	Parameters []string
	// Base is a configuration in which they are in effect.
	Base Configuration
	// Inputs are a few on which the step is quick. Their seeds are drawn anew.
	Inputs []Input
	// Varies says that the best values depend on the input, so that the search
	// for landmarks goes on changing them.
	Varies bool
}

func (w *Sweep) validate(s *Spec) error {
	if len(w.Inputs) == 0 {
		return errors.New("it has no inputs")
	}
	if err := s.Check(w.Base); err != nil {
		return err
	}
	base := s.Complete(w.Base)
	for _, name := range w.Parameters {
		if !slices.ContainsFunc(s.Parameters, func(p Parameter) bool { return p.Name == name && p.InEffect(base) }) {
			return fmt.Errorf("there is no parameter %q in effect in %v", name, base)
		}
	}
	return nil
}
