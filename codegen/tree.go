package codegen

import (
	"fmt"
	"math"
	"strings"

	"github.com/attune/attune/internal/output/phrase"
	"github.com/attune/attune/model"
)

// deepNesting is the level from which a test nests its smaller branch. Python
// allows 100 levels, and C99 127.
const deepNesting = 40

// A block is statements of a function's body.
type block struct {
	*generator
	lines []string
}

// Decisions returns the statements that answer for the exceptions, and for all
// other inputs too if the model is a tree.
func (g *generator) Decisions() string {
	b := &block{generator: g}
	for _, e := range g.Exceptions {
		b.add(1, fmt.Sprintf(g.ifStart, g.condition(e.If, certain)), "")
		b.answer(2, e.Ranking, " (as measured)")
		b.add(1, g.ifEnd, "")
	}
	if len(g.Tree) > 0 {
		b.node(1, 0)
	}
	return strings.Join(b.lines, "")
}

// add starts a line with a statement, unless that is empty.
func (b *block) add(depth int, statement, remark string) {
	if remark != "" {
		statement += " " + b.comment + " " + remark
	}
	if statement != "" {
		b.lines = append(b.lines, "\n"+strings.Repeat(b.indent, depth)+statement)
	}
}

func (b *block) answer(depth, ranking int, note string) {
	first := b.Configurations[b.Rankings[ranking][0]]
	b.add(depth, fmt.Sprintf(b.returns, ranking), b.remark(first.Text)+note)
}

// node writes a subtree as nested ifs.
func (b *block) node(depth, at int) {
	outer := b.fetched
	n := &b.Tree[at]
	for !n.IsLeaf() {
		b.fetch(depth, n.Column)
		test, nested, next := b.test(n), n.Yes, n.No
		if depth >= deepNesting && b.size(nested) > b.size(next) {
			test, nested, next = fmt.Sprintf(b.not, test), next, nested
		}
		b.add(depth, fmt.Sprintf(b.ifStart, test), b.namesOfValues(n))
		b.node(depth+1, nested)
		b.add(depth, b.ifEnd, "")
		n = &b.Tree[next]
	}
	note := ""
	if n.Inputs != 0 {
		note = " (" + phrase.Count(n.Inputs, "input") + ")"
	}
	b.answer(depth, n.Ranking, note)
	b.fetched = outer
}

func (b *block) size(at int) int {
	if n := &b.Tree[at]; !n.IsLeaf() {
		return 1 + b.size(n.Yes) + b.size(n.No)
	}
	return 1
}

// fetch puts a column in its variable, if getting it is a call.
func (b *block) fetch(depth, column int) {
	isCall := b.Register != nil || b.Language == Go && b.Attributes[column].Level > 0
	if value := b.value(column); isCall && value != b.variable(column) {
		b.add(depth, b.variable(column)+" := "+value, "")
		b.fetched = append(b.fetched, column)
	}
}

// test returns the source of [model.Node.Passes].
func (b *block) test(n *model.Node) string {
	column := model.Expression{Op: model.Column, Column: n.Column}
	compare := func(op model.Operator, x float64) model.Expression {
		return model.Expression{Op: op, Of: []model.Expression{column, {Op: model.Number, Number: x}}}
	}
	if len(n.Values) == 0 {
		threshold := n.Threshold
		if b.isInt(column) {
			threshold = math.Floor(threshold)
		}
		return b.condition(compare("<=", threshold), certainty(!n.Missing))
	}
	among := model.Expression{Op: model.Any}
	for _, v := range n.Values {
		among.Of = append(among.Of, compare("==", float64(v)))
	}
	if n.Missing {
		among.Of = append(among.Of, model.Expression{Op: model.Missing, Column: n.Column})
	}
	return b.condition(among, certain)
}

// namesOfValues names the values of an enum that a test knows only by their numbers.
func (b *block) namesOfValues(n *model.Node) string {
	a := b.Attributes[n.Column]
	if a.Kind != model.Enum || b.Register == nil {
		return ""
	}
	return strings.Join(each(n.Values, func(v int) string { return b.remark(a.Values[v]) }), ", ")
}
