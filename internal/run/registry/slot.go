package registry

import (
	"runtime"
	"slices"
	"sync/atomic"
	"unsafe"

	"github.com/attune/attune/internal/run/call"
)

// An Attribute is one that a dispatcher can compute.
type Attribute struct {
	Name   string
	Levels int      // 0 for a free attribute
	Values []string // an enum's
}

// A Slot connects a dispatcher to the predictor in use. P is the dispatcher's
// plan: a configuration in the form that is quickest to run.
//
// Declare a Slot as a package variable with a composite literal. It does
// nothing until its first use, and the linker can drop it.
type Slot[P any] struct {
	Problem    string
	Attributes []Attribute
	// Algorithms holds the values of the parameter "algorithm".
	Algorithms []string
	// Parse makes the plan of a configuration, whose algorithm is given as an
	// index into Algorithms. It should ask only for parameters in effect.
	Parse func(algorithm int, s *Settings) P
	// Fallback is the ranking that stands when there is no usable predictor,
	// and that ends every other. Its last configuration must always apply.
	Fallback []string

	bound atomic.Pointer[Bound[P]]
}

// A Choice is a configuration and its plan.
type Choice[P any] struct {
	Plan      P
	Algorithm string
	settings  []call.Parameter
	// outdated says that the configuration set a parameter that is gone.
	outdated bool
}

// Choice returns the choice that a configuration's text stands for, or nil if
// it names something that does not exist.
func (s *Slot[P]) Choice(configuration string) *Choice[P] {
	settings := parseSettings(configuration)
	algorithm := slices.Index(s.Algorithms, settings.take("algorithm", ""))
	if algorithm < 0 {
		return nil
	}
	plan := s.Parse(algorithm, settings)
	if settings.bad {
		return nil
	}
	return &Choice[P]{Plan: plan, Algorithm: s.Algorithms[algorithm], settings: settings.used, outdated: settings.unused()}
}

// Current returns the predictor in use. The pointer changes when the predictor
// does, so it can be the key of a cache.
func (s *Slot[P]) Current() *Bound[P] {
	if b := s.bound.Load(); b != nil {
		return b
	}
	return s.firstUse()
}

func (s *Slot[P]) firstUse() *Bound[P] {
	writing.Lock()
	defer writing.Unlock()
	if s.bound.Load() == nil {
		s.refresh()
		inUse = append(inUse, s)
	}
	return s.bound.Load()
}

// Choose returns the first choice in the predicted ranking to which applies
// says yes, preferring o.Algorithm, and fills in o.Explain but for its Workers.
//
// The callback attribute computes the attribute with that index in
// s.Attributes at a level. Neither callback escapes, and without o.Explain
// nothing is allocated.
func (s *Slot[P]) Choose(o *call.Options, attribute func(index, level int) float64, applies func(*P) bool) *Choice[P] {
	b := s.Current()
	if o.Explain != nil {
		return s.explain(b, o, attribute, applies)
	}
	return b.first(b.Rank(attribute), o.Algorithm, applies)
}

func (s *Slot[P]) explain(b *Bound[P], o *call.Options, attribute func(index, level int) float64, applies func(*P) bool) *Choice[P] {
	var asked []call.Attribute
	ranking := b.Rank(func(index, level int) float64 {
		a := call.Attribute{Name: s.Attributes[index].Name, Level: level, Value: attribute(index, level)}
		if values := s.Attributes[index].Values; a.Value >= 0 && a.Value < float64(len(values)) {
			a.Enum = values[int(a.Value)]
		}
		asked = append(asked, a)
		return a.Value
	})
	c := b.first(ranking, o.Algorithm, applies)
	*o.Explain = call.Decision{
		Problem: s.Problem, Algorithm: c.Algorithm, Workers: 1,
		Parameters: slices.Clone(c.settings), Attributes: asked, Model: b.from.Describe(b.outdated),
	}
	return c
}

// Bound is a predictor whose names have been looked up in a slot.
type Bound[P any] struct {
	among    []*Entry
	from     *Entry // nil if none of them is usable
	outdated bool
	columns  []column
	choose   func(attribute func(column int) float64) int
	rankings [][]*Choice[P]
	fallback []*Choice[P]
	// defaults holds each algorithm at its defaults, for when one is forced
	// that the predictor does not rank.
	defaults []*Choice[P]
}

// Rank returns the choices for an input, best first, ending with the fallback.
// It allocates nothing. The caller must not change the result.
func (b *Bound[P]) Rank(attribute func(index, level int) float64) []*Choice[P] {
	if b.choose == nil {
		return b.fallback
	}
	ask := func(i int) float64 {
		c := &b.columns[i]
		v := attribute(c.attribute, c.level)
		if c.codes != nil && v >= 0 {
			return c.codes[int(v)]
		}
		return v
	}
	i := b.choose(onStack(ask))
	runtime.KeepAlive(ask)
	if uint(i) >= uint(len(b.rankings)) {
		return b.fallback
	}
	return b.rankings[i]
}

func (b *Bound[P]) first(ranking []*Choice[P], forced string, applies func(*P) bool) *Choice[P] {
	if forced != "" {
		for _, list := range [...][]*Choice[P]{ranking, b.defaults} {
			for _, c := range list {
				if c.Algorithm == forced && applies(&c.Plan) {
					return c
				}
			}
		}
	}
	for _, c := range ranking {
		if applies(&c.Plan) {
			return c
		}
	}
	return ranking[len(ranking)-1]
}

// onStack hides f from escape analysis, which must assume that a function
// called through a variable keeps its argument. Predictors promise not to.
//
//go:nosplit
//go:norace
//go:nocheckptr
func onStack(f func(int) float64) func(int) float64 {
	address := *(*uintptr)(unsafe.Pointer(&f))
	return *(*func(int) float64)(unsafe.Pointer(&address))
}
