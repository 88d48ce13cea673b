package learners

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/attune/attune/internal/lists"
	"github.com/attune/attune/internal/run/finite"
	"github.com/attune/attune/model"
)

// forest predicts every configuration's loss as the mean of many randomised
// regression trees, and chooses the least. It suits problems where microseconds
// of prediction don't matter. Where attributes are dear, it uses only the
// cheapest ones that pay for themselves on held-out rows.
type forest struct{}

func (forest) Name() string { return "forest" }

const (
	leastTrees = 24
	mostTrees  = 300
	mostLeaves = 1000    // about, in a tree
	mostScores = 2 << 20 // in a forest
)

func (forest) work(t *Table) float64 {
	return leastTrees * 22 * float64(2+forestTries(len(t.Attributes))) * (6 + 0.3*float64(len(t.Configurations)))
}

// forestTries returns how many random tests a node chooses among.
func forestTries(columns int) int { return min(max(columns/6, 4), 20) }

// A forestGrower grows the trees of one forest.
type forestGrower struct {
	*dataset
	columns []int // in use
	// Each of these has weighted values for each row. Leaves hold the regrets, and
	// the tests of a tree split its targets: the profiles, or the pair.
	regrets, profiles, pair, targets [][]float64
	winners                          []int // of the rows that have one
	spent                            float64
	sums                             [2][]float64
}

func (forest) learn(d *dataset) *model.Model {
	f := &forestGrower{dataset: d}
	f.setTargets()
	f.chooseColumns()
	return f.grow(d.rows, f.affordableTrees(), d.budget)
}

// setTargets describes each row twice. Leaves hold logarithms of losses: the losses
// themselves would let a few huge ones, such as time-outs, decide everything. Where
// loss is absolute, the profile holds logarithms of the costs instead, so that
// inputs count as alike only if they are about as hard.
func (f *forestGrower) setTargets() {
	k := len(f.Configurations)
	f.regrets, f.profiles, f.pair = make([][]float64, len(f.examples)), make([][]float64, len(f.examples)), newMatrix(len(f.examples), 1)
	floor := 0.0
	for _, i := range f.rows {
		floor = min(floor, f.examples[i].best)
	}
	for _, i := range f.rows {
		e := &f.examples[i]
		regret, profile := make([]float64, k), make([]float64, k)
		for c, loss := range f.losses[i] {
			regret[c] = e.weight * math.Log1p(5*loss/f.scale)
			profile[c] = e.weight * math.Log1p(1000*(e.best-floor+loss)/f.scale)
		}
		floats.AddConst(-floats.Sum(regret)/float64(k), regret)
		f.regrets[i], f.profiles[i] = regret, profile
		if f.Relative {
			f.profiles[i] = regret
		}
		if floats.Max(regret) > floats.Min(regret) {
			f.winners = append(f.winners, e.label)
		}
	}
	f.sums = [2][]float64{make([]float64, k), make([]float64, k)}
}

// aim sets what the next tree's tests tell apart. Every other tree goes by the
// profiles. The rest go by the difference between two configurations, drawn by how
// often they win, which the many others would drown. Trees that err in different
// ways make a better mean than more of one kind.
func (f *forestGrower) aim(tree int) {
	f.targets = f.profiles
	if tree%2 == 0 || len(f.winners) == 0 {
		return
	}
	a := f.winners[f.random.IntN(len(f.winners))]
	others := lists.Without(f.winners, a)
	if len(others) == 0 {
		return
	}
	b := others[f.random.IntN(len(others))]
	for _, i := range f.rows {
		f.pair[i][0] = f.regrets[i][a] - f.regrets[i][b]
	}
	f.targets = f.pair
}

// affordableTrees returns how many trees can be evaluated for a small part of
// what there is to gain.
func (f *forestGrower) affordableTrees() int {
	stepPrice := 0.0
	for _, i := range f.rows {
		stepPrice += f.examples[i].weight * f.examples[i].stepPrice
	}
	perTree := stepPrice / f.weightOf(f.rows) * (30 + float64(len(f.Configurations))/2)
	return int(min(max(0.02*f.scale/perTree, leastTrees), mostTrees))
}

// chooseColumns compares small forests on all columns and on ever cheaper sets of them.
func (f *forestGrower) chooseColumns() {
	f.columns = lists.UpTo(len(f.Attributes))
	sets := f.cheaperSets()
	if len(sets) < 2 {
		return
	}
	best, least := sets[0], math.Inf(1)
	for _, columns := range sets {
		f.columns = columns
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
func (f *forestGrower) cheaperSets() [][]int {
	paid := make([]int, f.costs)
	sample := f.rows[:min(len(f.rows), 500)]
	price := func(column int) (total float64) {
		for _, i := range sample {
			total += f.price(i, column, paid) / float64(len(sample))
		}
		return total
	}
	alone := lists.Map(lists.UpTo(len(f.Attributes)), price)
	order := lists.UpTo(len(alone))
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
func (f *forestGrower) grow(rows []int32, trees int, limit float64) *model.Model {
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
		f.aim(len(m.Forest))
		emit(rows, 0)
		m.Forest = append(m.Forest, tree)
	}
	setScores(m.Forest, leaves)
	return m
}

// predict returns the rows' mean regrets, less the least of them.
func (f *forestGrower) predict(rows []int32) []float64 {
	means, total := make([]float64, len(f.Configurations)), f.weightOf(rows)
	for _, i := range rows {
		floats.AddScaled(means, 1/total, f.regrets[i])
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
func (f *forestGrower) split(rows []int32, leastRows int) (best model.Node, ok bool) {
	if len(rows) < 2*leastRows || len(f.columns) == 0 {
		return best, false
	}
	width := len(f.targets[rows[0]])
	total, side := f.sums[0][:width], f.sums[1][:width]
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
		values := f.preparedTable.columns[test.Column]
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
func (f *forestGrower) randomTest(rows []int32) (model.Node, bool) {
	column := f.columns[f.random.IntN(len(f.columns))]
	a, values := &f.Attributes[column], f.preparedTable.columns[column]
	draw := func() float64 { return values[rows[f.random.IntN(len(rows))]] }
	x, y := draw(), draw()
	for retries := 5; cmp.Compare(x, y) == 0; retries-- {
		if retries < 0 {
			return model.Node{}, false
		}
		y = draw()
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
	return test, finite.Is(test.Threshold)
}
