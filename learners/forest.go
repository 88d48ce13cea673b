package learners

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/attune/attune/model"
)

// Forest predicts every configuration's loss as the mean of many randomised
// regression trees, and chooses the least. It suits problems where microseconds
// of prediction don't matter. Where attributes are dear, it uses only the
// cheapest ones that pay for themselves on held-out rows.
type Forest struct{}

// Name returns "forest".
func (Forest) Name() string { return "forest" }

const (
	leastTrees = 16
	mostTrees  = 200
	mostLeaves = 1000    // about, in a tree
	mostScores = 2 << 20 // in a forest
)

func (Forest) work(t *Table) float64 {
	return leastTrees * 22 * float64(2+forestTries(len(t.Attributes))) * (6 + 0.3*float64(len(t.Configurations)))
}

// forestTries returns how many random tests a node chooses among.
func forestTries(columns int) int { return min(max(columns/3, 4), 40) }

// A forester grows the trees of one forest.
type forester struct {
	*dataset
	columns []int       // in use
	targets [][]float64 // for each row, weighted
	spent   float64
	sums    [2][]float64
}

func (Forest) learn(d *dataset) *model.Model {
	f := &forester{dataset: d}
	f.setTargets()
	f.chooseColumns()
	return f.grow(d.rows, f.affordableTrees(), d.budget)
}

// setTargets describes each row by a blend of its losses and their logarithms. Losses
// alone would let a few huge ones, such as time-outs, decide every split, and
// hide the small differences that foretell them.
func (f *forester) setTargets() {
	k := len(f.Configurations)
	plain, logs := newMatrix(len(f.rows), k), newMatrix(len(f.rows), k)
	unit := f.scale / 100
	var sizes [2]float64
	for n, i := range f.rows {
		copy(plain[n], f.losses[i])
		for c, loss := range f.losses[i] {
			logs[n][c] = math.Log1p(loss / unit)
		}
		for part, x := range [...][]float64{plain[n], logs[n]} {
			floats.AddConst(-floats.Sum(x)/float64(k), x)
			sizes[part] += floats.Dot(x, x)
		}
	}
	const logShare = 0.6
	f.targets = make([][]float64, len(f.examples))
	for n, i := range f.rows {
		weight := f.examples[i].weight
		floats.Scale(weight*(1-logShare)/math.Sqrt(cmp.Or(sizes[0], 1)), plain[n])
		floats.AddScaled(plain[n], weight*logShare/math.Sqrt(cmp.Or(sizes[1], 1)), logs[n])
		f.targets[i] = plain[n]
	}
	f.sums = [2][]float64{make([]float64, k), make([]float64, k)}
}

// affordableTrees returns how many trees can be evaluated for a small part of
// what there is to gain.
func (f *forester) affordableTrees() int {
	stepPrice := 0.0
	for _, i := range f.rows {
		stepPrice += f.examples[i].weight * f.examples[i].stepPrice
	}
	perTree := stepPrice / f.weightOf(f.rows) * (30 + float64(len(f.Configurations))/2)
	return int(min(max(0.02*f.scale/perTree, leastTrees), mostTrees))
}

// chooseColumns compares small forests on all columns and on ever cheaper sets of them.
func (f *forester) chooseColumns() {
	f.columns = upTo(len(f.Attributes))
	sets := f.cheaperSets()
	if len(sets) < 2 {
		return
	}
	best, least := sets[0], math.Inf(1)
	for _, f.columns = range sets {
		cost := 0.0
		for third := range 3 {
			fit, test := f.holdOut(third)
			cost += f.cost(f.grow(fit, leastTrees/2, f.spent+f.budget/float64(6*len(sets))), test)
		}
		if cost < least {
			best, least = f.columns, cost
		}
	}
	f.columns = best
}

// cheaperSets returns all columns, then sets of the cheapest ones that each cost
// at most a quarter of the one before, until the price no longer matters.
func (f *forester) cheaperSets() [][]int {
	paid := make([]int, f.costs)
	sample := f.rows[:min(len(f.rows), 500)]
	price := func(column int) (total float64) {
		for _, i := range sample {
			total += f.price(i, column, paid) / float64(len(sample))
		}
		return total
	}
	alone := make([]float64, len(f.Attributes))
	for j := range alone {
		alone[j] = price(j)
	}
	order := upTo(len(alone))
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(alone[a], alone[b]) })
	together := make([]float64, len(order)+1) // of the first n columns
	for n, j := range order {
		together[n+1] = together[n] + price(j)
		f.pay(paid, j, 1)
	}
	const mostSets = 4
	n := len(order)
	sets := [][]int{order}
	for len(sets) < mostSets && together[n] > f.scale/50 {
		for limit := together[n] / 4; together[n] > limit; {
			n--
		}
		if n > 0 {
			sets = append(sets, order[:n])
		}
	}
	return sets
}

// grow returns a forest of at most that many trees, fewer if the work done reaches limit.
func (f *forester) grow(rows []int32, trees int, limit float64) *model.Model {
	m := f.scoring()
	var leaves [][]float64 // of all trees, in order
	leastRows := max(2, 2*len(rows)/mostLeaves)
	for len(m.Forest) < 2 || len(m.Forest) < trees && f.spent < limit && len(leaves)*len(m.Rankings) < mostScores {
		var tree model.Tree
		var emit func(rows []int32, depth int) int
		emit = func(rows []int32, depth int) int {
			at := len(tree)
			test, ok := f.split(rows, leastRows)
			if !ok || depth == maxDepth {
				tree, leaves = append(tree, model.Node{}), append(leaves, f.predict(rows))
				return at
			}
			tree = append(tree, test)
			yes, no := f.route(rows, &test)
			yesAt := emit(yes, depth+1)
			noAt := emit(no, depth+1)
			tree[at].Yes, tree[at].No = yesAt, noAt
			return at
		}
		emit(rows, 0)
		m.Forest = append(m.Forest, tree)
	}
	setScores(m.Forest, leaves)
	return m
}

// predict returns the rows' mean targets, less the least of them.
func (f *forester) predict(rows []int32) []float64 {
	means, total := make([]float64, len(f.Configurations)), f.weightOf(rows)
	for _, i := range rows {
		floats.AddScaled(means, 1/total, f.targets[i])
	}
	floats.AddConst(-floats.Min(means), means)
	f.spent += 400 + 15*float64(len(means))
	return means
}

// setScores stores the leaves' predictions as 16-bit scores on one scale.
func setScores(forest []model.Tree, leaves [][]float64) {
	greatest := math.SmallestNonzeroFloat64
	for _, leaf := range leaves {
		greatest = max(greatest, floats.Max(leaf))
	}
	for _, tree := range forest {
		for n := range tree {
			if tree[n].IsLeaf() {
				tree[n].Scores = make([]uint16, len(leaves[0]))
				for k, x := range leaves[0] {
					// Rounding up keeps the least apart from the nearly least.
					tree[n].Scores[k] = uint16(math.Ceil(x / greatest * math.MaxUint16))
				}
				leaves = leaves[1:]
			}
		}
	}
}

// split returns, of some random tests, the one that most lowers the targets' variance.
func (f *forester) split(rows []int32, leastRows int) (best model.Node, ok bool) {
	if len(rows) < 2*leastRows || len(f.columns) == 0 {
		return best, false
	}
	total, side := f.sums[0], f.sums[1]
	clear(total)
	weight, squares := 0.0, 0.0
	for _, i := range rows {
		floats.Add(total, f.targets[i])
		weight += f.examples[i].weight
		squares += floats.Dot(f.targets[i], f.targets[i]) / f.examples[i].weight
	}
	explained := floats.Dot(total, total) / weight
	if squares-explained <= 1e-9*squares {
		return best, false
	}
	tries := forestTries(len(f.columns))
	for draws := 4 * tries; tries > 0 && draws > 0; draws-- {
		test, found := f.randomTest(rows)
		if !found {
			continue
		}
		values := f.corpus.columns[test.Column]
		clear(side)
		sideWeight, count := 0.0, 0
		for _, i := range rows {
			if test.Passes(values[i]) {
				for k, x := range f.targets[i][:len(side)] {
					side[k] += x
				}
				sideWeight += f.examples[i].weight
				count++
			}
		}
		f.spent += 180 + float64(len(rows))*(11+0.55*float64(len(side)))
		if count < leastRows || len(rows)-count < leastRows {
			continue
		}
		tries--
		if e := floats.Dot(side, side)/sideWeight + squaredDistance(total, side)/(weight-sideWeight); e > explained {
			best, explained, ok = test, e, true
		}
	}
	return best, ok
}

// randomTest draws a column, and a test that tells two of the rows apart.
func (f *forester) randomTest(rows []int32) (model.Node, bool) {
	column := f.columns[f.random.IntN(len(f.columns))]
	a, values := &f.Attributes[column], f.corpus.columns[column]
	draw := func() float64 { return values[rows[f.random.IntN(len(rows))]] }
	x, y := draw(), draw()
	for retries := 6; cmp.Compare(x, y) == 0; retries-- {
		if y = draw(); retries == 0 {
			return model.Node{}, false
		}
	}
	if cmp.Less(x, y) {
		x, y = y, x // x is the greater, and not missing
	}
	test := model.Node{Column: column, Missing: !math.IsNaN(y) && f.random.IntN(2) == 0}
	switch share := f.random.Float64(); {
	case a.Categories() > 0:
		test.Values = []int{int(x)}
	case math.IsNaN(y):
		test.Threshold = math.MaxFloat64
	case y > 0 && (a.Log || x > 4*y):
		test.Threshold = math.Pow(y, 1-share) * math.Pow(x, share)
	default:
		test.Threshold = y*(1-share) + x*share
	}
	return test, isFinite(test.Threshold)
}
