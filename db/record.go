package db

import (
	"errors"
	"fmt"

	"github.com/attune/attune/internal/run/finite"
	"github.com/attune/attune/problem"
)

// A Record is an input with news about it. The same input may come in any
// number of records, each time with the same role and fold.
type Record struct {
	problem.Input
	Role problem.Role
	Fold int // from 1; 0 for none
	// Readings replace what the host has for the same attributes and levels.
	// An attribute that is never given is missing.
	Readings  []Reading
	StepCosts []StepCost
	// Results are appended, so a repeat is one more Result.
	Results []Result
}

// A Reading is the value of an attribute at one level.
type Reading struct {
	Attribute string
	Level     int           // 0 for a free attribute, else from 1
	Value     problem.Value // not set if it was paid for, and still is missing
	Cost      float64       // in the unit of the fitness
}

// A StepCost is what a [Step] cost on an input, in the unit of the fitness.
type StepCost struct {
	Step string
	Cost float64
}

// A Result is the outcome of running one configuration once.
type Result struct {
	// Configuration is stored as [problem.Spec.Complete] makes it.
	Configuration problem.Configuration
	Revision      int
	Status        problem.Status
	Fitness       float64  // finite if Status is OK or CutOff, and ignored otherwise
	Accuracy      *float64 // nil if it was not measured
	Message       string   // why it failed
}

func (r *Result) hasFitness() bool { return r.Status == problem.OK || r.Status == problem.CutOff }

func checkCost(what, name string, cost float64) error {
	if !finite.Is(cost) || cost < 0 {
		return fmt.Errorf("%s %q: its cost is %v, not a finite number from 0", what, name, cost)
	}
	return nil
}

func (r *Record) label() string {
	if r.Name != "" {
		return fmt.Sprintf("%q", r.Name)
	}
	return fmt.Sprintf("{%v} of size %d and seed %d", r.Recipe, r.Size, r.Seed)
}

func (r *Record) check() error {
	switch {
	case r.Size < 0:
		return errors.New("its size is negative")
	case r.Role > problem.Validation:
		return fmt.Errorf("its role is %d, neither training nor validation", r.Role)
	case r.Fold < 0:
		return fmt.Errorf("its fold is %d, which is negative", r.Fold)
	}
	return nil
}

// checkReading returns the attribute that r is a valid reading of.
func (c *catalog) checkReading(r Reading) (*field, error) {
	f := c.attributes[r.Attribute]
	if f == nil {
		return nil, fmt.Errorf("there is no attribute %q", r.Attribute)
	}
	if least := min(1, f.Levels); r.Level < least || r.Level > f.Levels {
		return nil, fmt.Errorf("attribute %q has the levels %d to %d, not %d", f.Name, least, f.Levels, r.Level)
	}
	if r.Value.Kind() != 0 {
		if err := f.domain.Check(r.Value); err != nil {
			return nil, fmt.Errorf("attribute %w", err)
		}
	}
	return f, checkCost("attribute", f.Name, r.Cost)
}

// checkStepCost returns the id of the step that s is a valid cost of.
func (c *catalog) checkStepCost(s StepCost) (int64, error) {
	id, ok := c.stepIDs[s.Step]
	if !ok {
		return 0, fmt.Errorf("there is no step %q", s.Step)
	}
	return id, checkCost("step", s.Step, s.Cost)
}

func (c *catalog) checkResult(r *Result) error {
	switch {
	case r.Status > problem.OutOfMemory:
		return fmt.Errorf("status %d is unknown", r.Status)
	case r.hasFitness() && !finite.Is(r.Fitness):
		return fmt.Errorf("fitness %q is %v, not a finite number", c.spec.Fitness.Name, r.Fitness)
	case r.Accuracy == nil:
	case c.spec.Accuracy == nil:
		return errors.New("an accuracy is given, but the problem has none")
	case !finite.Is(*r.Accuracy):
		return fmt.Errorf("accuracy %q is %v, not a finite number", c.spec.Accuracy.Name, *r.Accuracy)
	}
	return nil
}
