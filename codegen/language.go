package codegen

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/attune/attune/internal/output/phrase"
	"github.com/attune/attune/model"
)

// A Language is one that predictors can be written in.
type Language string

// The languages.
const (
	Go     Language = "go"
	C      Language = "c"      // one C99 header
	Python Language = "python" // one module
)

// Check returns an error unless l is one of the languages.
func (l Language) Check() error {
	if _, ok := syntaxes[l]; !ok {
		return fmt.Errorf("there is no language %q; the languages are go, c and python", string(l))
	}
	return nil
}

// A syntax is what differs between the languages, outside their templates.
type syntax struct {
	extension, comment, indent string
	// The formats of statements and conditions.
	ifStart, ifEnd, returns, not, isNaN string
	and, or, yes, no                    string
	// arithmetic holds the formats of the operators that need no helper. A product
	// is rounded on its own, as in package model: fused with a sum, it would differ.
	arithmetic map[model.Operator]string
	types      map[model.Kind]string
}

var syntaxes = map[Language]syntax{
	Go: {
		extension: ".go", comment: "//", indent: "\t",
		ifStart: "if %s {", ifEnd: "}", returns: "return %d", not: "!(%s)", isNaN: "math.IsNaN(%s)",
		and: " && ", or: " || ", yes: "true", no: "false",
		arithmetic: map[model.Operator]string{"+": "(%s + %s)", "-": "(%s - %s)", "*": "float64(%s * %s)", "/": "(%s / %s)"},
		types:      map[model.Kind]string{model.Int: "int", model.Float: "float64", model.Bool: "bool", model.Enum: "string"},
	},
	C: {
		extension: ".h", comment: "//", indent: "    ",
		ifStart: "if (%s) {", ifEnd: "}", returns: "return %d;", not: "!(%s)", isNaN: "isnan(%s)",
		and: " && ", or: " || ", yes: "true", no: "false",
		arithmetic: map[model.Operator]string{"+": "(%s + %s)", "-": "(%s - %s)", "%": "fmod(%s, %s)"},
		types:      map[model.Kind]string{model.Int: "long long ", model.Float: "double ", model.Bool: "bool ", model.Enum: "const char *"},
	},
	Python: {
		extension: ".py", comment: "#", indent: "    ",
		ifStart: "if %s:", returns: "return %d ", not: "not (%s)", isNaN: "math.isnan(%s)",
		and: " and ", or: " or ", yes: "True", no: "False",
		arithmetic: map[model.Operator]string{"+": "(%s + %s)", "-": "(%s - %s)", "*": "(%s * %s)"},
		types:      map[model.Kind]string{model.Int: "int", model.Float: "float", model.Bool: "bool", model.Enum: "str"},
	},
}

// quote returns text as a string literal. Python reads Go's.
func (g *generator) quote(text string) string {
	if g.Language != C {
		return strconv.Quote(text)
	}
	literal := []byte{'"'}
	for _, b := range []byte(text) {
		switch {
		case b == '"' || b == '\\' || b == '?': // two question marks start a trigraph
			literal = append(literal, '\\', b)
		case b < ' ' || b > '~':
			literal = fmt.Appendf(literal, `\%03o`, b)
		default:
			literal = append(literal, b)
		}
	}
	return string(literal) + `"`
}

// remark returns text so that it can stand in a comment, and end it.
func (g *generator) remark(text string) string {
	// In C, a backslash or its trigraph would join the next line to the comment.
	if g.Language == C && (strings.Contains(text, `\`) || strings.Contains(text, "??")) {
		return strings.ReplaceAll(strconv.Quote(text), "?", `\x3f`)
	}
	return phrase.Printable(text)
}

// literal returns a parameter's valid value. Empty text, which does not parse, is the zero value.
func (g *generator) literal(kind model.Kind, text string) string {
	switch kind {
	case model.Int:
		n, _ := strconv.ParseInt(text, 10, 64)
		return strconv.FormatInt(n, 10)
	case model.Float:
		x, _ := strconv.ParseFloat(text, 64)
		if source := number(x); strings.ContainsAny(source, ".e") {
			return source
		}
		return number(x) + ".0"
	case model.Bool:
		if b, _ := strconv.ParseBool(text); b {
			return g.yes
		}
		return g.no
	}
	return g.quote(text)
}

// number returns the shortest literal that reads back as x.
func number(x float64) string {
	if x == math.Trunc(x) && math.Abs(x) < 1e15 {
		return strconv.FormatInt(int64(x), 10)
	}
	return strconv.FormatFloat(x, 'g', -1, 64)
}

func (g *generator) numbers(xs []float64) string { return g.elements(each(xs, number)) }
func (g *generator) ints(ns []int) string        { return g.elements(each(ns, strconv.Itoa)) }

// elements joins those of an array, which in C cannot be empty.
func (g *generator) elements(sources []string) string {
	if len(sources) == 0 && g.Language == C {
		return "0"
	}
	return strings.Join(sources, ", ")
}

func each[T any](items []T, source func(T) string) []string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = source(item)
	}
	return texts
}
