package call

import (
	"slices"
	"strconv"
	"strings"
	"sync"
)

// An Option is what a palgo.Option holds. Its fields are unexported so that it
// stays opaque to users.
type Option = struct {
	kind     Kind
	n        int
	x        float64
	name     string
	decision *Decision
}

// A Kind is a kind of option, or a set of them.
type Kind uint16

// The kinds of option.
const (
	Workers Kind = 1 << iota
	MaxScratch
	Descending
	Reproducible
	Algorithm
	Explain
	Accuracy
	Concurrent

	// Common holds the options that every tuned call takes.
	Common = Workers | MaxScratch | Algorithm | Explain
)

var kindNames = [...]string{"Workers", "MaxScratch", "Descending", "Reproducible", "Algorithm", "Explain", "Accuracy", "Concurrent"}

// NewOption returns an option of one kind, which uses at most one of the values.
func NewOption(kind Kind, n int, name string, decision *Decision) Option {
	return Option{kind: kind, n: n, name: name, decision: decision}
}

// NewAccuracy returns an option of the kind Accuracy.
func NewAccuracy(target float64) Option { return Option{kind: Accuracy, x: target} }

// A Family is a set of calls that take the same options.
type Family struct {
	Takes Kind
	// Algorithms holds the lists of names that the option Algorithm may give.
	Algorithms [][]string
}

// Resolve returns the options of a call to the named function, with the
// process-wide defaults applied. O is palgo.Option. It panics on an option or an
// algorithm that is foreign to the family, and otherwise allocates nothing.
func Resolve[O ~Option](function string, f *Family, opts []O) Options {
	o := Defaults()
	if len(opts) > 0 {
		Apply(&o, function, f, opts)
	}
	return o
}

// Apply is Resolve with o in place of the defaults.
func Apply[O ~Option](o *Options, function string, f *Family, opts []O) {
	for i := range opts {
		opt := Option(opts[i])
		if opt.kind&^f.Takes != 0 {
			refuse(function, opt.kind)
		}
		switch opt.kind {
		case Workers:
			o.Workers = opt.n
		case MaxScratch:
			o.MaxScratch = opt.n
		case Descending:
			o.Descending = true
		case Concurrent:
			o.Concurrent = true
		case Reproducible:
			o.Reproducible = true
		case Algorithm:
			f.check(function, opt.name)
			o.Algorithm = opt.name
		case Explain:
			o.Explain = opt.decision
		case Accuracy:
			o.Accuracy, o.HasAccuracy = opt.x, true
		}
	}
}

// Only reports whether all options are of these kinds.
func Only[O ~Option](kinds Kind, opts []O) bool {
	for i := range opts {
		if Option(opts[i]).kind&^kinds != 0 {
			return false
		}
	}
	return true
}

func refuse(function string, kind Kind) {
	for i, name := range kindNames {
		if kind == 1<<i {
			panic("palgo: " + function + " does not take the option " + name)
		}
	}
}

// check panics unless the family has the algorithm.
func (f *Family) check(function, algorithm string) {
	for _, names := range f.Algorithms {
		if slices.Contains(names, algorithm) {
			return
		}
	}
	var known []string
	for _, names := range f.Algorithms {
		for _, name := range names {
			if !slices.Contains(known, name) {
				known = append(known, name)
			}
		}
	}
	panic("palgo: " + function + ": unknown algorithm " + strconv.Quote(algorithm) + "; there are " + strings.Join(known, ", "))
}

// An offer is a problem's name, and the names of its algorithms.
type offer struct {
	problem    string
	algorithms []string
}

var (
	offering sync.Mutex
	offers   []offer
)

// Offer lets palgo.Algorithms list a problem's algorithms, without linking their
// code. The problem's package calls it from init.
func Offer(problem string, algorithms []string) {
	offering.Lock()
	defer offering.Unlock()
	offers = append(offers, offer{problem, algorithms})
}

// Offered returns what Offer was given for a problem, or nil.
func Offered(problem string) []string {
	offering.Lock()
	defer offering.Unlock()
	for _, o := range offers {
		if o.problem == problem {
			return o.algorithms
		}
	}
	return nil
}
