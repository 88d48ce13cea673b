// Package call holds what passes between palgo's wrappers and the dispatchers:
// the options of one call, and the account of what was decided.
package call

import (
	"math"
	"sync/atomic"
)

// Unlimited is the MaxScratch of a call without a cap.
const Unlimited = math.MaxInt

// Options are the options of one call, with the process-wide defaults applied.
type Options struct {
	// Workers is the most workers to use; 0 means GOMAXPROCS.
	Workers int
	// MaxScratch caps extra memory, in bytes. 0 allows none.
	MaxScratch int
	Descending bool
	// Reproducible asks for a result that depends on neither the number of
	// workers nor the predictor.
	Reproducible bool
	// Accuracy is the accuracy asked of an approximate algorithm, if HasAccuracy.
	HasAccuracy bool
	Accuracy    float64
	// Algorithm overrules the predictor where it is applicable. It may name an
	// algorithm of a related problem, which is not applicable.
	Algorithm string
	// Explain, if not nil, is to be overwritten with the decision.
	Explain *Decision
	// Fixed, if not nil, stands in for the prediction in a sort of strings or
	// records, and changes nothing else. It must apply. Training sets it, and
	// calls made on the way do not inherit it.
	Fixed *Configuration
}

// A Configuration is one way to run a sort of strings or records.
type Configuration struct {
	Algorithm string
	// Grain is the least work that is worth a worker, or 0 for one worker.
	Grain int
}

var defaults atomic.Pointer[Options]

// Defaults returns the options of a call that gives none.
func Defaults() Options {
	if o := defaults.Load(); o != nil {
		return *o
	}
	return Options{MaxScratch: Unlimited}
}

// SetDefaults replaces what Defaults returns.
func SetDefaults(o Options) { defaults.Store(&o) }

// A Decision tells what one call did, and why.
type Decision struct {
	// Problem is the name under which the call is tuned.
	Problem string
	// Algorithm is the algorithm that ran.
	Algorithm string
	// Workers is the number of workers that it was given.
	Workers int
	// Parameters is the configuration that ran.
	Parameters []Parameter
	// Attributes holds the attributes that the predictor asked for.
	Attributes []Attribute
	// Model is the predictor that was asked; zero after an early exit.
	Model Model
}

// A Parameter is one setting of a configuration.
type Parameter struct{ Name, Value string }

// An Attribute is a property of the input.
type Attribute struct {
	Name string
	// Level is 0 for a free attribute, else how thoroughly it was sampled.
	Level int
	// Value is a number, 0 or 1 for a bool, or the index of an enum value.
	Value float64
	// Enum is the name of an enum value.
	Enum string
}

// A Model identifies a predictor.
type Model struct {
	// Source is "shipped", "generated", "loaded", or "built-in" for the fixed
	// ranking that stands where there is no predictor.
	Source string
	// File is the model file of a loaded predictor.
	File    string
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
