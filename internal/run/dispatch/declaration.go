// Package dispatch is where a problem is declared, and how a call gets the plan
// that the predictor in use chooses for it.
//
// One [Declaration] serves the dispatcher and Explain through [Problem.Choose],
// and the tuner and the generator through package define.
package dispatch

import "slices"

// A Declaration says what is known of a call C, and what may be chosen for it.
// Stored measurements and generated predictors go by the names in it.
type Declaration[C any] struct {
	Attributes []Attribute[C]
	// Algorithms holds the values of the first parameter, "algorithm", and
	// Parameters the parameters that follow it.
	Algorithms []string
	Parameters []Parameter
	// Finish, unless nil, completes the plan once the parameters are set. It is
	// given an index into Algorithms.
	Finish func(algorithm int)
	// Fallback is the ranking that stands when there is no usable predictor,
	// and that ends every other. Its last configuration must always apply.
	Fallback []Configuration
}

// An Algorithm is a row in a problem's table of algorithms.
//
// Where a program may list the names and never run the code, as with any problem of
// palgo itself, make T an interface: the linker drops methods that are not called,
// but keeps every function in a table.
type Algorithm[T any] struct {
	Name string
	Code T
}

// Names returns the [Declaration.Algorithms] of a table.
func Names[T any](table []Algorithm[T]) []string {
	names := make([]string, len(table))
	for i := range table {
		names[i] = table[i].Name
	}
	return names
}

// A Kind says what values an attribute takes.
type Kind uint8

// The kinds of attribute.
const (
	Number Kind = iota // any number
	Ratio              // a number that matters by its ratios
	Whole              // an integer
	Count              // an integer that matters by its ratios, such as a length
	Flag               // 0 or 1: see [Bit]
	Enum               // an index into the attribute's Values
)

// An Attribute is a property of a call C.
type Attribute[C any] struct {
	Name   string
	Kind   Kind
	Values []string
	// Levels is 0 for a free attribute. A sampled one has the levels 1 to
	// Levels, each dearer and more exact than the one before.
	Levels int
	// Of computes the attribute. The call, and what it points to, may be on the
	// caller's stack: Of must not keep them or pass them to a goroutine.
	Of func(c *C, level int) float64
}

// Bit returns the value of an attribute of the kind [Flag].
func Bit(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

// A Parameter is something to choose. Its value is an int: an index into Values
// if it has those, 0 or 1 if it is a Switch, and else from Least to Most.
type Parameter struct {
	Name                 string
	Values               []string
	Switch               bool
	Default, Least, Most int
	// Log says that a number matters by its ratios.
	Log bool
	// Primary marks an enum or a switch whose every value is always measured.
	Primary bool
	// When limits the parameter to configurations in which all the conditions hold.
	When []Condition
	// Set, unless nil, puts the value into the plan. Where the parameter is not
	// in effect it is not called, unless Shared says that other algorithms
	// use the default.
	Set    func(value int)
	Shared bool
}

// allows reports whether a value is in the parameter's domain.
func (p *Parameter) allows(value int) bool {
	switch {
	case p.Values != nil:
		return value >= 0 && value < len(p.Values)
	case p.Switch:
		return value == 0 || value == 1
	}
	return value >= p.Least && value <= p.Most
}

// Into returns a [Parameter.Set] that stores the value in a field of the plan.
func Into[T ~int | ~uint8](field *T) func(int) {
	return func(value int) { *field = T(value) }
}

// Is returns a [Parameter.Set] that stores whether the value is the given one.
func Is(want int, field *bool) func(int) {
	return func(value int) { *field = value == want }
}

// A Condition holds where an earlier enum parameter has one of the values.
type Condition struct {
	Parameter string
	Values    []string
}

// When returns the one condition that an enum parameter has one of the values.
func When(parameter string, values ...string) []Condition {
	return []Condition{{parameter, values}}
}

// For returns the one condition that the algorithm is one of those named.
func For(algorithms ...string) []Condition { return When(algorithmParameter, algorithms...) }

const algorithmParameter = "algorithm"

// A Configuration names an algorithm, and gives values to some parameters. The
// others take their defaults.
type Configuration struct {
	Algorithm string
	Settings  []Setting
}

// A Setting is the value of one [Parameter].
type Setting struct {
	Name  string
	Value int
}

// Use returns the configuration of an algorithm at its defaults.
func Use(algorithm string) Configuration { return Configuration{Algorithm: algorithm} }

// With returns c with a value for one more parameter.
func (c Configuration) With(parameter string, value int) Configuration {
	c.Settings = append(slices.Clip(c.Settings), Setting{parameter, value})
	return c
}
