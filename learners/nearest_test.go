package learners

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/attune/attune/model"
)

var size = model.Attribute{Name: "size", Kind: model.Int}

// winning returns fitnesses of which one is better than the others by a factor.
func winning(winner, count int, factor float64) []float64 {
	fitness := slices.Repeat([]float64{factor}, count)
	fitness[winner] = 1
	return fitness
}

// The last size alone has another winner, which no cross-validation can foresee.
func TestEachSizeGetsItsWinnerAndItsNeighbours(t *testing.T) {
	for _, sizes := range []int{2, 5, 11, 12, 13, 16, 24} {
		for _, factor := range []float64{30, 1.002} {
			table := newTable(3, size)
			table.Attributes[0].Log = sizes > 5 // as a wide span makes it
			for i := range sizes {
				table.Rows = append(table.Rows, Row{Values: []float64{math.Pow(4, float64(i+2))}, Fitness: winning(2*i/sizes+i/(sizes-1), 3, factor)})
			}
			m := mustSelect(t, table, Options{Effort: 0.02}).Model
			for _, row := range table.Rows {
				for _, ratio := range []float64{0.55, 1, 1.8} {
					if got := first(m, math.Round(ratio*row.Values[0])); row.Fitness[got] != 1 {
						t.Fatalf("%d sizes, a factor of %v: %v times %v gets c%d from\n%s", sizes, factor, ratio, row.Values[0], got, m.Text())
					}
				}
			}
		}
	}
}

// Winners that follow no rule leave every learner as good as another on unseen inputs.
func TestEveryMeasuredInputGetsItsWinner(t *testing.T) {
	for _, shape := range [][2]int{{6, 1}, {6, 5}, {13, 1}, {40, 1}, {8, 25}} {
		gpu, random := model.Attribute{Name: "gpu", Kind: model.Enum}, rand.New(rand.NewPCG(1, 1))
		for i := range shape[0] {
			gpu.Values = append(gpu.Values, fmt.Sprint("gpu", i))
		}
		table := newTable(4, gpu, size)
		table.Recurring = true
		for i := range shape[0] * shape[1] {
			fitness := winning(random.IntN(3), 4, 3)
			fitness[3] = 1.01
			table.Rows = append(table.Rows, Row{Values: []float64{float64(i % shape[0]), float64(10 + i/shape[0])}, Fitness: fitness})
		}
		m := mustSelect(t, table, Options{Effort: 0.02}).Model
		if err := m.Validate(); err != nil || meanLoss(table, m) != 0 {
			t.Errorf("%v: error %v, or a loss of %v from\n%s", shape, err, meanLoss(table, m), m.Text())
		}
		if got := first(m, nan, 10); shape[1] == 1 && got != 3 {
			t.Errorf("%v: an unknown GPU gets c%d, and not what is best for all, from\n%s", shape, got, m.Text())
		}
	}
}

func TestRepeatsOfAnInputVoteByTheirLosses(t *testing.T) {
	table := newTable(2, size)
	for _, fitness := range [][]float64{{1, 1.1}, {1, 1.1}, {2, 1}} {
		table.Rows = append(table.Rows, Row{Values: []float64{10}, Fitness: fitness}, Row{Values: []float64{1000}, Fitness: prefer(true)})
	}
	if m := mustSelect(t, table, Options{Effort: 0.02}).Model; first(m, 10) != 1 || first(m, 1000) != 0 {
		t.Errorf("got\n%s", m.Text())
	}
}

func TestCostTreeKeepsASmallExactGain(t *testing.T) {
	table := fill(newTable(2, float("x")), 60, 1, func(row *Row, _ *rand.Rand) {
		row.Fitness = winning(int(2*row.Values[0]), 2, 1.001)
	})
	if m := train(t, table, CostTree{}); meanLoss(table, m) != 0 {
		t.Errorf("got\n%s", m.Text())
	}
}
