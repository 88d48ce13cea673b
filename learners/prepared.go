package learners

import (
	"cmp"
	"math"
	"slices"

	"github.com/attune/attune/internal/lists"
	"github.com/attune/attune/internal/run/finite"
)

// A preparedTable is a table made ready for learning and scoring. It is shared, unchanged,
// by all folds and learners. Rows are known by their index in examples.
type preparedTable struct {
	*Table
	examples []example
	columns  [][]float64 // [column][row]
	sorted   [][]int32   // for each column, the rows that have a value, by rising value
	costs    int         // entries of example.prices
	needed   [][]int     // for each column, the prices it needs, less those that are always 0
	// Satisfaction is counted on the rows where some result is good. If that is
	// hopeless on all, the most accurate results count instead.
	hopeless bool
}

// An example is a row with what follows from it.
type example struct {
	*Row
	weight    float64   // mean 1
	fitness   []float64 // Row.Fitness with estimates for censored and unmeasured runs
	accuracy  []float64 // Row.Accuracy with estimates for unmeasured runs
	label     int       // the best configuration
	best      float64   // its fitness
	prices    []float64 // Row.Costs as losses
	stepPrice float64   // Table.StepCost as a loss
}

func prepare(t *Table) (*preparedTable, error) {
	if err := t.Validate(); err != nil {
		return nil, err
	}
	c := &preparedTable{Table: t, costs: t.costCount()}
	total := 0.0
	for i := range t.Rows {
		if row := &t.Rows[i]; slices.ContainsFunc(row.Fitness, finite.Is) {
			c.examples = append(c.examples, c.newExample(row))
			total += cmp.Or(row.Weight, 1)
		}
	}
	for i := range c.examples {
		c.examples[i].weight = cmp.Or(c.examples[i].Weight, 1) * float64(len(c.examples)) / total
	}
	for j := range t.Attributes {
		c.needed = append(c.needed, slices.DeleteFunc(slices.Clone(t.needs(j)), func(k int) bool {
			return !slices.ContainsFunc(c.examples, func(e example) bool { return e.prices[k] > 0 })
		}))
	}
	c.hopeless = !slices.ContainsFunc(c.examples, func(e example) bool { return c.good(e.Row, e.label) })
	c.estimateCensored()
	c.estimateUnmeasured()
	c.breakTies()
	c.sortColumns()
	return c, nil
}

func (c *preparedTable) newExample(row *Row) example {
	e := example{Row: row, fitness: slices.Clone(row.Fitness), accuracy: slices.Clone(row.Accuracy), label: -1, prices: make([]float64, c.costs)}
	for k := range row.Fitness {
		if row.measured(k) && (e.label < 0 || c.compare(row, k, e.label) < 0) {
			e.label = k
		}
	}
	e.best = row.Fitness[e.label]
	e.stepPrice = c.loss(e.best+c.StepCost, e.best)
	if row.Costs != nil {
		for k := range e.prices {
			e.prices[k] = c.loss(e.best+row.Costs[k], e.best)
		}
	}
	return e
}

// good reports whether a configuration's result on a row is accurate enough.
func (t *Table) good(row *Row, k int) bool {
	return t.Goal == nil || row.Accuracy[k] >= t.Goal.Threshold
}

// compare orders two measured configurations, the better first: finished runs
// before censored ones, then the more accurate unless both are good, then the fitter.
func (t *Table) compare(row *Row, a, b int) int {
	if row.censored(a) != row.censored(b) {
		if row.censored(a) {
			return 1
		}
		return -1
	}
	if !t.good(row, a) || !t.good(row, b) {
		if order := cmp.Compare(row.Accuracy[b], row.Accuracy[a]); order != 0 {
			return order
		}
	}
	return cmp.Compare(row.Fitness[a], row.Fitness[b])
}

// acceptable reports whether a configuration is good on a row or, where none
// is, as accurate as any.
func (c *preparedTable) acceptable(e *example, k int) bool {
	return c.Goal == nil || k == e.label || e.accuracy[k] >= c.Goal.Threshold || e.accuracy[k] >= e.accuracy[e.label]
}

// breakTies gives a row with several best configurations the one that is best
// on the most rows, so that ties do not scatter the labels.
func (c *preparedTable) breakTies() {
	wins := make([]int, len(c.Configurations))
	eachTie := func(visit func(e *example, k int)) {
		for i := range c.examples {
			e := &c.examples[i]
			for k, f := range e.Fitness {
				if f == e.best && c.compare(e.Row, k, e.label) == 0 {
					visit(e, k)
				}
			}
		}
	}
	eachTie(func(_ *example, k int) { wins[k]++ })
	eachTie(func(e *example, k int) {
		if wins[k] > wins[e.label] {
			e.label = k
		}
	})
}

func (c *preparedTable) sortColumns() {
	c.columns, c.sorted = make([][]float64, len(c.Attributes)), make([][]int32, len(c.Attributes))
	forEach(len(c.Attributes), func(j int) {
		values := make([]float64, len(c.examples))
		order := make([]int32, 0, len(values))
		for i := range values {
			values[i] = c.examples[i].Values[j]
			if !math.IsNaN(values[i]) {
				order = append(order, int32(i))
			}
		}
		slices.SortFunc(order, func(a, b int32) int { return cmp.Or(cmp.Compare(values[a], values[b]), int(a-b)) })
		c.columns[j], c.sorted[j] = values, order
	})
}

// all returns every row.
func (c *preparedTable) all() []int32 { return lists.UpTo(int32(len(c.examples))) }

func (c *preparedTable) weightOf(rows []int32) float64 {
	total := 0.0
	for _, i := range rows {
		total += c.examples[i].weight
	}
	return total
}

// price returns what a row pays to learn a column, given how often each cost
// was already needed.
func (c *preparedTable) price(row int32, column int, paid []int) float64 {
	total := 0.0
	for _, k := range c.needed[column] {
		if paid[k] == 0 {
			total += c.examples[row].prices[k]
		}
	}
	return total
}

// testPrice returns what the rows together pay for a test of a column.
func (c *preparedTable) testPrice(rows []int32, column int, paid []int) float64 {
	total := 0.0
	for _, i := range rows {
		e := &c.examples[i]
		total += e.weight * (e.stepPrice + c.price(i, column, paid))
	}
	return total
}

// pay counts a column's costs as needed once more, or with times = -1 once less.
func (c *preparedTable) pay(paid []int, column, times int) {
	for _, k := range c.needed[column] {
		paid[k] += times
	}
}
