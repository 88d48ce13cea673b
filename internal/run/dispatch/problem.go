package dispatch

import (
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/internal/run/machine"
	"github.com/attune/attune/internal/run/noescape"
	"github.com/attune/attune/internal/run/registry"
)

// A Problem connects the calls C of a dispatcher to the predictor in use. P is
// a plan: a configuration in the form that is quickest to run.
//
// Make a Problem a package variable, with a constant Name and a plain function
// as Declare. It then costs nothing before its first use, and the linker drops
// it from a program that has none, with its shipped predictor.
type Problem[C, P any] struct {
	Name string
	// Declare is called once. The declaration's Set and Finish functions fill in
	// *plan, which is zeroed before each configuration and copied after it.
	Declare func(plan *P) Declaration[C]
	// Shipped is the predictor that needs no install. Until there is one, the
	// fallback stands in.
	Shipped *registry.Predictor
	// ShippedFor holds predictors that were trained with one kernel set. Each takes
	// the place of Shipped on the processors that prefer its set.
	ShippedFor BySet

	once        sync.Once
	declaration Declaration[C]
	space       space
	filling     sync.Mutex // guards template
	template    *P
	current     atomic.Pointer[Bound[P]]
	shipped     atomic.Pointer[Bound[P]]
}

// BySet holds a predictor for some of the kernel sets.
type BySet [machine.KernelSets]*registry.Predictor

// Bound is a predictor whose names have been looked up in a declaration.
type Bound[P any] struct {
	binding
	plans []P // one for each of binding.choices
}

// Shipped reports whether b is a shipped predictor.
func (b *Bound[P]) Shipped() bool { return b.from != nil && b.from.Home() == registry.Shipped }

// Declaration returns what Declare did. The caller must not change it.
func (p *Problem[C, P]) Declaration() *Declaration[C] {
	p.once.Do(p.start)
	return &p.declaration
}

// Current returns the predictor in use. The pointer changes when the predictor
// does, so it can be the key of a cache.
func (p *Problem[C, P]) Current() *Bound[P] {
	if b := p.current.Load(); b != nil {
		return b
	}
	p.once.Do(p.start)
	return p.current.Load()
}

// ShippedHere returns the shipped predictor for this processor, or nil. If it is
// one of ShippedFor, set names its kernel set.
func (p *Problem[C, P]) ShippedHere() (shipped *registry.Predictor, set string) {
	if preferred := machine.Preferred(machine.KernelSet.Runs); p.ShippedFor[preferred] != nil {
		return p.ShippedFor[preferred], preferred.String()
	}
	return p.Shipped, ""
}

func (p *Problem[C, P]) start() {
	p.template = new(P)
	p.declaration = p.Declare(p.template)
	d := &p.declaration
	p.space = space{p.Name, make([]attribute, len(d.Attributes)), d.Algorithms, d.Parameters, d.Finish, d.Fallback}
	for i := range d.Attributes {
		a := &d.Attributes[i]
		p.space.attributes[i] = attribute{a.Name, a.Levels, a.Values}
	}
	if shipped, _ := p.ShippedHere(); shipped != nil {
		registry.Put(registry.Shipped, *shipped)
	}
	registry.Watch(p.Name, func(candidates []*registry.Entry) { p.current.Store(p.bind(candidates)) })
}

func (p *Problem[C, P]) bind(candidates []*registry.Entry) *Bound[P] {
	b := &Bound[P]{binding: p.space.bind(candidates)}
	b.plans = make([]P, len(b.choices))
	for i := range b.plans {
		p.fill(&b.plans[i], &b.choices[i])
	}
	return b
}

func (p *Problem[C, P]) fill(plan *P, c *choice) {
	p.filling.Lock()
	*p.template = *plan
	p.space.set(c)
	*plan = *p.template
	p.filling.Unlock()
}

// Plan returns the plan of a configuration, and panics if there is none such.
func (p *Problem[C, P]) Plan(c Configuration) *P {
	p.once.Do(p.start)
	plan, chosen := new(P), p.space.mustComplete(c)
	p.fill(plan, &chosen)
	return plan
}

// Choose returns the first plan in the predicted ranking to which applies says
// yes, or else the last. A nil applies says yes to all. It prefers o.Algorithm,
// and fills in o.Explain, with one worker. The caller must not change the plan.
//
// No argument escapes, and without o.Explain nothing is allocated.
func (p *Problem[C, P]) Choose(c *C, o *call.Options, applies func(*P) bool) *P {
	return p.choose(p.Current(), c, o, applies)
}

// ChooseShipped is [Problem.Choose] by the shipped predictor, whichever is in use.
// The problem must have one.
func (p *Problem[C, P]) ChooseShipped(c *C, applies func(*P) bool) *P {
	b := p.shipped.Load()
	if b == nil {
		p.once.Do(p.start)
		shipped, _ := p.ShippedHere()
		b = p.bind([]*registry.Entry{{Predictor: *shipped}})
		p.shipped.Store(b)
	}
	return p.choose(b, c, &call.Options{}, applies)
}

func (p *Problem[C, P]) choose(b *Bound[P], c *C, o *call.Options, applies func(*P) bool) *P {
	chosen := b.choose(o,
		func(index, level int) float64 {
			return p.declaration.Attributes[index].Of(noescape.Pointer(c), level)
		},
		func(i int) bool { return applies == nil || applies(&b.plans[i]) })
	runtime.KeepAlive(c)
	return &b.plans[chosen]
}
