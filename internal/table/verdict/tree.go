package verdict

import (
	"math"
	"slices"

	"github.com/attune/attune/model"
)

// Graft is the learner that is named in a predictor with parts of two.
const Graft = "graft"

// A node is a test, or else a leaf of some model. It is never changed.
type node struct {
	test *model.Node
	next [2]*node // for each of the outcomes

	leaf *model.Node
	of   *model.Model
}

var outcomes = [2]bool{true, false}

// treeOf returns a model's tree in terms of other columns. It returns nil if the
// model is more than a tree, or needs a column that is not among them.
func treeOf(m *model.Model, columns []model.Attribute) *node {
	if len(m.Tree) == 0 || len(m.Constraints)+len(m.Exceptions) > 0 {
		return nil
	}
	nodes := make([]*node, len(m.Tree))
	for i, n := range slices.Backward(m.Tree) {
		if n.IsLeaf() {
			nodes[i] = &node{leaf: &n, of: m}
			continue
		}
		test := translated(n, m.Attributes[n.Column], columns)
		if test == nil {
			return nil
		}
		nodes[i] = &node{test: test, next: [2]*node{nodes[n.Yes], nodes[n.No]}}
	}
	return nodes[0]
}

// translated returns a test on an attribute as one on the same among other columns, or nil.
func translated(n model.Node, a model.Attribute, columns []model.Attribute) *model.Node {
	column := slices.IndexFunc(columns, func(b model.Attribute) bool { return b.Name == a.Name && b.Level == a.Level && b.Kind == a.Kind })
	if column < 0 {
		return nil
	}
	test := &model.Node{Column: column, Threshold: n.Threshold, Values: n.Values, Missing: n.Missing}
	if a.Kind != model.Enum {
		return test
	}
	test.Values = nil
	for code, name := range columns[column].Values {
		if then := slices.Index(a.Values, name); slices.Contains(n.Values, then) || then < 0 && n.Missing {
			test.Values = append(test.Values, code)
		}
	}
	if test.Values == nil {
		return nil
	}
	return test
}

// reads returns the columns that the tree asks for on an input.
func (n *node) reads(values []float64) (columns []int) {
	for n.test != nil {
		columns = append(columns, n.test.Column)
		n = n.after(n.test.Passes(values[n.test.Column]))
	}
	return columns
}

func (n *node) after(passed bool) *node { return n.next[slices.Index(outcomes[:], passed)] }

// holds reports whether the tree has a leaf of a model.
func (n *node) holds(m *model.Model) bool {
	if n.test == nil {
		return n.of == m
	}
	return n.next[0].holds(m) || n.next[1].holds(m)
}

// holdsOnly reports whether all leaves are of the model that another tree is of.
func (n *node) holdsOnly(other *node) bool {
	if n.test == nil {
		return other.holds(n.of)
	}
	return n.next[0].holdsOnly(other) && n.next[1].holdsOnly(other)
}

// within returns the tree without the tests whose outcome is known on a path.
func (n *node) within(p path) *node {
	if n.test == nil {
		return n
	}
	for i, passed := range outcomes {
		if !p.allows(n.test, !passed) {
			return n.next[i].within(p)
		}
	}
	pruned := &node{test: n.test}
	for i, passed := range outcomes {
		pruned.next[i] = n.next[i].within(p.with(n.test, passed))
	}
	return pruned
}

// A path is the tests on the way to a node, with their outcomes.
type path []step

type step struct {
	test   *model.Node
	passed bool
}

func (p path) with(test *model.Node, passed bool) path {
	return append(slices.Clip(p), step{test, passed})
}

// allows reports whether a test can have an outcome after the path. It does not
// think of missing values, which the library's attributes never have.
func (p path) allows(test *model.Node, passed bool) bool {
	steps := slices.DeleteFunc(slices.Clone(p.with(test, passed)), func(s step) bool { return s.test.Column != test.Column })
	// If any value takes these steps, one that a test names does, or one beyond them all.
	values := []float64{math.Inf(1)}
	for _, s := range steps {
		values = append(values, s.test.Threshold)
		for _, v := range s.test.Values {
			values = append(values, float64(v))
		}
	}
	return slices.ContainsFunc(values, func(x float64) bool {
		return !slices.ContainsFunc(steps, func(s step) bool { return s.test.Passes(x) != s.passed })
	})
}

// graft returns the model of a tree with leaves of both models, or the old one if
// that would pass a model's limits.
func graft(tree *node, old, learned *model.Model) *model.Model {
	m := &model.Model{Problem: learned.Problem, Provenance: learned.Provenance, Attributes: learned.Attributes}
	m.Provenance.Learner, m.Provenance.CrossValidation = Graft, model.CrossValidation{}
	for _, from := range []*model.Model{learned, old} {
		m.Parameters = union(m.Parameters, from.Parameters, func(p model.Parameter) string { return p.Name })
		m.Configurations = union(m.Configurations, from.Configurations, func(c model.Configuration) string { return c.Text })
	}
	addNode(m, tree)
	if m.Validate() != nil {
		return old
	}
	return m
}

func union[T any](all, more []T, key func(T) string) []T {
	for _, x := range more {
		if !slices.ContainsFunc(all, func(y T) bool { return key(y) == key(x) }) {
			all = append(all, x)
		}
	}
	return all
}

// addNode appends a tree to m's, and returns the place of its root.
func addNode(m *model.Model, n *node) int {
	at := len(m.Tree)
	if n.test == nil {
		m.Tree = append(m.Tree, model.Node{Ranking: addRanking(m, n.of, n.of.Rankings[n.leaf.Ranking])})
		return at
	}
	m.Tree = append(m.Tree, *n.test)
	yes, no := addNode(m, n.next[0]), addNode(m, n.next[1])
	m.Tree[at].Yes, m.Tree[at].No = yes, no
	return at
}

// addRanking returns the index in m of another model's ranking, which the
// configurations that that model lacks follow.
func addRanking(m, from *model.Model, ranking []int) int {
	var order []int
	for _, c := range ranking {
		order = append(order, slices.IndexFunc(m.Configurations, func(k model.Configuration) bool { return k.Text == from.Configurations[c].Text }))
	}
	for c := range m.Configurations {
		if !slices.Contains(order, c) {
			order = append(order, c)
		}
	}
	if i := slices.IndexFunc(m.Rankings, func(r []int) bool { return slices.Equal(r, order) }); i >= 0 {
		return i
	}
	m.Rankings = append(m.Rankings, order)
	return len(m.Rankings) - 1
}
