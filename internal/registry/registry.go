// Package registry is where dispatchers get their predictors. Generated code
// fills it, and so does the installer, from models.
package registry

import "sync"

// A Predictor is one problem's model as generated code states it. Everything is
// named in text, so that the code outlives changes to the algorithms.
type Predictor struct {
	Problem string
	Learner string
	// Host is the fingerprint of the machine it was trained on, and CPU that
	// machine's processor.
	Host, CPU string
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
	Loaded
	homes
)

var homeNames = [homes]string{"shipped", "generated", "loaded"}

var (
	writing    sync.Mutex
	registered = map[string][homes]*Predictor{}
	// inUse holds the slots that were ever asked. A change binds them again at
	// once, so that no call has to look for one.
	inUse []interface{ refresh() }
)

// Put files p under a home. It is safe while other goroutines dispatch.
func Put(home Home, p Predictor) { set(home, p.Problem, &p) }

// Ship files p as the shipped predictor of its problem.
func Ship(p Predictor) { Put(Shipped, p) }

// Remove takes a problem's predictor out of a home.
func Remove(home Home, problem string) { set(home, problem, nil) }

func set(home Home, problem string, p *Predictor) {
	writing.Lock()
	defer writing.Unlock()
	predictors := registered[problem]
	predictors[home] = p
	registered[problem] = predictors
	for _, slot := range inUse {
		slot.refresh()
	}
}
