package db

import (
	"fmt"

	"github.com/attune/attune/internal/lists"
	"github.com/attune/attune/internal/run/finite"
	"github.com/attune/attune/problem"
)

// The roles of fields and metrics, as the schema spells them.
const (
	roleAttribute = "attribute"
	roleParameter = "parameter"
	roleFitness   = "fitness"
	roleAccuracy  = "accuracy"
)

var kinds = map[string]problem.Kind{"int": problem.Int, "float": problem.Float, "bool": problem.Bool, "enum": problem.Enum}

// A definition is all that a problem is or has been. As JSON, it travels between databases.
type definition struct {
	Name      string   `json:"name"`
	Defined   int64    `json:"defined"`
	Imported  bool     `json:"imported,omitempty"`
	TimeLimit float64  `json:"time_limit,omitempty"`
	Metrics   []metric `json:"metrics"`
	Fields    []field  `json:"fields"` // those in use first, in their order
	Steps     []Step   `json:"steps,omitempty"`
}

// A metric is a fitness or an accuracy that a problem has or once had.
type metric struct {
	ID           int64   `json:"-"`
	Role         string  `json:"role"`
	Name         string  `json:"name"`
	Unit         string  `json:"unit,omitempty"`
	Dropped      bool    `json:"dropped,omitempty"`
	Maximise     bool    `json:"maximise,omitempty"`
	Threshold    float64 `json:"threshold,omitempty"`
	Satisfaction float64 `json:"satisfaction,omitempty"`
}

// A field is an attribute or a parameter that a problem has or once had.
type field struct {
	ID         int64       `json:"-"`
	Role       string      `json:"role"`
	Name       string      `json:"name"`
	Kind       string      `json:"kind"`
	Added      int64       `json:"added"`
	Defined    int64       `json:"defined"`
	Dropped    bool        `json:"dropped,omitempty"`
	Values     []exactText `json:"values,omitempty"`
	OldValues  []exactText `json:"dropped_values,omitempty"`
	Min        float64     `json:"min,omitempty"`
	Max        float64     `json:"max,omitempty"`
	Log        bool        `json:"log,omitempty"`
	Levels     int         `json:"levels,omitempty"`
	Primary    bool        `json:"primary,omitempty"`
	HasDefault bool        `json:"has_default,omitempty"`
	FirstStart valueText   `json:"first_default,omitzero"`
	LastStart  valueText   `json:"last_default,omitzero"`
	When       []condition `json:"when,omitempty"`

	domain     problem.Field // set by definition.present
	valueIDs   map[string]int64
	valueNames map[int64]string
}

type condition struct {
	Parameter string      `json:"parameter"`
	In        []valueText `json:"in"`
}

// present returns the part of d that is in use, having set each field's domain.
func (d *definition) present() problem.Spec {
	spec := problem.Spec{Name: d.Name}
	for _, m := range d.Metrics {
		switch {
		case m.Dropped:
		case m.Role == roleAccuracy:
			spec.Accuracy = &problem.Accuracy{Name: m.Name, Threshold: m.Threshold, Satisfaction: m.Satisfaction}
		case m.Maximise:
			spec.Fitness = problem.Fitness{Name: m.Name, Unit: m.Unit, Goal: problem.Maximise}
		default:
			spec.Fitness = problem.Fitness{Name: m.Name, Unit: m.Unit}
		}
	}
	for i := range d.Fields {
		f := &d.Fields[i]
		values := lists.Map(f.Values, func(t exactText) string { return string(t) })
		f.domain = problem.Field{Name: f.Name, Kind: kinds[f.Kind], Values: values, Min: f.Min, Max: f.Max, Log: f.Log}
		switch {
		case f.Dropped:
		case f.Role == roleAttribute:
			spec.Attributes = append(spec.Attributes, problem.Attribute{Field: f.domain, Levels: f.Levels})
		default:
			p := problem.Parameter{Field: f.domain, Primary: f.Primary}
			if f.HasDefault {
				p.Default = f.LastStart.Value
			}
			for _, c := range f.When {
				p.When = append(p.When, problem.Condition{Parameter: c.Parameter, In: lists.Map(c.In, func(v valueText) problem.Value { return v.Value })})
			}
			spec.Parameters = append(spec.Parameters, p)
		}
	}
	return spec
}

// encode returns v, which has f's kind or is not set, as a column holds it.
func (f *field) encode(v problem.Value) any {
	switch v.Kind() {
	case problem.Int, problem.Bool:
		return v.Int()
	case problem.Float:
		return v.Float() + 0 // makes -0 into 0
	case problem.Enum:
		return f.valueIDs[v.Enum()]
	}
	return nil
}

// encodeChecked is encode for a value from outside, which may be one that the
// field has dropped, or not set.
func (f *field) encodeChecked(v problem.Value) (any, error) {
	_, known := f.valueIDs[v.Enum()]
	if v.Kind() != 0 && (v.Kind() != f.domain.Kind || v.Kind() == problem.Enum && !known || !finite.Is(v.Float())) {
		return nil, fmt.Errorf("%q never had the value %v", f.Name, v)
	}
	return f.encode(v), nil
}

// decode is the inverse of encode.
func (f *field) decode(stored any) problem.Value {
	switch x := stored.(type) {
	case float64:
		return problem.FloatValue(x)
	case int64:
		switch f.Kind {
		case "bool":
			return problem.BoolValue(x != 0)
		case "enum":
			return problem.EnumValue(f.valueNames[x])
		}
		return problem.IntValue(x)
	}
	return problem.Value{}
}
