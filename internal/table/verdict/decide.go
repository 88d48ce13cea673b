package verdict

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/attune/attune/internal/run/finite"
	"github.com/attune/attune/model"
)

const (
	// The new predictor takes a region over if that has leastPairs inputs, on which
	// it surely wins, by leastMean on average and by leastMedian on half of them,
	// and on none of which it falls below Harm.
	leastPairs  = 3
	leastMean   = 1.02
	leastMedian = 1.01
	// Harm is the speed-up below which an input has lost. It leaves room for the
	// instrument's error, and for the inputs that were not raced.
	Harm = 0.94

	// reach is the factor by which a win counts beyond the sizes on which it was seen.
	reach = 4
	// A column stands for the size if their logarithms correlate this well.
	sizeCorrelation = 0.8
)

// Decide returns the predictor to use after a race: the learned one where it won,
// and the old one everywhere else. That is one of the two, or a graft of their
// trees. The pairs have the learned model's columns. Complete says that they reach
// the greatest sizes that are tuned for.
//
// The regions are the nodes of the old tree, from its root down. Its leaves are
// divided by size, and then by the learned tree.
func Decide(old, learned *model.Model, pairs []Pair, complete bool) *model.Model {
	if len(pairs) < leastPairs {
		return old
	}
	d := decider{size: sizeColumn(learned.Attributes, pairs), complete: complete}
	all := region{}
	for i := range pairs {
		all.inputs = append(all.inputs, &input{Pair: &pairs[i]})
	}
	oldTree, newTree := treeOf(old, learned.Attributes), treeOf(learned, learned.Attributes)
	if oldTree == nil || newTree == nil || d.size < 0 {
		if complete && all.won() {
			return learned
		}
		return old
	}
	for _, in := range all.inputs {
		in.oldReads, in.newReads = oldTree.reads(in.Values), newTree.reads(in.Values)
	}
	d.least, d.greatest = all.span(d.size)
	switch tree := d.decide(all, oldTree, newTree); {
	case !tree.holds(learned):
		return old
	case !tree.holds(old):
		return learned
	default:
		return graft(tree, old, learned)
	}
}

// sizeColumn returns the free column that follows the inputs' sizes best, or -1.
func sizeColumn(columns []model.Attribute, pairs []Pair) int {
	best, highest := -1, sizeCorrelation
	for column, a := range columns {
		var sizes, values []float64
		for i := range pairs {
			sizes = append(sizes, math.Log(float64(pairs[i].Input.Size)))
			values = append(values, math.Log(pairs[i].Values[column]))
		}
		if r := stat.Correlation(sizes, values, nil); a.Level == 0 && a.Categories() == 0 && r > highest {
			best, highest = column, r
		}
	}
	return best
}

// An input is a pair, with the columns that each predictor asked for on it.
type input struct {
	*Pair
	oldReads, newReads []int
}

// extra returns what the tests of a path cost beyond the columns that were read anyway.
func (in *input) extra(p path, reads []int) (seconds float64) {
	for column, cost := range in.Costs {
		if !slices.Contains(reads, column) && slices.ContainsFunc(p, func(s step) bool { return s.test.Column == column }) {
			seconds += cost
		}
	}
	return seconds
}

// A region is the inputs that take a path.
type region struct {
	path   path
	inputs []*input
}

func (r region) side(test *model.Node, passed bool) region {
	part := region{path: r.path.with(test, passed)}
	for _, in := range r.inputs {
		if test.Passes(in.Values[test.Column]) == passed {
			part.inputs = append(part.inputs, in)
		}
	}
	return part
}

// logs returns the logarithms of the speed-ups that replacing would give, in rising order.
func (r region) logs() []float64 {
	var logs []float64
	for _, in := range r.inputs {
		if in.Spoilt {
			logs = append(logs, math.Inf(-1))
		} else {
			logs = append(logs, math.Log(in.Old/(in.New+in.extra(r.path, in.newReads))))
		}
	}
	slices.Sort(logs)
	return logs
}

func (r region) won() bool {
	logs := r.logs()
	return len(logs) >= leastPairs && logs[0] >= math.Log(Harm) && logs[(len(logs)-1)/2] >= math.Log(leastMedian) &&
		stat.Mean(logs, nil) >= math.Log(leastMean) && lowerBound(logs) > 0
}

// span returns the least and the greatest value of a column.
func (r region) span(column int) (least, greatest float64) {
	least, greatest = math.Inf(1), math.Inf(-1)
	for _, in := range r.inputs {
		least, greatest = min(least, in.Values[column]), max(greatest, in.Values[column])
	}
	return least, greatest
}

// affords reports whether the old predictor can bear the tests that lead to r.
func (r region) affords() bool {
	const mostShare = 0.02
	return !slices.ContainsFunc(r.inputs, func(in *input) bool { return in.extra(r.path, in.oldReads) > mostShare*in.Old })
}

type decider struct {
	// size is the column of the sizes, and least and greatest its span in the race.
	size            int
	least, greatest float64
	complete        bool
}

// decide returns the tree for a region.
func (d *decider) decide(r region, old, learned *node) *node {
	old, learned = old.within(r.path), learned.within(r.path)
	if r.won() {
		return d.replace(r, old, learned)
	}
	test := d.divider(r, old, learned)
	if test == nil || len(r.inputs) <= leastPairs {
		return old
	}
	divided := &node{test: test}
	for i, passed := range outcomes {
		part := r.side(test, passed)
		divided.next[i] = d.decide(part, old, learned)
		if divided.next[i].holdsOnly(old) && !part.affords() {
			return old
		}
	}
	if divided.holdsOnly(old) {
		return old
	}
	return divided
}

// divider returns the test that divides a region, or nil.
func (d *decider) divider(r region, old, learned *node) *model.Node {
	if old.test != nil {
		return old.test
	}
	least, greatest := r.span(d.size)
	if first, last := math.Ceil(math.Log10(least)), math.Ceil(math.Log10(greatest))-1; first <= last && least > 0 {
		return &model.Node{Column: d.size, Threshold: math.Pow(10, math.Floor((first+last)/2))}
	}
	return learned.test
}

// replace returns the learned tree for the sizes near those of a region's inputs,
// and the old one for the others.
func (d *decider) replace(r region, old, learned *node) *node {
	least, greatest := r.span(d.size)
	tree := learned
	if greatest*reach < d.greatest || !d.complete {
		tree = &node{test: d.sizeTest(greatest * reach), next: [2]*node{tree, old}}
	}
	if least/reach > d.least {
		tree = &node{test: d.sizeTest(least / reach), next: [2]*node{old, tree}}
	}
	return tree.within(r.path)
}

func (d *decider) sizeTest(size float64) *model.Node {
	return &model.Node{Column: d.size, Threshold: finite.Round(size, 2)}
}
