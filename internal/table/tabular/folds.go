package tabular

import (
	"math/rand/v2"

	"github.com/attune/attune/learners"
)

// DrawFolds deals rows into folds, numbered from 1, and keeps each group in
// one. It draws the same each time.
func DrawFolds(rows []learners.Row, count int) []int {
	folds, dealt, byGroup := make([]int, len(rows)), 0, map[string]int{}
	for _, i := range rand.New(rand.NewPCG(1, 1)).Perm(len(rows)) {
		group := rows[i].Group
		if group == "" || byGroup[group] == 0 {
			byGroup[group] = dealt%count + 1
			dealt++
		}
		folds[i] = byGroup[group]
	}
	return folds
}
