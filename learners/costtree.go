package learners

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/attune/attune/internal/lists"
	"github.com/attune/attune/model"
)

// CostTree is a decision tree that minimises loss itself, and pays for the
// attributes on each path. It grows several trees, refits each test to the
// subtrees below it, prunes what could be noise, and keeps the best; then it
// does the same for each branch, as far as its budget goes.
type CostTree struct{}

// Name returns "costtree".
func (CostTree) Name() string { return "costtree" }

const (
	mostShortlisted = 16 // configurations that the search for splits looks at
	mostLeastRows   = 12 // the rows that a leaf needs in a large table
	searchLevels    = 3  // from the root down, whose nodes are grown anew in several styles
)

func (CostTree) work(t *Table) float64 {
	return 4000 + float64(len(t.Attributes))*(600+55*float64(min(len(t.Configurations), mostShortlisted)))
}

// A costGrower grows and prunes cost trees. A tree's cost on some rows is their
// weighted loss, the price of the tests they pass through, and for each test a
// penalty: about what a split gains by chance.
type costGrower struct {
	*dataset
	grower  *splitter // sums the shortlist' losses
	refiner *splitter // sums the costs of a node's two subtrees
	paid    []int     // costs needed on the path to the current node
	penalty float64
	style   style
}

// A style is one way to grow a tree greedily.
type style struct {
	// softness blurs the least loss of a region into a mean of the low ones,
	// in units of the dataset's scale. Then a split also gains by sorting out
	// configurations that only win after further splits.
	softness float64
	thrift   float64 // weight of an attribute's price
	columns  float64 // chance that a column is considered at a node
}

var styles = [...]style{{0.3, 1, 1}, {1.5, 0.5, 1}, {0.05, 2, 1}, {0.3, 4, 0.6}}

// A place is where in a tree a subtree stands.
type place struct {
	region
	expected []float64 // the parent's mean losses
	depth    int
}

func (CostTree) learn(d *dataset) *model.Model {
	g := newCostGrower(d)
	root := place{d.newRegion(d.rows, lists.UpTo(len(d.Attributes))), d.meanLosses(d.rows), 0}
	g.choosePenalty(root.expected)
	tree := g.search(&node{}, root, min(d.budget, mostSearch), 0)
	tree, _ = g.polish(tree, root)
	return d.treeModel(tree, d.rows)
}

func newCostGrower(d *dataset) *costGrower {
	g := &costGrower{dataset: d, paid: make([]int, d.costs), style: styles[0]}
	shortlist := d.shortlist()
	vectors := make([]float64, len(d.examples)*len(shortlist))
	for _, i := range d.rows {
		for n, k := range shortlist {
			vectors[int(i)*len(shortlist)+n] = d.examples[i].weight * d.losses[i][k]
		}
	}
	g.grower = d.newSplitter(len(shortlist), vectors, g.softLoss, 1.5)
	// A leaf on the edge of the table answers for all that lies beyond it, so it
	// must not rest on the few rows that one burst of load can spoil.
	g.grower.leastRows = min(max(int(math.Sqrt(float64(len(d.rows)))/6), 1), mostLeastRows)
	g.refiner = d.newSplitter(2, make([]float64, 2*len(d.examples)), func(costs []float64, _ float64) float64 {
		return min(costs[0], costs[1])
	}, 1)
	return g
}

func (g *costGrower) spent() float64 { return g.grower.spent + g.refiner.spent }

// shortlist returns the few configurations that together come closest to the oracle.
func (d *dataset) shortlist() []int {
	sample := d.rows[:min(len(d.rows), 1000)]
	reached := slices.Repeat([]float64{math.Inf(1)}, len(sample))
	sums := make([]float64, len(d.Configurations))
	var chosen []int
	for last := math.Inf(1); len(chosen) < mostShortlisted; {
		clear(sums)
		for n, i := range sample {
			for k, loss := range d.losses[i] {
				if loss > reached[n] {
					loss = reached[n]
				}
				sums[k] += d.examples[i].weight * loss
			}
		}
		next := floats.MinIdx(sums)
		if sums[next] >= last {
			break
		}
		chosen, last = append(chosen, next), sums[next]
		for n, i := range sample {
			reached[n] = min(reached[n], d.losses[i][next])
		}
	}
	return chosen
}

// softLoss is a smooth stand-in for the least of the summed losses: their power
// mean of order -4, after a shift that sets how soft it is.
func (g *costGrower) softLoss(sums []float64, weight float64) float64 {
	shift := g.style.softness * g.scale * weight
	total := 0.0
	for _, sum := range sums {
		x := shift / (sum + shift)
		x *= x
		total += x * x
	}
	return shift/math.Sqrt(math.Sqrt(total)) - shift
}

// choosePenalty sets the penalty under which pruned trees do best on held-out
// rows, if the budget allows for finding out.
func (g *costGrower) choosePenalty(expected []float64) {
	// By default a test must save what one row loses under the best single configuration.
	// Times are noisy by a share of themselves, so there it is at least a tenth of a
	// row's time, unless no row loses as much: such results are not that noisy.
	g.penalty = g.scale
	if g.Relative {
		single, greatest := floats.MinIdx(expected), g.scale
		for _, i := range g.rows {
			greatest = max(greatest, g.losses[i][single])
		}
		g.penalty = min(max(g.scale, 0.1), greatest, 0.4)
	}
	if g.budget < 2.5*(CostTree{}).work(g.Table)*float64(len(g.rows)) {
		return
	}
	levels := []float64{g.penalty / 3, g.penalty, 2 * g.penalty, 4 * g.penalty, 10 * g.penalty}
	costs := make([]float64, len(levels))
	for third := range 3 {
		fit, test := g.holdOut(third)
		p := place{g.newRegion(fit, lists.UpTo(len(g.Attributes))), expected, 0}
		g.penalty = levels[0]
		tree := g.grow(p.region, 0)
		g.prune(tree, fit, expected)
		g.refit(tree, p.region)
		for l, level := range levels {
			g.penalty = level
			g.prune(tree, fit, expected)
			costs[l] += g.total(tree, test)
		}
	}
	// Of levels that do about equally well, the highest gives the smallest tree.
	least := floats.Min(costs)
	for l, cost := range costs {
		if cost <= 1.01*least {
			g.penalty = levels[l]
		}
	}
}

// search returns the best of tree and of new trees for its place, with its
// branches searched in turn, until the work done reaches limit.
func (g *costGrower) search(tree *node, p place, limit float64, level int) *node {
	least := g.prune(tree, p.rows, p.expected)
	// Half of the work that is left goes to this level.
	own := g.spent() + (limit-g.spent())/2
	for attempt, last := 0, 0.0; attempt < len(styles) && (g.spent()+last < own || level+attempt == 0); attempt++ {
		start := g.spent()
		g.style = styles[(attempt+level)%len(styles)]
		if rival, cost := g.polish(g.grow(p.region, p.depth), p); cost < least {
			tree, least = rival, cost
		}
		last = g.spent() - start
	}
	if tree.isLeaf() || level+1 == searchLevels || g.spent() >= limit {
		return tree
	}
	yes, no := g.grower.divide(p.region, &tree.test)
	expected := g.shrunkLosses(p.rows, p.expected)
	share := float64(len(yes.rows)) / float64(len(p.rows))
	g.pay(g.paid, tree.test.Column, 1)
	tree.yes = g.search(tree.yes, place{yes, expected, p.depth + 1}, g.spent()+share*(limit-g.spent()), level+1)
	tree.no = g.search(tree.no, place{no, expected, p.depth + 1}, limit, level+1)
	g.pay(g.paid, tree.test.Column, -1)
	return tree
}

// polish prunes and refits a tree. It returns the better of the trees before
// and after refitting, and its cost.
func (g *costGrower) polish(tree *node, p place) (*node, float64) {
	cost := g.prune(tree, p.rows, p.expected)
	rival := tree.clone()
	g.refit(rival, p.region)
	if rivalCost := g.prune(rival, p.rows, p.expected); rivalCost <= cost {
		return rival, rivalCost
	}
	return tree, cost
}

// grow splits a region greedily, for as long as a split could pay its penalty.
// The leaves have no choices yet.
func (g *costGrower) grow(r region, depth int) *node {
	s := g.grower
	before := s.enter(r)
	if depth >= maxDepth || floats.Min(s.total.sums) <= g.penalty {
		return &node{}
	}
	best, least := -1, before
	for j := range r.sorted {
		if g.style.columns < 1 && g.random.Float64() > g.style.columns {
			continue
		}
		if cost := s.best(r, j, false).impurity; cost < least {
			cost += g.style.thrift * g.testPrice(r.rows, j, g.paid)
			if cost < least {
				best, least = j, cost
			}
		}
	}
	if best < 0 {
		return &node{}
	}
	n := &node{test: s.best(r, best, true).test}
	yes, no := s.divide(r, &n.test)
	g.pay(g.paid, best, 1)
	n.yes, n.no = g.grow(yes, depth+1), g.grow(no, depth+1)
	g.pay(g.paid, best, -1)
	return n
}

// prune sets each leaf's choice, removes the tests that do not pay, and returns
// the tree's cost.
func (g *costGrower) prune(n *node, rows []int32, expected []float64) float64 {
	sums, weight := g.sumLosses(rows), g.weightOf(rows)
	g.grower.spent += 300 + float64(len(rows))*(15+0.4*float64(len(sums)))
	expected = shrink(sums, weight, expected)
	n.choice = floats.MinIdx(expected)
	if n.isLeaf() {
		return sums[n.choice]
	}
	yes, no := g.route(rows, &n.test)
	if min(len(yes), len(no)) < g.grower.leastRows {
		if len(yes) < len(no) {
			*n = *n.no
		} else {
			*n = *n.yes
		}
		return g.prune(n, rows, expected)
	}
	cost := g.testPrice(rows, n.test.Column, g.paid) + g.penalty
	g.pay(g.paid, n.test.Column, 1)
	cost += g.prune(n.yes, yes, expected) + g.prune(n.no, no, expected)
	g.pay(g.paid, n.test.Column, -1)
	if cost < sums[n.choice] {
		return cost
	}
	*n = node{choice: n.choice}
	return sums[n.choice]
}
