// Package registry is where dispatchers get their predictors. Generated code
// fills it, and so do model files and the installer.
package registry

import (
	"slices"
	"sync"
)

// A Predictor is one problem's model as generated code states it. Everything is
// named in text, so that the code outlives changes to the algorithms.
type Predictor struct {
	Problem string
	Learner string
	// Host is the fingerprint of the machine it was trained on, CPU that
	// machine's processor, and Hardware the rest of it as machine.Hardware writes it.
	Host, CPU, Hardware string
	// Attributes names the columns that Choose may ask for: "size" is a free
	// attribute, "range@2" a sampled one at level 2, and "type:int32,int64" an
	// enum, whose values are given to Choose as indices into that list.
	Attributes []string
	// Configurations holds texts such as "algorithm=radix bits=11".
	Configurations []string
	// Rankings holds orders of Configurations, best first.
	Rankings [][]uint16
	// Choose returns an index into Rankings. It must not keep its argument.
	Choose func(attribute func(column int) float64) int
}

// A Home is where a predictor comes from. A later home overrules an earlier
// one, whatever the order in which they were filled.
type Home uint8

// The homes.
const (
	Shipped Home = iota
	Generated
	Environment // the model file that ATTUNE_MODEL names
	Loaded
)

var homeNames = [...]string{"shipped", "generated", "loaded", "loaded"}

// An Entry is a registered predictor. It is never changed.
type Entry struct {
	Predictor
	home Home
	file string
}

// Home returns where e comes from.
func (e *Entry) Home() Home { return e.home }

var (
	writing  sync.Mutex
	entries  []*Entry
	watchers []*watcher
)

// Put files p under a home, in place of the one there for the same problem and
// host. Like all changes, it is safe while other goroutines dispatch.
func Put(home Home, p Predictor) {
	replace(func(e *Entry) bool { return e.home == home && e.Problem == p.Problem && e.Host == p.Host }, &Entry{p, home, ""})
}

// ShippedOf returns the predictor that palgo comes with for a problem, if this
// program has it.
func ShippedOf(problem string) (Predictor, bool) {
	writing.Lock()
	defer writing.Unlock()
	for _, e := range entries {
		if e.Problem == problem && e.home == Shipped {
			return e.Predictor, true
		}
	}
	return Predictor{}, false
}

// Remove takes a problem's predictors out of a home.
func Remove(home Home, problem string) {
	replace(func(e *Entry) bool { return e.home == home && e.Problem == problem })
}

// Fill replaces all that a home holds with the predictors of a model file.
func Fill(home Home, file string, predictors []Predictor) {
	added := make([]*Entry, len(predictors))
	for i, p := range predictors {
		added[i] = &Entry{p, home, file}
	}
	replace(func(e *Entry) bool { return e.home == home }, added...)
}

// SetAside empties a home, for a test. restore gives it back just what it held.
func SetAside(home Home) (restore func()) {
	var held []*Entry
	inHome := func(e *Entry) bool { return e.home == home }
	replace(func(e *Entry) bool {
		if inHome(e) {
			held = append(held, e)
		}
		return inHome(e)
	})
	return func() { replace(inHome, held...) }
}

func replace(goes func(*Entry) bool, added ...*Entry) {
	writing.Lock()
	defer writing.Unlock()
	entries = append(slices.DeleteFunc(entries, goes), added...)
	for _, w := range watchers {
		w.refresh()
	}
}
