package spec

import (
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

	"github.com/attune/attune/problem"
)

// maxConstraint bounds the text of a constraint, and so how deep it nests.
const maxConstraint = 2000

// A Constraint is a condition on parameters and attributes that must hold.
// Where it depends on one that has no value, it does.
type Constraint struct{ holds formula }

// A formula gives a number, an enum's index, or 0 and 1 for false and true. It
// gives NaN where it depends on something that has no value.
type formula func(attributes, parameters problem.Values) float64

func (c Constraint) broken(attributes, parameters problem.Values) bool {
	return c.holds(attributes, parameters) == 0
}

// A term is a part of a constraint: a number, a truth, an enum or quoted text.
type term struct {
	kind problem.Kind // Float, Bool or Enum; 0 for text
	of   formula
	enum problem.Field
	text string
}

func constant(x float64) formula { return func(_, _ problem.Values) float64 { return x } }

func truth(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

var (
	operand = regexp.MustCompile(`\{[^{}]+\}|'[^']*'|"[^"]*"|[\d.]+(?:[eE][-+]?\d+)?|[\pL_][\pL\pM\pN_]*`)
	words   = map[string]string{"and": "&&", "or": "||", "not": "!"}

	errSyntax = errors.New("want names, numbers and 'text', joined by + - * / % == != < <= > >= && || ! and parentheses")
)

// compile reads a constraint with Go's parser, which sees a stand-in for each
// operand: our names and quotes are freer than Go's.
func (s *Spec) compile(text string) (Constraint, error) {
	if len(text) > maxConstraint {
		return Constraint{}, fmt.Errorf("it may have at most %d characters", maxConstraint)
	}
	c := compiler{}
	var mistakes []error
	source := operand.ReplaceAllStringFunc(text, func(word string) string {
		if operator, ok := words[word]; ok {
			return operator
		}
		t, err := s.operand(word)
		name := "v" + strconv.Itoa(len(c))
		c[name], mistakes = t, append(mistakes, err)
		return " " + name + " "
	})
	if i := slices.IndexFunc(mistakes, func(err error) bool { return err != nil }); i >= 0 {
		return Constraint{}, mistakes[i]
	}
	tree, err := parser.ParseExpr(strings.ReplaceAll(source, "\n", " "))
	if err != nil || strings.Contains(source, "//") || strings.Contains(source, "/*") {
		return Constraint{}, errSyntax
	}
	t, err := c.term(tree)
	if err == nil && t.kind != problem.Bool {
		err = errors.New("it is neither true nor false; compare it with something")
	}
	return Constraint{t.of}, err
}

func (s *Spec) operand(word string) (term, error) {
	switch {
	case word[0] == '\'' || word[0] == '"':
		return term{text: word[1 : len(word)-1]}, nil
	case word == "true" || word == "false":
		return term{kind: problem.Bool, of: constant(truth(word == "true"))}, nil
	case strings.ContainsRune(".0123456789", rune(word[0])):
		x, err := strconv.ParseFloat(word, 64)
		if err != nil {
			err = fmt.Errorf("%q is not a number", word)
		}
		return term{kind: problem.Float, of: constant(x)}, err
	}
	name := strings.Trim(word, "{}")
	var f problem.Field
	if a := s.Attribute(name); a != nil {
		f = a.Field
	} else if p := s.Parameter(name); p != nil {
		f = p.Field
	} else {
		return term{}, fmt.Errorf("there is no parameter or attribute %q%s", name, Suggest(name, s.names()))
	}
	t := term{kind: f.Kind, enum: f, of: func(attributes, parameters problem.Values) float64 {
		if v := parameters.Get(name); v.Kind() != 0 {
			return f.Number(v)
		}
		return f.Number(attributes.Get(name))
	}}
	if t.kind == problem.Int {
		t.kind = problem.Float
	}
	return t, nil
}

// number returns t as a number. An enum whose values are all numbers is one.
func (t term) number() (formula, error) {
	if t.kind == problem.Float {
		return t.of, nil
	}
	if t.kind != problem.Enum {
		return nil, errors.New("arithmetic and < need numbers, and == needs two of a kind")
	}
	numbers := make([]float64, len(t.enum.Values))
	for i, name := range t.enum.Values {
		var err error
		if numbers[i], err = strconv.ParseFloat(name, 64); err != nil {
			return nil, fmt.Errorf("%q is not a number; compare it with a value in quotes, such as '%s'", t.enum.Name, name)
		}
	}
	return func(attributes, parameters problem.Values) float64 {
		if i := t.of(attributes, parameters); !math.IsNaN(i) {
			return numbers[int(i)]
		}
		return math.NaN()
	}, nil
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
			return arithmetic(token.SUB, term{kind: problem.Float, of: constant(0)}, t)
		case e.Op == token.NOT && t.kind == problem.Bool:
			return apply(token.EQL, constant(0), t.of)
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
	if equality && x.kind == 0 {
		x, y = y, x
	}
	switch {
	case op == token.LAND || op == token.LOR:
		if !truths {
			return term{}, fmt.Errorf("%v joins things that are true or false", op)
		}
		decisive := truth(op == token.LOR)
		return term{kind: problem.Bool, of: func(attributes, parameters problem.Values) float64 {
			a, b := x.of(attributes, parameters), y.of(attributes, parameters)
			if a == decisive || b == decisive {
				return decisive
			}
			return min(a, b) // NaN if either is
		}}, nil
	case equality && truths:
		return apply(op, x.of, y.of)
	case equality && x.kind == problem.Enum && y.kind == 0:
		i := slices.Index(x.enum.Values, y.text)
		if i < 0 {
			return term{}, fmt.Errorf("%q has no value %q%s", x.enum.Name, y.text, Suggest(y.text, x.enum.Values))
		}
		return apply(op, x.of, constant(float64(i)))
	case equality && x.kind == problem.Enum && y.kind == problem.Enum && slices.Equal(x.enum.Values, y.enum.Values):
		return apply(op, x.of, y.of)
	}
	return arithmetic(op, x, y)
}

func arithmetic(op token.Token, x, y term) (term, error) {
	a, err := x.number()
	if err != nil {
		return term{}, err
	}
	b, err := y.number()
	if err != nil {
		return term{}, err
	}
	return apply(op, a, b)
}

var operators = map[token.Token]func(a, b float64) float64{
	token.ADD: func(a, b float64) float64 { return a + b },
	token.SUB: func(a, b float64) float64 { return a - b },
	token.MUL: func(a, b float64) float64 { return a * b },
	token.QUO: func(a, b float64) float64 { return a / b },
	token.REM: math.Mod,
	token.EQL: func(a, b float64) float64 { return truth(a == b) },
	token.NEQ: func(a, b float64) float64 { return truth(a != b) },
	token.LSS: func(a, b float64) float64 { return truth(a < b) },
	token.LEQ: func(a, b float64) float64 { return truth(a <= b) },
	token.GTR: func(a, b float64) float64 { return truth(a > b) },
	token.GEQ: func(a, b float64) float64 { return truth(a >= b) },
}

func apply(op token.Token, x, y formula) (term, error) {
	operator, ok := operators[op]
	if !ok {
		return term{}, errSyntax
	}
	t := term{kind: problem.Float, of: func(attributes, parameters problem.Values) float64 {
		a, b := x(attributes, parameters), y(attributes, parameters)
		if math.IsNaN(a) || math.IsNaN(b) {
			return math.NaN()
		}
		return operator(a, b)
	}}
	if op.Precedence() == token.EQL.Precedence() {
		t.kind = problem.Bool
	}
	return t, nil
}
