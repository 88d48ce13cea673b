package learners

import (
	"slices"

	"github.com/attune/attune/internal/lists"
	"github.com/attune/attune/model"
)

// maxDepth bounds the tests on a path of a learned tree.
const maxDepth = 40

// mostSearch bounds the work spent on rival trees in one fit, whatever the
// effort. On a table large enough to reach it, the first tree is nearly as good.
const mostSearch = 2e9

// A node is part of a binary tree under construction. A leaf has no children.
type node struct {
	test    model.Node
	yes, no *node
	choice  int // the configuration that a leaf puts first
}

func (n *node) isLeaf() bool { return n.yes == nil }

func (n *node) clone() *node {
	c := *n
	if !n.isLeaf() {
		c.yes, c.no = n.yes.clone(), n.no.clone()
	}
	return &c
}

// route returns the rows that pass and fail a test.
func (c *preparedTable) route(rows []int32, test *model.Node) (yes, no []int32) {
	store, values := make([]int32, len(rows)), c.columns[test.Column]
	front, back := 0, len(rows)
	for _, i := range rows {
		if test.Passes(values[i]) {
			store[front] = i
			front++
		} else {
			back--
			store[back] = i
		}
	}
	return store[:front], store[front:]
}

// treeModel turns a tree into a model. Behind its choice, each leaf ranks the
// other configurations by what they lose on the leaf's rows.
func (d *dataset) treeModel(root *node, rows []int32) *model.Model {
	m := d.blank()
	var emit func(n *node, rows []int32, expected []float64) int
	emit = func(n *node, rows []int32, expected []float64) int {
		at := len(m.Tree)
		if !n.isLeaf() && n.test.Missing && len(d.sorted[n.test.Column]) == len(d.examples) {
			n = d.withoutMissing(n, rows)
		}
		m.Tree = append(m.Tree, n.test)
		here := d.shrunkLosses(rows, expected)
		if !n.isLeaf() {
			yes, no := d.route(rows, &n.test)
			yesAt := emit(n.yes, yes, here)
			noAt := emit(n.no, no, here)
			m.Tree[at].Yes, m.Tree[at].No = yesAt, noAt
			return at
		}
		head := []int{n.choice}
		if len(rows) > 0 && !slices.ContainsFunc(rows, func(i int32) bool { return d.examples[i].applicable(n.choice) }) {
			head = nil
		}
		ranking := d.rank(rows, head, here)
		r := slices.IndexFunc(m.Rankings, func(other []int) bool { return slices.Equal(other, ranking) })
		if r < 0 {
			r, m.Rankings = len(m.Rankings), append(m.Rankings, ranking)
		}
		m.Tree[at] = model.Node{Ranking: r, Inputs: len(rows)}
		return at
	}
	emit(root, rows, d.meanLosses(rows))
	return m
}

// withoutMissing restates a test of a column that is never missing, so that it
// need not mention missing values. An unknown enum value still goes the same way.
func (c *preparedTable) withoutMissing(n *node, rows []int32) *node {
	test := n.test
	test.Missing = false
	_, no := c.route(rows, &test)
	if len(test.Values) == 0 || len(no) == 0 {
		return &node{test: test, yes: n.yes, no: n.no}
	}
	test.Values = slices.Clone(lists.Distinct(lists.Map(no, func(i int32) int { return int(c.columns[test.Column][i]) })))
	return &node{test: test, yes: n.no, no: n.yes}
}
