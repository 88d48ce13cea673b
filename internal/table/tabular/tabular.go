// Package tabular states a problem's vocabulary in the terms of a model, which
// knows nothing of package problem.
package tabular

import (
	"slices"

	"github.com/attune/attune/model"
	"github.com/attune/attune/problem"
)

// Columns returns a column for each of the spec's readings.
func Columns(spec *problem.Spec) []model.Attribute {
	var columns []model.Attribute
	for _, r := range spec.Readings() {
		a := spec.Attributes[r.Attribute]
		columns = append(columns, model.Attribute{Name: a.Name, Level: r.Level, Kind: model.Kind(a.Kind.String()), Values: a.Values, Log: a.Log})
	}
	return columns
}

// Parameters returns the spec's parameters.
func Parameters(spec *problem.Spec) []model.Parameter {
	var parameters []model.Parameter
	for _, p := range spec.Parameters {
		parameters = append(parameters, model.Parameter{Name: p.Name, Kind: model.Kind(p.Kind.String()), Default: text(p.Start())})
	}
	return parameters
}

// Configuration returns c with its text and its settings.
func Configuration(c problem.Configuration) model.Configuration {
	out := model.Configuration{Text: c.String()}
	for name, v := range c.All() {
		out.Settings = append(out.Settings, model.Setting{Name: name, Value: text(v)})
	}
	return out
}

func text(v problem.Value) string {
	if v.Kind() == problem.Enum {
		return v.Enum()
	}
	return v.String()
}

// Terms returns analytical terms over the columns. A factor that names no
// column gets the column -1, which the learners refuse.
func Terms(columns []model.Attribute, terms []problem.Term) []model.Term {
	out := make([]model.Term, len(terms))
	for i, term := range terms {
		for _, f := range term {
			column := slices.IndexFunc(columns, func(a model.Attribute) bool { return a.Name == f.Attribute })
			if f.Power != 0 {
				out[i] = append(out[i], model.Factor{Column: column, Power: f.Power})
			}
			if f.LogPower != 0 {
				out[i] = append(out[i], model.Factor{Column: column, Of: model.Log2, Power: f.LogPower})
			}
		}
	}
	return out
}
