package model

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// A Constraint is a condition on an input's free attributes under which a
// configuration may be chosen.
type Constraint struct {
	Text  string     `json:"text"` // for readers, such as "block <= size"
	Holds Expression `json:"holds"`
	// Learned says that the condition only tells where the configuration is known
	// to run. Elsewhere it gives way to others, but is not forbidden.
	Learned bool `json:"learned,omitempty"`
}

// Forbids reports whether one of some stated constraints is broken on an input
// with the given value in each column.
func Forbids(constraints []Constraint, values []float64) bool {
	return slices.ContainsFunc(constraints, func(c Constraint) bool {
		return !c.Learned && c.Holds.Value(func(column int) float64 { return values[column] }) == 0
	})
}

// An Exception gives a measured input its own ranking, in place of the form's.
type Exception struct {
	Text    string     `json:"text"` // for readers, such as "gpu == A100 && size == 512"
	If      Expression `json:"if"`
	Ranking int        `json:"ranking"`
}

// An Expression is a number or a condition, made from an input's attributes.
type Expression struct {
	Op     Operator `json:"op"`
	Number float64  `json:"number,omitempty"`
	Column int      `json:"column,omitempty"`
	// Numbers, if set, holds what each value of an enum's column stands for.
	Numbers []float64    `json:"numbers,omitempty"`
	Of      []Expression `json:"of,omitempty"` // the operands
}

// Operator says what an expression computes. Besides the named ones, there are
// + - * / % and == != < <= > >=, each on two numbers.
type Operator string

// The operators that do not take two numbers.
const (
	Number  Operator = "number"  // the expression's Number
	Column  Operator = "column"  // the value of its Column
	Missing Operator = "missing" // whether its Column has no value
	All     Operator = "&&"      // whether all its conditions hold; true if it has none
	Any     Operator = "||"      // whether any of them does
)

// IsComparison reports whether op makes a condition of two numbers.
func (op Operator) IsComparison() bool {
	return op == "==" || op == "!=" || op == "<" || op == "<=" || op == ">" || op == ">="
}

func (op Operator) isArithmetic() bool {
	return op == "+" || op == "-" || op == "*" || op == "/" || op == "%"
}

// Value returns the expression's number, or 1 or 0 for a condition that is true
// or false. It is NaN where it depends on a missing value.
func (e *Expression) Value(attribute func(column int) float64) float64 {
	switch e.Op {
	case Number:
		return e.Number
	case Column:
		x := attribute(e.Column)
		if len(e.Numbers) == 0 {
			return x
		}
		if x >= 0 && x < float64(len(e.Numbers)) {
			return e.Numbers[int(x)]
		}
		return math.NaN()
	case Missing:
		return indicator(math.IsNaN(attribute(e.Column)))
	case All, Any:
		decisive := indicator(e.Op == Any)
		result := 1 - decisive
		for i := range e.Of {
			switch x := e.Of[i].Value(attribute); {
			case x == decisive:
				return x
			case math.IsNaN(x):
				result = x
			}
		}
		return result
	}
	return e.Op.apply(e.Of[0].Value(attribute), e.Of[1].Value(attribute))
}

func (op Operator) apply(a, b float64) float64 {
	if math.IsNaN(a) || math.IsNaN(b) {
		return math.NaN()
	}
	switch op {
	case "+":
		return a + b
	case "-":
		return a - b
	case "*":
		return a * b
	case "/":
		return a / b
	case "%":
		return math.Mod(a, b)
	case "==":
		return indicator(a == b)
	case "!=":
		return indicator(a != b)
	case "<":
		return indicator(a < b)
	case "<=":
		return indicator(a <= b)
	case ">":
		return indicator(a > b)
	}
	return indicator(a >= b)
}

func (e *Expression) markColumns(used []bool) {
	if e.Op == Column || e.Op == Missing {
		used[e.Column] = true
	}
	for i := range e.Of {
		e.Of[i].markColumns(used)
	}
}

// allowed returns a ranking that starts with the first configuration of the given
// one whose constraints are known to hold, or else with the first that is not
// known to be forbidden. It returns -1 if all are.
func (m *Model) allowed(ranking int, c *columns) int {
	chosen := -1
	for _, k := range m.Rankings[ranking] {
		certain, forbidden := true, false
		for i := range m.Constraints[k] {
			constraint := &m.Constraints[k][i]
			holds := constraint.Holds.Value(c.get)
			certain = certain && holds == 1
			forbidden = forbidden || holds == 0 && !constraint.Learned
		}
		if certain {
			chosen = k
			break
		}
		if chosen < 0 && !forbidden {
			chosen = k
		}
	}
	if chosen == m.Rankings[ranking][0] {
		return ranking
	}
	return m.RankingOf(chosen)
}

// RankingOf returns the first ranking that starts with a configuration, or -1.
func (m *Model) RankingOf(configuration int) int {
	return slices.IndexFunc(m.Rankings, func(ranking []int) bool { return ranking[0] == configuration })
}

func (m *Model) validateConstraints() error {
	if len(m.Constraints) > 0 && len(m.Constraints) != len(m.Configurations) {
		return fmt.Errorf("constraints for %d of %d configurations", len(m.Constraints), len(m.Configurations))
	}
	for k, constraints := range m.Constraints {
		if m.RankingOf(k) < 0 {
			return fmt.Errorf("there are constraints, and no ranking starts with configuration %d", k)
		}
		for _, c := range constraints {
			if err := m.validateExpression(&c.Holds, true); err != nil {
				return fmt.Errorf("constraint %q: %w", c.Text, err)
			}
		}
	}
	return nil
}

func (m *Model) validateExceptions() error {
	for _, e := range m.Exceptions {
		if e.Ranking < 0 || e.Ranking >= len(m.Rankings) {
			return fmt.Errorf("exception %q: no ranking %d", e.Text, e.Ranking)
		}
		if err := m.validateExpression(&e.If, true); err != nil {
			return fmt.Errorf("exception %q: %w", e.Text, err)
		}
	}
	return nil
}

// validateExpression checks an expression that is to be a condition, or else a number.
func (m *Model) validateExpression(e *Expression, condition bool) error {
	joins, reads := e.Op == All || e.Op == Any, e.Op == Column || e.Op == Missing
	operands := 0
	switch {
	case joins:
		operands = len(e.Of)
	case e.Op.isArithmetic() || e.Op.IsComparison():
		operands = 2
	case !reads && e.Op != Number:
		return fmt.Errorf("unknown operator %q", e.Op)
	}
	switch {
	case condition != (joins || e.Op == Missing || e.Op.IsComparison()):
		return fmt.Errorf("%q stands where it cannot: conditions and numbers do not mix", e.Op)
	case len(e.Of) != operands:
		return fmt.Errorf("%q has %d operands, want %d", e.Op, len(e.Of), operands)
	case !finite(e.Number) || !finite(e.Numbers...):
		return errors.New("a number is not finite")
	case reads && (!m.hasColumn(e.Column) || m.Attributes[e.Column].Level > 0):
		return fmt.Errorf("no free column %d", e.Column)
	case len(e.Numbers) > 0 && (!reads || len(e.Numbers) != len(m.Attributes[e.Column].Values)):
		return errors.New("want one of the numbers for each value of an enum")
	case e.Op.isArithmetic() && e.Of[0].Op == Number && e.Of[1].Op == Number:
		// Go would work them out exactly, and so differ from the model.
		return fmt.Errorf("%q joins two numbers; write its result", e.Op)
	}
	for i := range e.Of {
		if err := m.validateExpression(&e.Of[i], joins); err != nil {
			return err
		}
	}
	return nil
}
