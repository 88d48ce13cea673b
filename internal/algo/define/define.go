// Package define turns the declaration of one of palgo's problems into a problem
// for the tuner. Importers never link it.
package define

import (
	"math"
	"slices"

	"github.com/attune/attune/internal/run/dispatch"
	"github.com/attune/attune/internal/shipped/measurements"
	"github.com/attune/attune/internal/shipped/models"
	"github.com/attune/attune/internal/source/library"
	"github.com/attune/attune/problem"
)

// Training is what the tuner needs beyond a declaration. In is an input, C the
// declaration's call, and P its plan.
type Training[In, C, P any] struct {
	// Definition holds the traits, and the ways to make and check an input.
	// [Problem] fills in the name, the attributes, the parameters, Resolve,
	// Prepare and Adaptive. Unless there are Fallbacks, they are the declaration's.
	Definition problem.Definition[In]
	// Call returns the call that an input stands for, fresh for an attribute.
	Call func(in In) *C
	// Run enters the dispatcher where the library's callers do. A plan stands in
	// for the predictor's, unless it is nil.
	Run func(in In, plan *P)
	// Resolve reports whether a plan applies to an input, and returns a text that
	// is the same for all plans that would do the same work there. Nil means that
	// all apply, and all differ.
	Resolve func(in In, plan *P) (work string, applies bool)
}

// Problem returns p as a problem for the tuner. It panics on a mistake.
func Problem[In, C, P any](p *dispatch.Problem[C, P], t Training[In, C, P]) *problem.Problem {
	d := t.Definition
	d.Prepare = func(c problem.Configuration) func(In) {
		plan := Plan(p, c)
		return func(in In) { t.Run(in, plan) }
	}
	d.Adaptive = func(in In) { t.Run(in, nil) }
	if t.Resolve != nil {
		d.Resolve = func(in In, c problem.Configuration) (problem.Values, bool) {
			work, applies := t.Resolve(in, Plan(p, c))
			return problem.Values{}.WithEnum("work", work), applies
		}
	}
	attributes := p.Declaration().Attributes
	return problem.MustDefine(Declared(p, d, func(in In, i, level int) float64 { return attributes[i].Of(t.Call(in), level) }))
}

// Declared adds the name, attributes, parameters and fallbacks of p to a
// definition. The function gives an attribute by its index in the declaration.
func Declared[In, C, P any](p *dispatch.Problem[C, P], d problem.Definition[In], attribute func(in In, index, level int) float64) problem.Definition[In] {
	declared := p.Declaration()
	d.Name = p.Name
	_, set := p.ShippedHere()
	library.Add(&d, measurements.Of(set, p.Name))
	library.Ship(&d, set, models.Of(set, p.Name))
	for i, a := range declared.Attributes {
		field := fields[a.Kind]
		field.Name, field.Values = a.Name, a.Values
		d.Attributes = append(d.Attributes, problem.AttributeOf[In]{
			Attribute: problem.Attribute{Field: field, Levels: a.Levels},
			Of: func(in In, level int) float64 {
				if field.Kind == problem.Int {
					return math.Round(attribute(in, i, level))
				}
				return attribute(in, i, level)
			},
		})
	}
	d.Parameters = []problem.Parameter{problem.Choice(problem.AlgorithmParameter, declared.Algorithms...)}
	for _, q := range declared.Parameters {
		d.Parameters = append(d.Parameters, parameter(q))
	}
	if d.Fallbacks == nil {
		for _, c := range declared.Fallback {
			d.Fallbacks = append(d.Fallbacks, configuration(d.Parameters, c))
		}
	}
	return d
}

var fields = [...]problem.Field{
	dispatch.Number: {Kind: problem.Float},
	dispatch.Ratio:  {Kind: problem.Float, Log: true},
	dispatch.Whole:  {Kind: problem.Int},
	dispatch.Count:  {Kind: problem.Int, Log: true},
	dispatch.Flag:   {Kind: problem.Bool},
	dispatch.Enum:   {Kind: problem.Enum},
}

func fieldOf(q dispatch.Parameter) problem.Field {
	switch {
	case q.Values != nil:
		return problem.Field{Name: q.Name, Kind: problem.Enum, Values: q.Values}
	case q.Switch:
		return problem.Field{Name: q.Name, Kind: problem.Bool}
	}
	return problem.Field{Name: q.Name, Kind: problem.Int, Min: float64(q.Least), Max: float64(q.Most), Log: q.Log}
}

func parameter(q dispatch.Parameter) problem.Parameter {
	field := fieldOf(q)
	p := problem.Parameter{Field: field, Default: field.Value(float64(q.Default)), Primary: q.Primary}
	for _, c := range q.When {
		p.When = append(p.When, problem.Is(c.Parameter, c.Values...)...)
	}
	return p
}

// configuration returns c as the tuner has it, complete.
func configuration(parameters []problem.Parameter, c dispatch.Configuration) problem.Configuration {
	values := problem.Configuration{}.WithEnum(problem.AlgorithmParameter, c.Algorithm)
	for _, s := range c.Settings {
		i := slices.IndexFunc(parameters, func(q problem.Parameter) bool { return q.Name == s.Name })
		if i < 0 {
			panic("a fallback sets " + s.Name + ", which is not a parameter")
		}
		values = values.With(s.Name, parameters[i].Value(float64(s.Value)))
	}
	spec := problem.Spec{Parameters: parameters}
	return spec.Complete(values)
}

// Plan returns the plan of one of the tuner's configurations, and panics if there
// is none such.
func Plan[C, P any](p *dispatch.Problem[C, P], values problem.Configuration) *P {
	c := dispatch.Use(values.Enum(problem.AlgorithmParameter))
	for _, q := range p.Declaration().Parameters {
		v := values.Get(q.Name)
		switch {
		case v.Kind() == 0:
		case q.Values != nil:
			c = c.With(q.Name, slices.Index(q.Values, v.Enum()))
		default:
			c = c.With(q.Name, int(v.Float()))
		}
	}
	return p.Plan(c)
}
