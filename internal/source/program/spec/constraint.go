package spec

import (
	"math"
	"slices"

	"github.com/attune/attune/model"
	"github.com/attune/attune/problem"
)

// A spec's constraints are conditions over columns: its attributes, and then its
// parameters. One that depends on a column with no value is not broken.

// Allows reports whether no constraint is broken by the values of some
// attributes and parameters.
func (s *Spec) Allows(attributes, parameters problem.Values) bool {
	for i := range s.Constraints {
		if s.breaks(&s.Constraints[i], attributes, parameters) {
			return false
		}
	}
	return true
}

func (s *Spec) breaks(c *model.Constraint, attributes, parameters problem.Values) bool {
	return c.Holds.Value(func(column int) float64 { return s.value(column, attributes, parameters) }) == 0
}

func (s *Spec) value(column int, attributes, parameters problem.Values) float64 {
	if column < len(s.Attributes) {
		a := &s.Attributes[column]
		return a.Number(attributes.Get(a.Name))
	}
	p := &s.Parameters[column-len(s.Attributes)]
	return p.Number(parameters.Get(p.Name))
}

// ConstraintsOf returns what the constraints ask of the attributes, once the
// parameters have the values of c.
func (s *Spec) ConstraintsOf(c problem.Configuration) []model.Constraint {
	var left []model.Constraint
	for _, constraint := range s.Constraints {
		if holds := s.substitute(constraint.Holds, c); !isEmpty(holds, model.All) {
			left = append(left, model.Constraint{Text: constraint.Text, Holds: holds})
		}
	}
	return left
}

// substitute puts in the parameters, and works out all that then needs no attribute.
func (s *Spec) substitute(e model.Expression, c problem.Configuration) model.Expression {
	parameter := func(column int) float64 { return s.value(column, problem.Values{}, c) }
	switch {
	case e.Op == model.Column && e.Column >= len(s.Attributes):
		return number(e.Value(parameter))
	case e.Op == model.Column || e.Op == model.Number:
		return e
	}
	e.Of = slices.Clone(e.Of)
	for i, operand := range e.Of {
		e.Of[i] = s.substitute(operand, c)
	}
	if e.Op == model.All || e.Op == model.Any {
		return join(e.Op, e.Of...)
	}
	x, y := e.Of[0], e.Of[1]
	if (x.Op != model.Number || y.Op != model.Number) && !math.IsNaN(x.Number) && !math.IsNaN(y.Number) {
		return e
	}
	if e.Op.IsComparison() {
		return truth(e.Value(parameter) != 0)
	}
	return number(e.Value(parameter))
}

// number returns a constant. A model has no infinities, so the greatest number stands for one.
func number(x float64) model.Expression {
	return model.Expression{Op: model.Number, Number: max(-math.MaxFloat64, min(x, math.MaxFloat64))}
}

func truth(b bool) model.Expression {
	if b {
		return model.Expression{Op: model.All}
	}
	return model.Expression{Op: model.Any}
}

func isEmpty(e model.Expression, op model.Operator) bool { return e.Op == op && len(e.Of) == 0 }

// join returns that all or that any of some conditions hold, in the simplest form.
func join(op model.Operator, conditions ...model.Expression) model.Expression {
	joined := model.Expression{Op: op}
	for _, c := range conditions {
		switch {
		case isEmpty(c, opposites[op]):
			return c
		case c.Op == op:
			joined.Of = append(joined.Of, c.Of...)
		default:
			joined.Of = append(joined.Of, c)
		}
	}
	if len(joined.Of) == 1 {
		return joined.Of[0]
	}
	return joined
}

var opposites = map[model.Operator]model.Operator{
	model.All: model.Any, model.Any: model.All, "==": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">",
}

// negate returns the opposite of a condition.
func negate(e model.Expression) model.Expression {
	if !e.Op.IsComparison() {
		e.Of = slices.Clone(e.Of)
		for i, operand := range e.Of {
			e.Of[i] = negate(operand)
		}
	}
	e.Op = opposites[e.Op]
	return e
}
