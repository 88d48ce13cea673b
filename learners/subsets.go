package learners

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/attune/attune/internal/lists"
	"github.com/attune/attune/model"
)

// subsets grows a tree on each subset of the attributes, with at most one
// sampling level of each, and keeps the subset with the least loss and cost on
// held-out rows. Where the subsets are too many, it changes one attribute at a
// time. Trees split by information gain; a cost matrix labels and prunes them.
type subsets struct{}

func (subsets) Name() string { return "subsets" }

func (subsets) work(t *Table) float64 { return 5 * ID3{}.work(t) }

const (
	maxSubsets      = 256 // tried one by one
	maxGreedyTrials = 32
	absent          = -1
)

// subsetSearch holds the best subset so far: for each attribute a column, or absent.
type subsetSearch struct {
	*dataset
	grower    labelGrower
	fit, test []int32
	matrix    [][]float64
	best      []int
	cost      float64
	trials    int
	limit     float64 // of work
}

func (subsets) learn(d *dataset) *model.Model {
	s := &subsetSearch{dataset: d, grower: d.newLabelGrower(), cost: math.Inf(1), limit: min(d.budget, mostSearch)}
	s.fit, s.test = d.holdOut(0)
	s.matrix = d.costMatrix(s.fit)
	options := d.levelsByAttribute()
	count := 1.0
	for _, columns := range options {
		count *= float64(len(columns) + 1)
	}

	// All attributes at their dearest level, which also shows what a tree costs.
	s.try(lists.Map(options, func(columns []int) int { return columns[len(columns)-1] }))
	if count <= maxSubsets && count*s.grower.spent/2 <= s.limit {
		s.tryAll(options, nil)
	} else {
		s.descend(options)
	}
	s.matrix = d.costMatrix(d.rows)
	return s.tree(d.rows, s.best)
}

// levelsByAttribute returns the columns of each attribute, by rising level.
func (t *Table) levelsByAttribute() [][]int {
	var options [][]int
	for j, a := range t.Attributes {
		at := slices.IndexFunc(options, func(columns []int) bool { return t.Attributes[columns[0]].Name == a.Name })
		if at < 0 {
			at, options = len(options), append(options, nil)
		}
		options[at] = append(options[at], j)
	}
	for _, columns := range options {
		slices.SortFunc(columns, func(a, b int) int { return t.Attributes[a].Level - t.Attributes[b].Level })
	}
	return options
}

func (s *subsetSearch) tryAll(options [][]int, subset []int) {
	if len(subset) == len(options) {
		s.try(subset)
		return
	}
	s.tryAll(options, append(subset, absent))
	for _, column := range options[len(subset)] {
		s.tryAll(options, append(subset, column))
	}
}

// descend starts from the better of all attributes and the free ones, and keeps
// each change of one attribute that helps.
func (s *subsetSearch) descend(options [][]int) {
	free := make([]int, len(options))
	for a, columns := range options {
		free[a] = columns[0]
		if s.Attributes[columns[0]].Level > 0 {
			free[a] = absent
		}
	}
	s.try(free)
	for improved := true; improved; {
		improved = false
		for _, a := range shuffled(lists.UpTo(len(options)), s.random) {
			for _, column := range append([]int{absent}, options[a]...) {
				if s.trials >= maxGreedyTrials || s.grower.spent*(1+2/float64(s.trials)) > s.limit {
					return
				}
				if subset := slices.Clone(s.best); subset[a] != column {
					subset[a] = column
					improved = s.try(subset) || improved
				}
			}
		}
	}
}

// try reports whether a subset beats the best so far, which it then replaces.
func (s *subsetSearch) try(subset []int) bool {
	s.trials++
	s.grower.spent += float64(len(s.rows)) * (500 + 30*float64(len(s.Configurations)))
	cost := s.dataset.cost(s.tree(s.fit, subset), s.test)
	if cost >= s.cost {
		return false
	}
	s.best, s.cost = slices.Clone(subset), cost
	return true
}

func (s *subsetSearch) tree(rows []int32, subset []int) *model.Model {
	columns := lists.Without(subset, absent)
	root := s.grower.grow(s.newRegion(rows, columns), 0)
	costs := make([]float64, len(s.matrix))
	choose := func(counts []float64) int {
		clear(costs)
		for label, count := range counts {
			if count > 0 {
				floats.AddScaled(costs, count, s.matrix[label])
			}
		}
		return floats.MinIdx(costs)
	}
	// A leaf must save what half a row loses under the best single configuration.
	root.prune(func(counts []float64) float64 { return costs[choose(counts)] + s.scale/2 })
	return s.treeModel(root.binary(choose), rows)
}

// costMatrix returns what it costs to choose configuration j for a row labelled
// i: P[i][j] + λ·A[i][j]·max P[i], where P is the mean loss over such rows and A
// the share of them on which j is not accurate enough.
func (d *dataset) costMatrix(rows []int32) [][]float64 {
	k := len(d.Configurations)
	matrix, misses := newMatrix(k, k), newMatrix(k, k)
	counts := d.labelCounts(rows)
	for _, i := range rows {
		e := &d.examples[i]
		share := e.weight / counts[e.label]
		for j, ranking := range d.rankings {
			runs := e.firstApplicable(ranking)
			matrix[e.label][j] += share * d.loss(e.fitness[runs], e.best)
			if !d.acceptable(e, runs) {
				misses[e.label][j] += share
			}
		}
	}
	for i := range matrix {
		// Where the label is the slowest, max P is 0, and a miss must still cost.
		floats.AddScaled(matrix[i], d.lambda*max(floats.Max(matrix[i]), d.scale), misses[i])
	}
	return matrix
}

func newMatrix(rows, columns int) [][]float64 {
	store, matrix := make([]float64, rows*columns), make([][]float64, rows)
	for i := range matrix {
		matrix[i] = store[i*columns : (i+1)*columns : (i+1)*columns]
	}
	return matrix
}
