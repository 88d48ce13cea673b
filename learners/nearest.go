package learners

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/attune/attune/internal/lists"
	"github.com/attune/attune/model"
)

// nearest gives each input of the table its own best configuration, and any other
// that of a neighbour. It is a tree that is never pruned, whose thresholds lie
// midway between inputs: by ratio for whole numbers, which are mostly sizes. A
// name that it has not met gets what is best for all that it has.
type nearest struct{}

func (nearest) Name() string { return "nearest" }

func (nearest) work(t *Table) float64 { return ID3{}.work(t) }

// mostNearestInputs is the number of distinct inputs up to which nearest is a
// candidate. It also bounds the depth of its tree.
const mostNearestInputs = 128

// A winnerGrower grows a tree that keeps rows with different winners apart.
type winnerGrower struct {
	*dataset
	splitter *splitter
	winners  []int // for each row, the best on all rows with its values
	paid     []int
}

func (nearest) learn(d *dataset) *model.Model {
	k := len(d.Configurations)
	g := &winnerGrower{dataset: d, winners: make([]int, len(d.examples)), paid: make([]int, d.costs)}
	votes, overall := make([]float64, k*len(d.examples)), d.sumLosses(d.rows)
	for _, rows := range d.alike(d.rows, lists.UpTo(len(d.Attributes))) {
		winner := leastOf(d.sumLosses(rows), overall)
		for _, i := range rows {
			g.winners[i] = winner
			votes[k*int(i)+winner] = d.examples[i].weight
		}
	}
	g.splitter = d.newSplitter(k, votes, entropy, 3)
	g.splitter.byRatio = true
	return d.treeModel(g.grow(d.newRegion(d.rows, lists.UpTo(len(d.Attributes))), overall, 0), d.rows)
}

// leastOf returns the configuration with the least loss, and of equals the least in tieBreak.
func leastOf(losses, tieBreak []float64) int {
	return slices.MinFunc(lists.UpTo(len(losses)), func(a, b int) int {
		return cmp.Or(cmp.Compare(losses[a], losses[b]), cmp.Compare(tieBreak[a], tieBreak[b]))
	})
}

// alike returns the rows in groups that have the same values in some columns.
func (c *preparedTable) alike(rows []int32, columns []int) [][]int32 {
	order := func(a, b int32) int {
		for _, j := range columns {
			if order := cmp.Compare(c.columns[j][a], c.columns[j][b]); order != 0 {
				return order
			}
		}
		return 0
	}
	return lists.Groups(slices.SortedStableFunc(slices.Values(rows), order), func(a, b int32) bool { return order(a, b) == 0 })
}

func (g *winnerGrower) grow(r region, outer []float64, depth int) *node {
	sums := g.sumLosses(r.rows)
	leaf := &node{choice: leastOf(sums, outer)}
	stake := 0.0
	for _, i := range r.rows {
		stake += g.examples[i].weight * (g.losses[i][leaf.choice] - g.losses[i][g.winners[i]])
	}
	if stake <= negligible*g.scale || depth >= mostNearestInputs {
		return leaf
	}
	g.splitter.enter(r)
	best, bestPrice := noSplit, 0.0
	for column := range r.sorted {
		s, price := g.splitter.best(r, column, true), g.testPrice(r.rows, column, g.paid)
		if price < stake/2 && cmp.Or(cmp.Compare(s.impurity, best.impurity), cmp.Compare(price, bestPrice)) < 0 {
			best, bestPrice = s, price
		}
	}
	if math.IsInf(best.impurity, 1) {
		return leaf
	}
	column := best.test.Column
	g.pay(g.paid, column, 1)
	defer g.pay(g.paid, column, -1)
	if g.Attributes[column].Categories() > 0 {
		return g.growByValue(r, column, sums, leaf, depth)
	}
	yes, no := g.splitter.divide(r, &best.test)
	return &node{test: best.test, yes: g.grow(yes, sums, depth+1), no: g.grow(no, sums, depth+1)}
}

// growByValue tests for each value of a bool or an enum in turn. Values with one
// answer share a test, and those with the answer for all others need none.
func (g *winnerGrower) growByValue(r region, column int, sums []float64, others *node, depth int) *node {
	var tests []*node
	for _, rows := range runs(r.sorted[column], g.columns[column]) {
		if depth+len(tests) == mostNearestInputs {
			break
		}
		n := &node{test: model.Node{Column: column, Values: []int{int(g.columns[column][rows[0]])}}}
		var yes region
		yes, r = g.splitter.divide(r, &n.test)
		n.yes = g.grow(yes, sums, depth+len(tests)+1)
		if same := slices.IndexFunc(tests, func(t *node) bool { return sameLeaf(t.yes, n.yes) }); same >= 0 {
			tests[same].test.Values = append(tests[same].test.Values, n.test.Values...)
		} else {
			tests = append(tests, n)
		}
	}
	if len(r.rows) > 0 {
		others = g.grow(r, sums, depth+len(tests))
	}
	tree := others
	for _, n := range slices.Backward(tests) {
		if !sameLeaf(n.yes, others) {
			n.no, tree = tree, n
		}
	}
	return tree
}

func sameLeaf(a, b *node) bool { return a.isLeaf() && b.isLeaf() && a.choice == b.choice }

const (
	// negligible is the share of a typical loss that may be an error of rounding.
	negligible = 1e-7
	// A table of up to mostExceptedInputs distinct inputs gets exceptions, with
	// up to mostExceptionTests comparisons in all.
	mostExceptedInputs = 1000
	mostExceptionTests = 1024
)

// addExceptions gives the inputs on which m misses the winner that winner, those
// that lose the most first. Cross-validation cannot ask for this: it judges a
// learner by the inputs that it never saw.
func (d *dataset) addExceptions(m *model.Model) {
	columns := slices.DeleteFunc(d.freeColumns(), func(j int) bool { return len(d.alike(d.rows, []int{j})) == 1 })
	inputs := d.alike(d.rows, columns)
	if len(columns) == 0 || len(inputs) > mostExceptedInputs {
		return
	}
	type miss struct {
		row    *Row
		winner int
		loss   float64
	}
	var misses []miss
	for _, rows := range inputs {
		sums := d.sumLosses(rows)
		winner := floats.MinIdx(sums)
		loss := -sums[winner]
		for _, i := range rows {
			e := &d.examples[i]
			loss += e.weight * (d.losses[i][d.Evaluate(m, e.Row).Configuration] - e.stepPrice*float64(len(inputs)))
		}
		if loss > negligible*d.scale {
			misses = append(misses, miss{d.examples[rows[0]].Row, winner, loss})
		}
	}
	slices.SortStableFunc(misses, func(a, b miss) int { return cmp.Compare(b.loss, a.loss) })
	for _, miss := range misses[:min(len(misses), mostExceptionTests/len(columns))] {
		input := allOf(lists.Map(columns, func(j int) condition { return d.is(j, miss.row.Values[j]) })...)
		m.Exceptions = append(m.Exceptions, model.Exception{Text: input.text, If: input.Expression, Ranking: d.rankingOf(m, miss.winner)})
	}
}
