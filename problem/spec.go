package problem

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/attune/attune/internal/run/finite"
)

// A Field is the name and the domain of an attribute or a parameter.
type Field struct {
	Name string
	Kind Kind
	// Values lists the values of an enum.
	Values []string
	// Min and Max bound a number, inclusively. Both zero means no bounds,
	// which only an attribute may have.
	Min, Max float64
	// Log says that a number matters by its ratios, as sizes do.
	Log bool
}

// An Attribute is a property of an input, or of the means allotted to it.
type Attribute struct {
	Field
	// Levels is 0 for an attribute that costs nothing. A sampled attribute has
	// the levels 1 to Levels, each dearer and more exact than the one before.
	Levels int
}

// A Parameter is something to choose.
type Parameter struct {
	Field
	// Default is the value in use today. It is measured first, and validation
	// compares with it. If it is not set, tuning starts from the first value of
	// an enum, false, or the middle of the range.
	Default Value
	// When limits the parameter to configurations in which all the conditions
	// hold. They may only name parameters that are declared earlier.
	When []Condition
	// Primary marks an enum or bool whose every value is always measured, in
	// each combination with the other primary parameters.
	Primary bool
}

// A Condition holds when the named parameter has one of the values.
type Condition struct {
	Parameter string
	In        []Value
}

// Is returns the one condition that an enum parameter has one of the values.
func Is(parameter string, values ...string) []Condition {
	c := Condition{Parameter: parameter}
	for _, v := range values {
		c.In = append(c.In, EnumValue(v))
	}
	return []Condition{c}
}

// A Goal says which way a fitness is better.
type Goal uint8

// The goals.
const (
	Minimise Goal = iota
	Maximise
)

// Fitness names the number by which configurations are judged.
type Fitness struct {
	Name string
	Unit string
	Goal Goal
}

// The fitnesses that the tuner measures itself, each of one call.
var (
	// Time, the default, is the time that passes.
	Time = Fitness{Name: "time", Unit: "s"}
	// CPUTime is the time that all processors together work.
	CPUTime = Fitness{Name: "cpu", Unit: "s"}
	// PeakMemory is the most that the heap and the stacks grow.
	PeakMemory = Fitness{Name: "memory", Unit: "B"}
	// Allocations counts the objects that are put on the heap.
	Allocations = Fitness{Name: "allocations"}
)

func (f Fitness) measured() bool {
	return f == Time || f == CPUTime || f == PeakMemory || f == Allocations
}

// Accuracy is a second measure of a result, for problems that trade it for
// fitness. Higher is better.
type Accuracy struct {
	Name string
	// Threshold is the least accuracy that counts as met.
	Threshold float64
	// Satisfaction is the share of inputs on which it must be met; 0 means 0.95.
	Satisfaction float64
}

// AlgorithmParameter is the name of the enum parameter, if a problem has it,
// by which runs are restricted and results are grouped.
const AlgorithmParameter = "algorithm"

// A Spec describes a problem without its code. It is what the database stores.
type Spec struct {
	Name       string
	Fitness    Fitness
	Accuracy   *Accuracy // nil if every result is exact
	Attributes []Attribute
	Parameters []Parameter
}

// Bounded reports whether the field has a range.
func (f Field) Bounded() bool { return f.Min != 0 || f.Max != 0 }

// Check returns an error that names the field unless v is in its domain.
func (f Field) Check(v Value) error {
	switch x := v.Float(); {
	case v.kind != f.Kind:
		return fmt.Errorf("%q is of kind %v, but %v is of kind %v", f.Name, f.Kind, v, v.kind)
	case f.Kind == Enum && !slices.Contains(f.Values, v.text):
		return fmt.Errorf("%q has no value %q; its values are %q", f.Name, v.text, f.Values)
	case f.Kind == Enum || f.Kind == Bool:
		return nil
	case !finite.Is(x):
		return fmt.Errorf("%q is %v, not a finite number", f.Name, x)
	case f.Bounded() && (x < f.Min || x > f.Max):
		return fmt.Errorf("%q is %v, outside its range %v to %v", f.Name, v, f.Min, f.Max)
	}
	return nil
}

// Number returns v as learners see it: a number as it is, a bool as 0 or 1, an
// enum value as its index. It is NaN if v is not set or not among the values.
func (f Field) Number(v Value) float64 {
	switch v.kind {
	case 0:
		return math.NaN()
	case Enum:
		if i := slices.Index(f.Values, v.text); i >= 0 {
			return float64(i)
		}
		return math.NaN()
	}
	return v.Float()
}

// Value is the inverse of Number. It gives the zero Value for a NaN, an
// infinity and an index that no enum value has.
func (f Field) Value(x float64) Value {
	switch {
	case !finite.Is(x):
	case f.Kind == Int:
		return IntValue(int64(math.Round(x)))
	case f.Kind == Float:
		return FloatValue(x)
	case f.Kind == Bool:
		return BoolValue(x != 0)
	case x >= 0 && x < float64(len(f.Values)):
		return EnumValue(f.Values[int(x)])
	}
	return Value{}
}

func (f Field) validate() error {
	switch {
	case f.Name == "":
		return errors.New("it has no name")
	case f.Kind < Int || f.Kind > Enum:
		return errors.New("it has no kind")
	case f.Kind == Enum && len(f.Values) == 0:
		return errors.New("an enum needs values")
	case f.Kind != Enum && len(f.Values) > 0:
		return errors.New("only an enum has values")
	case len(slices.Compact(slices.Sorted(slices.Values(f.Values)))) != len(f.Values):
		return errors.New("a value is listed twice")
	case !(f.Min <= f.Max) || math.IsInf(f.Max-f.Min, 0):
		return fmt.Errorf("%v to %v is not a finite range", f.Min, f.Max)
	}
	return nil
}

func (p Parameter) validate(earlier []Parameter) error {
	if err := p.Field.validate(); err != nil {
		return err
	}
	number := p.Kind == Int || p.Kind == Float
	switch {
	case number && !p.Bounded():
		return errors.New("a number needs a range")
	case number && p.Log && p.Min <= 0:
		return errors.New("a logarithmic range must start above 0")
	case number && p.Primary:
		return errors.New("only an enum or a bool can be primary")
	}
	if err := p.Check(p.Start()); err != nil {
		return fmt.Errorf("its default: %w", err)
	}
	for _, c := range p.When {
		i := slices.IndexFunc(earlier, func(q Parameter) bool { return q.Name == c.Parameter })
		if i < 0 {
			return fmt.Errorf("its condition names %q, which is not declared before it", c.Parameter)
		}
		for _, v := range c.In {
			if err := earlier[i].Check(v); err != nil {
				return fmt.Errorf("its condition: %w", err)
			}
		}
	}
	return nil
}

// Validate returns the first mistake in s.
func (s *Spec) Validate() error {
	if s.Name == "" {
		return errors.New("a problem needs a name")
	}
	if s.Fitness.Name == "" {
		return fmt.Errorf("problem %q: its fitness needs a name", s.Name)
	}
	if a := s.Accuracy; a != nil && (math.IsNaN(a.Threshold) || !(a.Satisfaction >= 0 && a.Satisfaction <= 1)) {
		return fmt.Errorf("problem %q: accuracy needs a threshold, and a satisfaction between 0 and 1", s.Name)
	}
	for i, a := range s.Attributes {
		err := a.validate()
		if a.Levels < 0 {
			err = errors.New("its number of levels is negative")
		}
		if slices.ContainsFunc(s.Attributes[:i], func(b Attribute) bool { return b.Name == a.Name }) {
			err = errors.New("it is declared twice")
		}
		if err != nil {
			return fmt.Errorf("problem %q, attribute %q: %w", s.Name, a.Name, err)
		}
	}
	for i, p := range s.Parameters {
		err := p.validate(s.Parameters[:i])
		if slices.ContainsFunc(s.Parameters[:i], func(q Parameter) bool { return q.Name == p.Name }) {
			err = errors.New("it is declared twice")
		}
		if err != nil {
			return fmt.Errorf("problem %q, parameter %q: %w", s.Name, p.Name, err)
		}
	}
	return nil
}

// A Reading is one attribute at one sampling level: a column of the table
// that learners see.
type Reading struct {
	Attribute int // index into Spec.Attributes
	Level     int // 0 for a free attribute
}

// Readings lists every attribute at each of its levels, in declared order.
func (s *Spec) Readings() []Reading {
	var all []Reading
	for i, a := range s.Attributes {
		for level := min(1, a.Levels); level <= a.Levels; level++ {
			all = append(all, Reading{i, level})
		}
	}
	return all
}
