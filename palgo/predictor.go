package palgo

import "github.com/attune/attune/internal/run/registry"

// A Predictor is one problem's model as generated code states it. It names
// attributes and configurations in text, so it still compiles after the
// algorithms change: a configuration that no longer exists gives way to the
// next in its ranking, and a predictor that needs a vanished attribute gives
// way to the shipped one.
type Predictor struct {
	Problem string
	Learner string
	// Host is the fingerprint of the machine it was trained on, CPU that
	// machine's processor, and Hardware the rest of it as name=value pairs.
	// A predictor without Hardware is meant for any machine.
	Host, CPU, Hardware string
	// Attributes names the columns that Choose may ask for: "size" is a free
	// attribute, "range@2" a sampled one at level 2, and "type:int32,int64" an
	// enum, whose values are given to Choose as indices into that list.
	Attributes []string
	// Configurations holds texts such as "algorithm=radix bits=11".
	Configurations []string
	// Rankings holds orders of Configurations, best first.
	Rankings [][]uint16
	// Choose returns an index into Rankings. Its argument lives on the
	// caller's stack: Choose must not keep it or pass it to a goroutine.
	Choose func(attribute func(column int) float64) int
}

// Register offers p for its problem, in place of an earlier one with the same
// Host. The predictor that was trained on this kind of machine is used; without
// one, the nearest machine's, which may be the shipped one. [LoadModel] and
// ATTUNE_MODEL come first.
//
// Generated code calls Register. It is safe while other goroutines use the package.
func Register(p Predictor) { registry.Put(registry.Generated, registry.Predictor(p)) }
