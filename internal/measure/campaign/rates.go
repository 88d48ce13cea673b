package campaign

import (
	"math"
	"slices"

	"github.com/attune/attune/learners"
)

// invertRates turns a positive fitness to maximise, whose costs are negative, into
// its inverse. Losses can then be shares of the best, as validation has them;
// as differences, the inputs with the greatest fitness would decide alone.
func invertRates(t *learners.Table) {
	if slices.ContainsFunc(t.Rows, func(r learners.Row) bool {
		return slices.ContainsFunc(r.Fitness, func(cost float64) bool { return cost >= 0 && !math.IsInf(cost, 1) })
	}) {
		return
	}
	t.Relative = true
	for _, r := range t.Rows {
		for i, cost := range r.Fitness {
			r.Fitness[i] = inTable(t, cost)
		}
	}
}

// inTable returns a cost as the table has it.
func inTable(t *learners.Table, cost float64) float64 {
	if t.Relative && cost < 0 {
		return -1 / cost
	}
	return cost
}
