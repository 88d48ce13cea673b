package learners

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/attune/attune/internal/lists"
	"github.com/attune/attune/model"
)

// ID3 is Quinlan's decision tree: it labels each row with its best configuration
// and splits by information gain, an enum into all its values and a number at a
// threshold. Missing values follow one branch.
type ID3 struct {
	Pruning Pruning
}

// Pruning says how [ID3] cuts back a grown tree.
type Pruning int

// The prunings.
const (
	PruneBoth      Pruning = iota
	PruneError             // where a leaf's pessimistic error is no more than its subtree's
	PruneChiSquare         // where a split into leaves could be chance, at the 5% level
	PruneNothing
)

// Name returns "id3".
func (ID3) Name() string { return "id3" }

func (ID3) work(t *Table) float64 {
	return 1500 + float64(len(t.Attributes))*(300+18*float64(len(t.Configurations)))
}

func (l ID3) learn(d *dataset) *model.Model {
	g := d.newLabelGrower()
	if l.Pruning != PruneNothing {
		g.leastRows = 2 // neither pruning can judge a branch of one row
	}
	root := g.grow(d.newRegion(d.rows, lists.UpTo(len(d.Attributes))), 0)
	if l.Pruning == PruneBoth || l.Pruning == PruneChiSquare {
		root.pruneChance()
	}
	if l.Pruning == PruneBoth || l.Pruning == PruneError {
		root.pruneErrors()
	}
	return d.treeModel(root.binary(floats.MaxIdx), d.rows)
}

// A labelNode is a node of a tree with many-way splits. A row goes to the first
// child whose test it passes, or else to the last.
type labelNode struct {
	counts   []float64 // weight of each label
	tests    []model.Node
	children []*labelNode // one more than tests, or none
}

// A labelGrower grows trees by information gain.
type labelGrower struct{ *splitter }

func (d *dataset) newLabelGrower() labelGrower {
	return labelGrower{d.newSplitter(len(d.Configurations), nil, entropy, 3)}
}

// entropy returns the information, in bits, of all the labels counted.
func entropy(counts []float64, total float64) float64 {
	nats := total * math.Log(total)
	for _, c := range counts {
		if c > 1e-9 {
			nats -= c * math.Log(c)
		}
	}
	return nats / math.Ln2
}

// maxBranches bounds a many-way split. An enum with more values is split in two.
const maxBranches = 16

func (g labelGrower) grow(r region, depth int) *labelNode {
	before := g.enter(r)
	n := &labelNode{counts: slices.Clone(g.total.sums)}
	if before < 1e-6 || depth >= maxDepth {
		return n
	}
	least := before - 1e-6
	for j := range r.sorted {
		if tests, after := g.branch(r, j, false); after < least {
			n.tests, least = tests, after
		}
	}
	if n.tests == nil {
		return n
	}
	n.tests, _ = g.branch(r, n.tests[0].Column, true)
	for t := range n.tests {
		var yes region
		yes, r = g.divide(r, &n.tests[t])
		n.children = append(n.children, g.grow(yes, depth+t+1))
	}
	n.children = append(n.children, g.grow(r, depth+len(n.tests)))
	return n
}

// branch returns the tests that split r on a column, and the entropy they leave.
func (g labelGrower) branch(r region, column int, exact bool) ([]model.Node, float64) {
	if values := g.Attributes[column].Categories(); values <= 2 || values > maxBranches {
		s := g.best(r, column, exact)
		return []model.Node{s.test}, s.impurity
	}
	groups := runs(r.sorted[column], g.columns[column])
	if len(groups) < 2 {
		return nil, math.Inf(1)
	}
	// The commonest value comes last, and so takes missing and unseen ones.
	slices.SortStableFunc(groups, func(a, b []int32) int { return cmp.Compare(len(a), len(b)) })
	var tests []model.Node
	after := 0.0
	g.rest.set(&g.total)
	for _, rows := range groups[:len(groups)-1] {
		g.clear(&g.side)
		g.add(&g.side, rows)
		g.rest.merge(&g.side, -1)
		after += entropy(g.side.sums, g.side.weight)
		tests = append(tests, model.Node{Column: column, Values: []int{int(g.columns[column][rows[0]])}})
	}
	return tests, after + entropy(g.rest.sums, g.rest.weight)
}

// prune makes a leaf of every node that costs no more as one than its pruned
// children do together, and returns the tree's cost.
func (n *labelNode) prune(asLeaf func(counts []float64) float64) float64 {
	own, below := asLeaf(n.counts), 0.0
	for _, child := range n.children {
		below += child.prune(asLeaf)
	}
	if n.children != nil && below < own-1e-9*own {
		return below
	}
	n.tests, n.children = nil, nil
	return own
}

func (n *labelNode) pruneErrors() {
	n.prune(func(counts []float64) float64 {
		total := floats.Sum(counts)
		return pessimisticErrors(total-floats.Max(counts), total)
	})
}

// pessimisticErrors returns how many of total rows a leaf gets wrong at the
// upper end of a 25% confidence limit, having got errors of them wrong in training.
func pessimisticErrors(errors, total float64) float64 {
	const confidence, z = 0.25, 0.6745
	if errors < 0.5 {
		return errors + (total-errors)*(1-math.Pow(confidence, 1/total))
	}
	// Wilson's bound, with a continuity correction.
	f := min((errors+0.5)/total, 1)
	return total * (f + z*z/(2*total) + z*math.Sqrt(f*(1-f)/total+z*z/(4*total*total))) / (1 + z*z/total)
}

// pruneChance removes, from the leaves up, the splits whose branches may all
// have the same distribution of labels.
func (n *labelNode) pruneChance() {
	for _, child := range n.children {
		child.pruneChance()
	}
	if n.children == nil || slices.ContainsFunc(n.children, func(c *labelNode) bool { return c.children != nil }) {
		return
	}
	total, statistic, labels := floats.Sum(n.counts), 0.0, 0
	for k, count := range n.counts {
		if count <= 0 {
			continue
		}
		labels++
		for _, child := range n.children {
			expected := count * floats.Sum(child.counts) / total
			statistic += (child.counts[k] - expected) * (child.counts[k] - expected) / expected
		}
	}
	freedom := float64(max(1, (labels-1)*(len(n.children)-1)))
	if (distuv.ChiSquared{K: freedom}).Survival(statistic) > 0.05 {
		n.tests, n.children = nil, nil
	}
}

// binary returns the same tree with two-way splits, each leaf choosing by its counts.
func (n *labelNode) binary(choose func(counts []float64) int) *node {
	if n.children == nil {
		return &node{choice: choose(n.counts)}
	}
	tree := n.children[len(n.tests)].binary(choose)
	for t, test := range slices.Backward(n.tests) {
		tree = &node{test: test, yes: n.children[t].binary(choose), no: tree}
	}
	return tree
}
