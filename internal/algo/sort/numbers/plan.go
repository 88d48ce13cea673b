package numbers

import (
	"math/bits"
	"slices"

	"github.com/attune/attune/internal/algo/sort/numbers/algo"
	"github.com/attune/attune/internal/algo/sort/numbers/kernel"
	"github.com/attune/attune/internal/run/registry"
)

// Algorithms holds the algorithms' names.
var Algorithms = algo.Names

// A Knob is an int parameter and its domain.
type Knob struct {
	Name                 string
	Default, Least, Most int
	// Of lists the algorithms that have the parameter.
	Of    []algo.ID
	field func(*algo.Plan) *int
}

// Grain is the parameter for the fewest keys that are worth a worker.
var Grain = Knob{Name: "grain", Default: 4 << 10, Least: 1 << 10, Most: 1 << 20}

// Knobs returns the int parameters of single algorithms.
func Knobs() []Knob {
	return []Knob{
		{"bits", 10, 4, algo.MaxBits, []algo.ID{algo.Radix}, func(p *algo.Plan) *int { return &p.Bits }},
		{"oversampling", 32, 2, 256, []algo.ID{algo.Sample}, func(p *algo.Plan) *int { return &p.Oversampling }},
		{"buckets", 32, 1, 256, []algo.ID{algo.Sample}, func(p *algo.Plan) *int { return &p.Buckets }},
		{"columns", 2, 1, 64, []algo.ID{algo.Column}, func(p *algo.Plan) *int { return &p.Columns }},
		{"ways", 4, 2, algo.MaxWays, []algo.ID{algo.Merge}, func(p *algo.Plan) *int { return &p.Ways }},
		{"block", 1024, 256, 4096, []algo.ID{algo.InPlace}, func(p *algo.Plan) *int { return &p.Block }},
		{"trust", 100, 50, 200, []algo.ID{algo.Hybrid}, func(p *algo.Plan) *int { return &p.Trust }},
	}
}

// An Enum is an enum parameter and its domain.
type Enum struct {
	Name    string
	Values  []string
	Default int
}

func (e Enum) is(value string, s *registry.Settings) bool {
	return e.Values[s.Enum(e.Name, e.Default, e.Values...)] == value
}

// Workers says whether a call may use more than one worker.
func Workers() Enum { return Enum{"workers", []string{"many", "one"}, 0} }

// Kernels says with which kernels a configuration was found to be fast. One for
// the vector kernels does not apply without them, where others win.
func Kernels() Enum { return Enum{"kernels", []string{"plain", "vector"}, kernel.Bit(kernel.Vector())} }

// Passes says at which digit radix sort's in-cache passes begin. Beginning at
// the most significant leaves the rest to the sorting networks.
func Passes() Enum { return Enum{"passes", []string{"lsd", "msd"}, kernel.Bit(kernel.Vector())} }

// A Selector is the parameters Name+"1", Name+"1_upto" and Name+"2", which
// choose the algorithm of recursive calls up to a size and above it.
type Selector struct {
	Name    string
	Default algo.Selector
	Of      []algo.ID
}

// The range of a selector's cut-off.
const (
	LeastCutOff = 8
	MostCutOff  = 1 << 16
)

// Selectors returns the selectors: one for the buckets of the sorts that go by
// top bits, and one for the parts of those that compare.
func Selectors() []Selector {
	return []Selector{
		{"bucket", algo.Selector{Small: algo.Quick, UpTo: 8 * kernel.NetworkSize[int64](), Large: algo.Radix}, []algo.ID{algo.Radix, algo.InPlace}},
		{"part", algo.Selector{Small: algo.Quick, UpTo: 1024, Large: algo.Quick}, []algo.ID{algo.Quick, algo.Sample, algo.Column, algo.Merge}},
	}
}

// RecursiveNames returns the algorithms that a selector may name.
func RecursiveNames() []string {
	var names []string
	for _, id := range algo.Recursive {
		names = append(names, algo.Names[id])
	}
	return names
}

// parse makes a plan. Parameters that are not in effect keep their defaults,
// which serve the recursive calls.
func parse(algorithm int, s *registry.Settings) algo.Plan {
	p := algo.Plan{Algorithm: algo.ID(algorithm), Vector: Kernels().is("vector", s), LeastFirst: !kernel.Vector()}
	if Workers().is("many", s) {
		p.Grain = s.Int(Grain.Name, Grain.Default, Grain.Least, Grain.Most)
	}
	if p.Algorithm == algo.Insertion {
		p.Grain = 0
	}
	for _, k := range Knobs() {
		if *k.field(&p) = k.Default; slices.Contains(k.Of, p.Algorithm) {
			*k.field(&p) = s.Int(k.Name, k.Default, k.Least, k.Most)
		}
	}
	p.Block = 1 << (bits.Len(uint(p.Block)) - 1)
	if p.Algorithm == algo.Radix {
		p.LeastFirst = Passes().is("lsd", s)
	}
	recursive := func(name string, def algo.ID) algo.ID {
		return algo.Recursive[s.Enum(name, slices.Index(algo.Recursive, def), RecursiveNames()...)]
	}
	for _, sel := range Selectors() {
		if slices.Contains(sel.Of, p.Algorithm) {
			p.Selector = algo.Selector{
				Small: recursive(sel.Name+"1", sel.Default.Small),
				UpTo:  s.Int(sel.Name+"1_upto", sel.Default.UpTo, LeastCutOff, MostCutOff),
				Large: recursive(sel.Name+"2", sel.Default.Large),
			}
		}
	}
	return p
}
