package bayes

import (
	"math"
	"slices"

	"github.com/attune/attune/internal/measure/feasible"
	"github.com/attune/attune/internal/run/finite"
	"github.com/attune/attune/problem"
)

// A context is an input on one host.
type context struct {
	input Input
	// here says that the host is this one, and open that runs may be made.
	here, open bool
	// x holds the attributes, and then numbers that stand for the input and the host.
	x []float64

	cells         map[string]*cell // by their points' keys
	list          []*cell
	runs, pending int
	// promise is a running mean of the scores of the runs chosen here.
	promise float64
	// exhausted says that every configuration that is allowed has been asked for.
	exhausted bool
}

// A cell is the runs of one configuration in one context.
type cell struct {
	context *context
	point   feasible.Point
	key     string

	fitnesses  []float64 // of the runs that finished
	accuracies []float64
	bounds     []float64 // of those that were cut off
	failures   int
	pending    int
	// expected is what the guide expected when the cell was asked for. It stands
	// in for the result until that comes, which keeps other runs away.
	expected float64

	// The summary sets these. The cost is NaN if nothing is known of it, and the
	// loss is its distance from the least in the context.
	cost, loss float64
	// good says that the cell finished, never failed and met the accuracy.
	good bool
}

func (c *cell) runs() int { return len(c.fitnesses) + len(c.bounds) + c.failures }

// tried reports whether p has run in the context, or is running.
func (in *context) tried(p feasible.Point) bool {
	c := in.cells[p.Key()]
	return c != nil && c.runs()+c.pending > 0
}

// A record holds all results.
type record struct {
	attributes []problem.Attribute
	contexts   []*context
	named      map[[2]string]*context // by input and source
	// inputNumbers and sourceNumbers number the names in the order of their coming.
	inputNumbers, sourceNumbers map[string]int

	cells []*cell
	// order holds the cell of each run of this host.
	order   []*cell
	pending int
	// banned holds the keys of the points whose failure rules them out for every input.
	banned map[string]bool
}

func newRecord(spec *problem.Spec) record {
	return record{
		attributes: spec.Attributes, named: map[[2]string]*context{}, banned: map[string]bool{},
		inputNumbers: map[string]int{}, sourceNumbers: map[string]int{},
	}
}

func (r *record) contextOf(in Input, source string) *context {
	name := in.ID + "\n" + in.Attributes.String()
	if c := r.named[[2]string{name, source}]; c != nil {
		return c
	}
	c := &context{input: in, here: source == "", cells: map[string]*cell{}}
	for _, a := range r.attributes {
		x := a.Number(in.Attributes.Get(a.Name))
		if !finite.Is(x) {
			x = math.NaN()
		}
		c.x = append(c.x, x)
	}
	c.x = append(c.x, numberOf(r.inputNumbers, name), numberOf(r.sourceNumbers, source))
	r.named[[2]string{name, source}] = c
	r.contexts = append(r.contexts, c)
	return c
}

func numberOf(numbers map[string]int, name string) float64 {
	if _, known := numbers[name]; !known {
		numbers[name] = len(numbers)
	}
	return float64(numbers[name])
}

func (r *record) cellOf(in *context, p feasible.Point) *cell {
	key := p.Key()
	c := in.cells[key]
	if c == nil {
		c = &cell{context: in, point: slices.Clone(p), key: key, cost: math.NaN()}
		in.cells[key] = c
		in.list = append(in.list, c)
		r.cells = append(r.cells, c)
	}
	return c
}

func (r *record) add(c *cell, result Result) {
	switch result.Status {
	case problem.OK:
		c.fitnesses = append(c.fitnesses, result.Fitness)
		c.accuracies = append(c.accuracies, result.Accuracy)
	case problem.CutOff:
		c.bounds = append(c.bounds, result.Fitness)
	default:
		c.failures++
	}
	c.context.runs++
	if c.context.here {
		r.order = append(r.order, c)
		if result.Status.Failed() {
			r.banned[c.key] = true
		}
	}
}
