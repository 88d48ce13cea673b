package model

import (
	"math"
	"reflect"
	"strings"
	"testing"
)

func number(x float64) Expression                   { return Expression{Op: Number, Number: x} }
func column(c int) Expression                       { return Expression{Op: Column, Column: c} }
func join(op Operator, of ...Expression) Expression { return Expression{Op: op, Of: of} }

// constrained is the tree, whose quick needs an even size and whose radix needs
// one of at least 50, and has run on ints alone. A size of 200 is quick's.
func constrained() *Model {
	m := tree()
	m.Constraints = [][]Constraint{
		{{Text: "size % 2 == 0", Holds: join("==", join("%", column(0), number(2)), number(0))}},
		{
			{Text: "size >= 50", Holds: join(">=", column(0), number(50))},
			{Text: "type is int", Holds: join("==", column(1), number(0)), Learned: true},
		},
	}
	m.Exceptions = []Exception{{Text: "size=200", If: join("==", column(0), number(200)), Ranking: 0}}
	return m
}

func TestConstraintsAndExceptionsDecide(t *testing.T) {
	m := constrained()
	for name, c := range map[string]struct {
		values []float64
		want   int
	}{
		"the tree's choice is allowed":              {[]float64{102, 0, 1}, 1},
		"an exception":                              {[]float64{200, 0, 1}, 0},
		"the next stands in":                        {[]float64{51, 0, 1}, 1},
		"one that is known to run goes first":       {[]float64{102, 1, 1}, 0},
		"one that never ran there is not forbidden": {[]float64{51, 1, 1}, 1},
		"none is allowed":                           {[]float64{49, 0, 1}, -1},
		"an unknown attribute forbids none":         {[]float64{nan, 0, 1}, 1},
	} {
		attribute := func(column int) float64 { return c.values[column] }
		if got := m.Choose(attribute); got != c.want {
			t.Errorf("%s: chose %d, want %d", name, got, c.want)
		}
		if n := testing.AllocsPerRun(5, func() { m.Choose(attribute) }); n > 0 {
			t.Errorf("%s: %v allocations", name, n)
		}
	}
	const want = "except where size=200: algorithm=quick\nalgorithm=radix bits=11 is known to run only where type is int\nalways size % 2 == 0\nalways size >= 50\n"
	if got := strings.TrimPrefix(m.Text(), tree().Text()); got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestUnknownValuesInExpressions(t *testing.T) {
	yes, no, unknown := join(All), join(Any), join("<", column(0), number(1))
	listed := Expression{Op: Column, Column: 1, Numbers: []float64{4, 8, 16}}
	for i, c := range []struct {
		e    Expression
		want float64
	}{
		{join(All, unknown, no), 0}, {join(All, unknown, yes), nan}, {join(Any, unknown, yes), 1}, {join(Any, no, unknown), nan},
		{join("!=", column(0), number(1)), nan}, {Expression{Op: Missing}, 1}, {join("/", listed, number(32)), 0.5},
	} {
		got := c.e.Value(func(column int) float64 { return []float64{nan, 2}[column] })
		if got != c.want && !(math.IsNaN(got) && math.IsNaN(c.want)) {
			t.Errorf("case %d is %v, want %v", i, got, c.want)
		}
	}
}

// A reader of version 1 refuses a higher one, where it would skip the constraints.
func TestOnlyConstraintsAndExceptionsRaiseTheVersion(t *testing.T) {
	excepted := constrained()
	excepted.Constraints = nil
	for m, want := range map[*Model]string{tree(): `"version":1`, constrained(): `"version":2`, excepted: `"version":2`} {
		text := saved(t, forest(), m)
		got, err := Load(strings.NewReader(text))
		if err != nil || !strings.Contains(text, want) || !reflect.DeepEqual(got[1], m) {
			t.Errorf("error %v, or another model, or not %s in\n%s", err, want, text)
		}
	}
}

func TestValidateConstraints(t *testing.T) {
	for want, holds := range map[string]Expression{
		`unknown operator "^"`: join("^", column(0), number(1)),
		"do not mix":           join(All, number(1)),
		"has 1 operands":       join("<", number(1)),
		"not finite":           join("<", column(0), number(nan)),
		"no free column 2":     join("<", column(2), number(1)),
		"no free column 7":     {Op: Missing, Column: 7},
		"for each value":       join("<", Expression{Op: Column, Column: 1, Numbers: []float64{1}}, number(1)),
		"joins two numbers":    join("<", column(0), join("/", number(1), number(0))),
	} {
		m := constrained()
		m.Constraints[0][0].Holds = holds
		if err := m.Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	for want, spoil := range map[string]func(*Model){
		"for 1 of 2 configurations":              func(m *Model) { m.Constraints = m.Constraints[:1] },
		"no ranking starts with configuration 1": func(m *Model) { m.Rankings[1] = m.Rankings[0] },
		"no ranking 5":                           func(m *Model) { m.Exceptions[0].Ranking = 5 },
	} {
		m := constrained()
		spoil(m)
		if err := m.Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
