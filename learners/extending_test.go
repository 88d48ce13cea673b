package learners

import (
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/attune/attune/model"
)

// minimax always makes the choice whose worst loss is least.
type minimax struct{}

func (minimax) Name() string { return "minimax" }

func (minimax) work(t *Table) float64 { return float64(len(t.Configurations)) }

func (minimax) learn(d *dataset) *model.Model {
	worst := make([]float64, len(d.rankings))
	for _, row := range d.rows {
		for k, loss := range d.losses[row] {
			worst[k] = max(worst[k], loss)
		}
	}
	return d.constant(floats.MinIdx(worst))
}

// The learner of docs/extending.md avoids a configuration that is best on average.
func TestLearnerOfTheManual(t *testing.T) {
	rows := 0
	table := fill(newTable(2, float("x")), 100, 1, func(row *Row, _ *rand.Rand) {
		row.Fitness = []float64{1, 1.2}
		if rows%20 == 0 {
			row.Fitness[0] = 2
		}
		rows++
	})
	if safe, best := first(train(t, table, minimax{}), 0), first(train(t, table, Single{}), 0); safe != 1 || best != 0 {
		t.Errorf("minimax chooses %d and single %d, want 1 and 0", safe, best)
	}
}
