package codegen

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/attune/attune/model"
)

// A model's condition may be true, false or unknown. Generated code asks instead
// whether it is certain or whether it is possible, and relies on every comparison
// with NaN being false.
type certainty bool

const (
	certain  certainty = true
	possible certainty = false
)

var opposites = map[model.Operator]model.Operator{"==": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}

func (g *generator) condition(e model.Expression, want certainty) string {
	switch e.Op {
	case model.All:
		return g.joined(e, want, g.and, g.yes)
	case model.Any:
		return g.joined(e, want, g.or, g.no)
	case model.Missing:
		g.need("math")
		return fmt.Sprintf(g.isNaN, g.Number(e.Column))
	}
	x, y := e.Of[0], e.Of[1]
	switch {
	case g.isInt(x) && g.isInt(y):
		return fmt.Sprintf("%s %s %s", g.integer(x), e.Op, g.integer(y))
	case want == possible:
		e.Op = opposites[e.Op]
		return fmt.Sprintf(g.not, g.condition(e, certain))
	case e.Op == "!=" && g.isCategory(x, y) && g.Attributes[x.Column].Kind == model.Bool:
		return g.is(x.Column, 1-int(y.Number))
	case e.Op == "!=":
		return g.call("differ", g.expression(x), g.expression(y))
	case e.Op == "==" && g.isCategory(x, y):
		return g.is(x.Column, int(y.Number))
	}
	return fmt.Sprintf("%s %s %s", g.expression(x), e.Op, g.expression(y))
}

func (g *generator) joined(e model.Expression, want certainty, operator, ofNone string) string {
	if len(e.Of) == 0 {
		return ofNone
	}
	return strings.Join(each(e.Of, func(operand model.Expression) string {
		if (operand.Op == model.All || operand.Op == model.Any) && len(e.Of) > 1 {
			return "(" + g.condition(operand, want) + ")"
		}
		return g.condition(operand, want)
	}), operator)
}

// isInt reports whether e is an int in the generated code, on any machine.
func (g *generator) isInt(e model.Expression) bool {
	if e.Op == model.Column {
		return g.typed() && g.Attributes[e.Column].Kind == model.Int
	}
	return e.Op == model.Number && e.Number == math.Trunc(e.Number) && math.Abs(e.Number) < math.MaxInt32
}

func (g *generator) integer(e model.Expression) string {
	if e.Op == model.Column {
		return g.value(e.Column)
	}
	return number(e.Number)
}

// isCategory reports whether x is a bool or an enum that comes as such, and y one of its values.
func (g *generator) isCategory(x, y model.Expression) bool {
	if x.Op != model.Column || len(x.Numbers) > 0 || y.Op != model.Number || !g.isInt(y) || g.Register != nil {
		return false
	}
	a := g.Attributes[x.Column]
	return y.Number >= 0 && int(y.Number) < a.Categories() && (a.Kind == model.Enum || g.typed())
}

func (g *generator) is(column, value int) string {
	x, a := g.value(column), g.Attributes[column]
	switch {
	case a.Kind == model.Bool && value == 0:
		return "!" + x
	case a.Kind == model.Bool:
		return x
	case g.Language == C:
		return g.call("is", x, g.quote(a.Values[value]))
	}
	return x + " == " + g.quote(a.Values[value])
}

// expression returns the source of a number.
func (g *generator) expression(e model.Expression) string {
	switch {
	case e.Op == model.Number:
		return number(e.Number)
	case e.Op != model.Column:
		return g.operation(e.Op, g.expression(e.Of[0]), g.expression(e.Of[1]))
	case len(e.Numbers) == 0:
		return g.Number(e.Column)
	}
	at := slices.IndexFunc(g.Lookups, func(numbers []float64) bool { return slices.Equal(numbers, e.Numbers) })
	if at < 0 {
		at, g.Lookups = len(g.Lookups), append(g.Lookups, e.Numbers)
	}
	return g.call("lookup", g.Number(e.Column), g.global(fmt.Sprint("numbers", at)))
}

var helperOf = map[model.Operator]string{"*": "product", "/": "quotient", "%": "remainder"}

func (g *generator) operation(op model.Operator, x, y string) string {
	if format, ok := g.arithmetic[op]; ok {
		return fmt.Sprintf(format, x, y)
	}
	return g.call(helperOf[op], x, y)
}

// A rule is the condition on one configuration.
type rule struct {
	Configuration     int
	Condition, Remark string
}

// Rules returns, for each configuration that has constraints, the condition under
// which they are certain to hold, or else under which none of them forbids it.
func (g *generator) Rules(want certainty) []rule {
	var rules []rule
	for k, constraints := range g.Constraints {
		all := model.Expression{Op: model.All}
		var texts []string
		for _, c := range constraints {
			if want == certain || !c.Learned {
				all.Of, texts = append(all.Of, c.Holds), append(texts, c.Text)
			}
		}
		if texts != nil {
			remark := g.Configurations[k].Text + ": " + strings.Join(texts, "; ")
			rules = append(rules, rule{k, g.condition(all, want), g.remark(remark)})
		}
	}
	return rules
}

// Leaders returns, for each configuration, the first ranking that starts with it.
func (g *generator) Leaders() []int {
	leaders := make([]int, len(g.Configurations))
	for k := range leaders {
		leaders[k] = g.RankingOf(k)
	}
	return leaders
}
