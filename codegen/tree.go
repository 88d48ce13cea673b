package codegen

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/attune/attune/internal/output/phrase"
	"github.com/attune/attune/model"
)

// A reader is how a function gets and tests attributes.
type reader interface {
	// fetch writes what puts a column in its variable.
	fetch(column int)
	// condition returns the source of a node's test, and remark a comment on it or "".
	condition(n *model.Node) string
	remark(n *model.Node) string
}

// writeNode writes a subtree as nested ifs. The fetched columns are in scope.
func (g *generator) writeNode(r reader, at int, fetched []int) {
	n := &g.Tree[at]
	for ; !n.IsLeaf(); n = &g.Tree[n.No] {
		fetched = fetchOnce(r, n.Column, fetched)
		g.line("if %s {%s", r.condition(n), r.remark(n))
		g.writeNode(r, n.Yes, slices.Clip(fetched))
		g.line("}")
	}
	remark := phrase.Printable(g.Configurations[g.Rankings[n.Ranking][0]].Text)
	if n.Inputs != 0 {
		remark += " (" + phrase.Count(n.Inputs, "input") + ")"
	}
	g.line("return %d // %s", n.Ranking, remark)
}

func fetchOnce(r reader, column int, fetched []int) []int {
	if slices.Contains(fetched, column) {
		return fetched
	}
	r.fetch(column)
	return append(fetched, column)
}

// A columnReader asks a function for each column, as a float64.
type columnReader struct{ *generator }

func (r columnReader) fetch(column int) {
	r.line("%s := ask_(%d)", r.variable(column), r.number(column))
}

func (r columnReader) condition(n *model.Node) string {
	x := r.variable(n.Column)
	if len(n.Values) == 0 {
		return atMost(x, n)
	}
	tests := each(n.Values, func(v int) string { return fmt.Sprintf("%s == %d", x, v) })
	if n.Missing {
		tests = append(tests, r.math("IsNaN")+"("+x+")")
	}
	return strings.Join(tests, " || ")
}

// remark names the enum values whose numbers a test compares with.
func (r columnReader) remark(n *model.Node) string {
	a := r.Attributes[n.Column]
	if a.Kind != model.Enum {
		return ""
	}
	return " // " + list(n.Values, func(v int) string { return phrase.Printable(a.Values[v]) })
}

func atMost(x string, n *model.Node) string {
	if n.Missing {
		return fmt.Sprintf("!(%s > %s)", x, number(n.Threshold))
	}
	return fmt.Sprintf("%s <= %s", x, number(n.Threshold))
}

// A typedReader reads the typed arguments. An int or a bool is never missing,
// and a string is missing if it is none of its enum's values.
type typedReader struct{ *generator }

func (r typedReader) fetch(column int) {
	if r.Attributes[column].Level > 0 {
		r.line("%s := %s", r.variable(column), r.typedValue(column))
	}
}

func (typedReader) remark(*model.Node) string { return "" }

func (r typedReader) condition(n *model.Node) string {
	a, x := r.Attributes[n.Column], r.variable(n.Column)
	switch {
	case a.Kind == model.Float:
		return atMost(x, n)
	case a.Kind == model.Int && math.Abs(n.Threshold) < math.MaxInt32:
		return fmt.Sprintf("%s <= %s", x, number(math.Floor(n.Threshold)))
	case a.Kind == model.Int:
		return fmt.Sprintf("float64(%s) <= %s", x, number(n.Threshold))
	case a.Kind == model.Bool:
		return strings.Join(each(n.Values, func(v int) string { return strings.Repeat("!", 1-v) + x }), " || ")
	case !n.Missing:
		return strings.Join(each(n.Values, func(v int) string { return fmt.Sprintf("%s == %q", x, a.Values[v]) }), " || ")
	}
	var others []string
	for v, text := range a.Values {
		if !slices.Contains(n.Values, v) {
			others = append(others, fmt.Sprintf("%s != %q", x, text))
		}
	}
	if others == nil {
		return "len(" + x + ") >= 0"
	}
	return strings.Join(others, " && ")
}
