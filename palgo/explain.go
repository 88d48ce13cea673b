package palgo

import (
	"unsafe"

	"github.com/attune/attune/internal/run/call"
)

// Explain makes the call overwrite *d with what it did. A nil d asks for nothing.
func Explain(d *Decision) Option {
	// The dispatchers cannot import this package, so they fill in a twin of
	// Decision. A test holds the two alike, field for field.
	return Option(call.NewOption(call.Explain, 0, "", (*call.Decision)(unsafe.Pointer(d))))
}

// A Decision tells what one call did, and why. It is for people and logs: which
// parameters and attributes there are changes with the algorithms.
type Decision struct {
	// Problem is the name under which the call is tuned, such as "sort".
	Problem string
	// Algorithm is the algorithm that ran: one of [Algorithms], or the name of
	// a short cut that the call took before it asked the predictor.
	Algorithm string
	// Workers is the number of workers that it was given.
	Workers int
	// Parameters is the configuration that ran.
	Parameters []Parameter
	// Attributes holds what the predictor asked about the input, in that order.
	Attributes []Attribute
	// Model is the predictor that was asked. It is zero after a short cut.
	Model Model
}

// A Parameter is one setting of the configuration in a [Decision].
type Parameter struct{ Name, Value string }

// An Attribute is a property of the input that led to a [Decision].
type Attribute struct {
	Name string
	// Level is 0 for a free attribute, and else how thoroughly it was sampled.
	Level int
	// Value is a number, 0 or 1 for a bool, or the index of an enum value.
	Value float64
	// Enum is the name of an enum value.
	Enum string
}

// A Model identifies the predictor behind a [Decision].
type Model struct {
	// Source is "shipped", "generated", "loaded", or "built-in" for the fixed
	// ranking that stands where no predictor is usable.
	Source string
	// File is the model file of a loaded predictor.
	File string
	// Learner names what made it.
	Learner string
	// Host is the fingerprint of the machine it was trained on, and CPU that
	// machine's processor.
	Host, CPU string
	// SameHost says that this machine is of that kind.
	SameHost bool
	// Outdated says that it was trained on other code: it names algorithms,
	// parameters or values that no longer exist.
	Outdated bool
}
