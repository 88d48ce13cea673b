package codegen

import (
	"fmt"
	"strings"

	"github.com/attune/attune/model"
)

// The forms besides a tree are tables with a short loop, which the templates hold.
// It follows package model operation for operation.

// A flatForest has the tests and the leaves of all trees in one list each. A test
// goes by its index, and a leaf by the complement of its own.
type flatForest struct {
	Roots  []int
	Tests  []flatTest
	Values []int
	Leaves [][]int
}

// A flatTest passes the values from From up to To, if there are any.
type flatTest struct {
	Threshold                 float64
	Column, Yes, No, From, To int
	Missing                   string
}

func (g *generator) FlatForest() *flatForest {
	f := new(flatForest)
	for _, tree := range g.Forest {
		f.Roots = append(f.Roots, g.flatten(f, tree, 0))
	}
	return f
}

func (g *generator) flatten(f *flatForest, tree model.Tree, at int) int {
	n := &tree[at]
	if n.IsLeaf() {
		scores := make([]int, len(n.Scores))
		for r, s := range n.Scores {
			scores[r] = int(s)
		}
		f.Leaves = append(f.Leaves, scores)
		return ^(len(f.Leaves) - 1)
	}
	index := len(f.Tests)
	test := flatTest{Threshold: n.Threshold, Column: g.numberOf(n.Column), From: len(f.Values), To: len(f.Values) + len(n.Values), Missing: g.no}
	if n.Missing {
		test.Missing = g.yes
	}
	f.Tests, f.Values = append(f.Tests, test), append(f.Values, n.Values...)
	test.Yes = g.flatten(f, tree, n.Yes)
	test.No = g.flatten(f, tree, n.No)
	f.Tests[index] = test
	return index
}

// Packed returns the scores as the content of a Go string, which compiles far
// sooner than an array. Each has two bytes, the low one first.
func (f *flatForest) Packed() string {
	var packed []byte
	for _, scores := range f.Leaves {
		for _, s := range scores {
			packed = fmt.Appendf(packed, `\x%02x\x%02x`, s&0xff, s>>8)
		}
	}
	return string(packed)
}

// Input returns the source of [model.Input.Value], over the used columns in x.
func (g *generator) Input(in model.Input) string {
	product := "1"
	for n, f := range in.Term {
		if n == 0 {
			product = g.factor(f)
		} else {
			product = g.operation("*", product, g.factor(f))
		}
	}
	return g.call("scaled", product, number(in.Center), number(in.Scale))
}

// factor returns the source of [model.Factor.Apply].
func (g *generator) factor(f model.Factor) string {
	x := fmt.Sprintf("x[%d]", g.numberOf(f.Column))
	switch f.Of {
	case model.Identity:
	case model.Equals:
		x = g.call("equals", x, fmt.Sprint(f.Value))
	default:
		x = g.call(strings.ReplaceAll(string(f.Of), "_", ""), x)
	}
	if f.Power != 0 && f.Power != 1 {
		x = g.call("power", x, number(f.Power))
	}
	return x
}

// Column returns the number of a step's column.
func (g *generator) Column(s model.Step) int { return g.numberOf(s.Column) }

// Widest returns the most values that a dense model has at once.
func (g *generator) Widest() int {
	widest := len(g.Dense.Inputs)
	for _, l := range g.Dense.Layers {
		widest = max(widest, len(l.Biases))
	}
	return widest
}
