package spec

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/attune/attune/internal/source/written"
	"github.com/attune/attune/model"
	"github.com/attune/attune/problem"
)

// maxConstraint bounds the text of a constraint, and so how deep it nests.
const maxConstraint = 2000

// A term is a part of a constraint: a number, a truth, an enum or quoted text.
type term struct {
	model.Expression
	kind problem.Kind // Float, Bool or Enum; 0 for text
	enum problem.Field
	text string // of quoted text, or of a number as it is written
}

func condition(e model.Expression) term { return term{Expression: e, kind: problem.Bool} }

var (
	operand = regexp.MustCompile(`\{[^{}]+\}|'[^']*'|"[^"]*"|[\d.]+(?:[eE][-+]?\d+)?|[\pL_][\pL\pM\pN_]*`)
	words   = map[string]string{"and": "&&", "or": "||", "not": "!"}

	errSyntax = errors.New("want names, numbers and 'text', joined by + - * / % == != < <= > >= && || ! and parentheses")
)

// compile reads a constraint with Go's parser, which sees a stand-in for each
// operand: our names and quotes are freer than Go's.
func (s *Spec) compile(text string) (model.Constraint, error) {
	if len(text) > maxConstraint {
		return model.Constraint{}, fmt.Errorf("it may have at most %d characters", maxConstraint)
	}
	c := compiler{}
	var mistake error
	source := operand.ReplaceAllStringFunc(text, func(word string) string {
		if operator, ok := words[word]; ok {
			return operator
		}
		t, err := s.operand(word)
		name := "v" + strconv.Itoa(len(c))
		c[name], mistake = t, cmp.Or(mistake, err)
		return " " + name + " "
	})
	if mistake != nil {
		return model.Constraint{}, mistake
	}
	tree, err := parser.ParseExpr(strings.ReplaceAll(source, "\n", " "))
	if err != nil || strings.Contains(source, "//") || strings.Contains(source, "/*") {
		return model.Constraint{}, errSyntax
	}
	t, err := c.term(tree)
	if err == nil && t.kind != problem.Bool {
		err = errors.New("it is neither true nor false; compare it with something")
	}
	return model.Constraint{Text: text, Holds: t.Expression}, err
}

func (s *Spec) operand(word string) (term, error) {
	switch {
	case word[0] == '\'' || word[0] == '"':
		return term{text: word[1 : len(word)-1]}, nil
	case word == "true" || word == "false":
		return condition(truth(word == "true")), nil
	case strings.ContainsRune(".0123456789", rune(word[0])):
		x, err := strconv.ParseFloat(word, 64)
		if err != nil {
			err = fmt.Errorf("%q is not a number", word)
		}
		return term{Expression: number(x), kind: problem.Float, text: word}, err
	}
	name := strings.Trim(word, "{}")
	f, ok := s.field(name)
	if !ok {
		return term{}, fmt.Errorf("there is no parameter or attribute %q%s", name, Suggest(name, s.names()))
	}
	column := model.Expression{Op: model.Column, Column: slices.Index(s.names(), name)}
	switch f.Kind {
	case problem.Bool:
		return apply(token.NEQ, column, number(0)), nil
	case problem.Enum:
		return term{Expression: column, kind: problem.Enum, enum: f.Field}, nil
	}
	return term{Expression: column, kind: problem.Float}, nil
}

// asNumber returns t as a number. An enum whose values are all numbers is one,
// unless they are names such as 3.9 and 3.10.
func (t term) asNumber() (model.Expression, error) {
	e := t.Expression
	if t.kind != problem.Float && t.kind != problem.Enum {
		return e, errors.New("arithmetic and < need numbers, and == needs two of a kind")
	}
	if written.AreNames(t.enum.Values) {
		return e, fmt.Errorf("%q has values that read as versions or codes, like 3.10 or 007: compare it with == or !=, or write plain numbers", t.enum.Name)
	}
	for _, value := range t.enum.Values {
		x, err := strconv.ParseFloat(value, 64)
		if err != nil || math.IsNaN(x) {
			return e, fmt.Errorf("%q is not a number; compare it with a value in quotes, such as '%s'", t.enum.Name, value)
		}
		e.Numbers = append(e.Numbers, number(x).Number)
	}
	return e, nil
}

// A compiler holds the operands by the names of their stand-ins.
type compiler map[string]term

func (c compiler) term(e ast.Expr) (term, error) {
	switch e := e.(type) {
	case *ast.Ident:
		if t, ok := c[e.Name]; ok {
			return t, nil
		}
	case *ast.ParenExpr:
		return c.term(e.X)
	case *ast.UnaryExpr:
		t, err := c.term(e.X)
		switch {
		case err != nil:
			return t, err
		case e.Op == token.SUB:
			return arithmetic(token.SUB, term{Expression: number(0), kind: problem.Float}, t)
		case e.Op == token.NOT && t.kind == problem.Bool:
			return condition(negate(t.Expression)), nil
		case e.Op == token.NOT:
			return t, errors.New("! needs something true or false; put a comparison in parentheses")
		}
	case *ast.BinaryExpr:
		x, err := c.term(e.X)
		if err != nil {
			return x, err
		}
		y, err := c.term(e.Y)
		if err != nil {
			return y, err
		}
		return binary(e.Op, x, y)
	}
	return term{}, errSyntax
}

func binary(op token.Token, x, y term) (term, error) {
	truths, equality := x.kind == problem.Bool && y.kind == problem.Bool, op == token.EQL || op == token.NEQ
	if equality && x.kind != problem.Enum && y.kind == problem.Enum {
		x, y = y, x
	}
	named := y.kind == 0 || y.text != "" && written.AreNames(x.enum.Values)
	switch {
	case op == token.LAND || op == token.LOR:
		if !truths {
			return term{}, fmt.Errorf("%v joins things that are true or false", op)
		}
		return condition(join(model.Operator(op.String()), x.Expression, y.Expression)), nil
	case equality && truths && op == token.NEQ:
		return equivalence(x.Expression, negate(y.Expression))
	case equality && truths:
		return equivalence(x.Expression, y.Expression)
	case equality && x.kind == problem.Enum && named:
		i := slices.Index(x.enum.Values, y.text)
		if i < 0 {
			return term{}, fmt.Errorf("%q has no value %q%s", x.enum.Name, y.text, Suggest(y.text, x.enum.Values))
		}
		return apply(op, x.Expression, number(float64(i))), nil
	case equality && x.kind == problem.Enum && y.kind == problem.Enum && slices.Equal(x.enum.Values, y.enum.Values):
		return apply(op, x.Expression, y.Expression), nil
	}
	return arithmetic(op, x, y)
}

// equivalence returns that two conditions are both true or both false. That
// doubles them, so a long chain of == is refused.
func equivalence(x, y model.Expression) (term, error) {
	if size(x)+size(y) > maxConstraint {
		return term{}, errors.New("it compares too many things that are true or false with each other")
	}
	return condition(join(model.All, join(model.Any, negate(x), y), join(model.Any, x, negate(y)))), nil
}

func size(e model.Expression) int {
	n := 1
	for _, operand := range e.Of {
		n += size(operand)
	}
	return n
}

var onNumbers = []token.Token{
	token.ADD, token.SUB, token.MUL, token.QUO, token.REM, token.EQL, token.NEQ, token.LSS, token.LEQ, token.GTR, token.GEQ,
}

func arithmetic(op token.Token, x, y term) (term, error) {
	if !slices.Contains(onNumbers, op) {
		return term{}, errSyntax
	}
	a, err := x.asNumber()
	if err != nil {
		return term{}, err
	}
	b, err := y.asNumber()
	return apply(op, a, b), err
}

func apply(op token.Token, x, y model.Expression) term {
	e := model.Expression{Op: model.Operator(op.String()), Of: []model.Expression{x, y}}
	if e.Op.IsComparison() {
		return condition(e)
	}
	return term{Expression: e, kind: problem.Float}
}
