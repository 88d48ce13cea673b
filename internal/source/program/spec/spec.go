// Package spec reads the TOML file that describes a user's program: its
// commands, attributes, parameters and fitness. It runs nothing, and looks at no
// other file.
package spec

import (
	"fmt"
	"slices"
	"time"

	"github.com/attune/attune/internal/source/written"
	"github.com/attune/attune/model"
	"github.com/attune/attune/problem"
)

// Size limits.
const (
	MaxSize   = 256 << 10 // bytes of a spec
	maxFields = 256       // attributes, and parameters
	maxValues = 1024      // of one attribute or parameter
)

// The placeholders that a spec has without declaring them.
const (
	Input = "input" // the input's file
	Tmp   = "tmp"   // a folder that is empty for each run
	Build = "build" // the folder of the configuration's build
	Seed  = "seed"  // a number that differs from input to input
)

// The metrics that are measured, and not printed by the program.
const (
	Time   = "time"
	CPU    = "cpu"
	Memory = "memory"
)

// IsMeasured reports whether a metric is one of those.
func IsMeasured(metric string) bool { return metric == Time || metric == CPU || metric == Memory }

// Size is the attribute that says how much work an input is. For an input file
// it is the number of bytes, unless it is declared.
const Size = "size"

// A Spec is a checked description of a program.
type Spec struct {
	Name string
	// Command is what is measured. The others may be empty.
	Command, Build, Check, Describe, Generate Command
	// Env is for every command, Stdin and Stdout only for Command.
	Env           []Variable
	Stdin, Stdout Template

	Inputs      []Pattern
	Attributes  []Attribute
	Parameters  []Parameter
	Constraints []model.Constraint
	Fitness     problem.Fitness
	Accuracy    *Accuracy

	// Timeout and MaxOutput are 0 unless the spec sets them.
	Timeout, BuildTimeout time.Duration
	MaxOutput             int64
	// NotApplicable is the exit status with which Command declines an input, or 0.
	NotApplicable int
	Revision      int
	// Sources names the program's files. It is nil unless the spec sets it.
	Sources []Pattern
}

// A Variable is one entry of the environment.
type Variable struct {
	Name  string
	Value Template
}

// A Pattern names files, relative to the spec.
type Pattern struct {
	Glob string
	Line int
}

// An Origin says where an attribute's values come from.
type Origin int

// The origins.
const (
	Drawn    Origin = iota // from its range or its values
	Printed                // by the command Describe
	FileSize               // the bytes of the input's file
)

// An Attribute is a property of the program's inputs.
type Attribute struct {
	problem.Field
	Origin Origin
	// Listed holds the values to draw from, unless it has a range.
	Listed []problem.Value
	// Arguments holds what a value stands for, where that is not its own text.
	Arguments map[problem.Value][]string
}

// A Parameter is something to choose.
type Parameter struct {
	problem.Parameter
	// Arguments holds what a value stands for, where that is not its own text.
	Arguments map[problem.Value][]string
}

// Accuracy is a bound on a second metric.
type Accuracy struct {
	Metric string
	// Sign is 1 if the metric must be at least Bound, and -1 if at most.
	Sign, Bound  float64
	Satisfaction float64
}

// An Error is a mistake in a spec.
type Error struct {
	Line    int // 0 if it concerns the whole file
	Message string
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return e.Message
	}
	return fmt.Sprintf("line %d: %s", e.Line, e.Message)
}

// Attribute returns the attribute of that name, or nil.
func (s *Spec) Attribute(name string) *Attribute {
	if i := slices.IndexFunc(s.Attributes, func(a Attribute) bool { return a.Name == name }); i >= 0 {
		return &s.Attributes[i]
	}
	return nil
}

// Parameter returns the parameter of that name, or nil.
func (s *Spec) Parameter(name string) *Parameter {
	if i := slices.IndexFunc(s.Parameters, func(p Parameter) bool { return p.Name == name }); i >= 0 {
		return &s.Parameters[i]
	}
	return nil
}

// Problem returns the spec in the tuner's terms, where a higher accuracy is
// always better.
func (s *Spec) Problem() problem.Spec {
	p := problem.Spec{Name: s.Name, Fitness: s.Fitness}
	for _, a := range s.Attributes {
		p.Attributes = append(p.Attributes, problem.Attribute{Field: a.Field})
	}
	for _, q := range s.Parameters {
		p.Parameters = append(p.Parameters, q.Parameter)
	}
	if a := s.Accuracy; a != nil {
		p.Accuracy = &problem.Accuracy{Name: a.Metric, Threshold: a.Sign * a.Bound, Satisfaction: a.Satisfaction}
		if a.Sign < 0 {
			p.Accuracy.Name = "-" + a.Metric
		}
	}
	return p
}

// Bind returns what the placeholders of the given attributes and parameters
// stand for.
func (s *Spec) Bind(attributes, parameters problem.Values) Bindings {
	b := Bindings{}
	bind := func(name string, v problem.Value, arguments map[problem.Value][]string) {
		if list, ok := arguments[v]; ok {
			b[name] = list
		} else if v.Kind() != 0 {
			b[name] = []string{written.Text(v)}
		}
	}
	for _, a := range s.Attributes {
		bind(a.Name, attributes.Get(a.Name), a.Arguments)
	}
	for _, p := range s.Parameters {
		bind(p.Name, parameters.Get(p.Name), p.Arguments)
	}
	return b
}
