package learners

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/attune/attune/model"
)

// declining returns a table whose first configuration is by far the best where it runs.
func declining(rows int, runs func(x []float64, random *rand.Rand) bool) *Table {
	table := fill(newTable(2, float("x"), float("y")), rows, 1, func(row *Row, random *rand.Rand) {
		row.Fitness = []float64{inf, 5}
		if runs(row.Values, random) {
			row.Fitness[0] = 1
		}
	})
	table.FirstOnly = true
	return table
}

// survey returns the shares of a fine grid on which configuration 0 comes first where
// it runs, and where it does not.
func survey(m *model.Model, runs func(x []float64, random *rand.Rand) bool) (right, wrong float64) {
	const steps = 100
	for i := range steps * steps {
		x := []float64{float64(i/steps) / steps, float64(i%steps) / steps}
		switch {
		case first(m, x...) != 0:
		case runs(x, nil):
			right += 1.0 / (steps * steps)
		default:
			wrong += 1.0 / (steps * steps)
		}
	}
	return right, wrong
}

func TestEveryLearnerKeepsAConstraint(t *testing.T) {
	allowed := func(x []float64, _ *rand.Rand) bool { return x[0] >= 0.25 }
	table := declining(60, allowed)
	table.Terms = [][]model.Term{{{{}}}, {{{}}}}
	table.Constraints = [][]model.Constraint{{{Holds: table.comparison(0, ">=", 0.25).Expression}}, nil}
	for _, l := range everyLearner() {
		if right, wrong := survey(train(t, table, l), allowed); wrong > 0 || right < 0.6 {
			t.Errorf("%s: c0 comes first on %v that it may, and %v that it may not", l.Name(), right, wrong)
		}
	}
}

func TestWhatWasDeclinedIsNotAnsweredOnUnseenInputs(t *testing.T) {
	for name, c := range map[string]struct {
		runs         func(x []float64, _ *rand.Rand) bool
		right, wrong float64
	}{
		"a threshold": {func(x []float64, _ *rand.Rand) bool { return x[0] > 0.333 }, 0.64, 0},
		"a window":    {func(x []float64, _ *rand.Rand) bool { return x[0] > 0.2 && x[0] < 0.7 && x[1] < 0.8 }, 0.35, 0},
		"a diagonal":  {func(x []float64, _ *rand.Rand) bool { return x[0] < x[1] }, 0.4, 0.03},
	} {
		m := train(t, declining(300, c.runs), CostTree{})
		if right, wrong := survey(m, c.runs); right < c.right || wrong > c.wrong {
			t.Errorf("%s: c0 comes first on %v where it runs, and %v where it does not\n%s", name, right, wrong, m.Text())
		}
	}
}

func TestRefusalsThatNoAttributeExplainsRuleOutAndFailuresDoNot(t *testing.T) {
	anywhere := func([]float64, *rand.Rand) bool { return true }
	table := declining(3000, func(_ []float64, random *rand.Rand) bool { return random.IntN(20) > 0 })
	if share, _ := survey(train(t, table, Single{}), anywhere); share > 0.2 {
		t.Errorf("c0 declines at random, and comes first on %v", share)
	}
	for i := range table.Rows {
		row := &table.Rows[i]
		row.Failed = []bool{!row.applicable(0), false}
		row.Fitness[0] = math.Min(row.Fitness[0], 50)
	}
	if m := train(t, table, Single{}); m.Constraints != nil {
		t.Errorf("rare failures left more than their penalty:\n%s", m.Text())
	}
}

func TestAFailureEndsAtTheLastGoodRun(t *testing.T) {
	table := newTable(2, size)
	table.FirstOnly = true
	table.Rows = []Row{
		{Values: []float64{10}, Fitness: []float64{1, 2}},
		{Values: []float64{1000}, Fitness: []float64{1, 2}},
		{Values: []float64{100_000}, Fitness: []float64{20, 2}, Failed: []bool{true, false}},
	}
	if m := mustSelect(t, table, Options{Effort: 0.02}).Model; first(m, 1) != 0 || first(m, 1000) != 0 || first(m, 1001) != 1 {
		t.Errorf("got\n%s", m.Text())
	}
}

func TestOnlyRealRunsShowWhereAConfigurationApplies(t *testing.T) {
	table := newTable(2, size)
	table.FirstOnly = true
	table.Rows = []Row{
		{Values: []float64{10}, Fitness: []float64{inf, 2}},
		{Values: []float64{10}, Fitness: []float64{1, 2}},
		{Values: []float64{100}, Fitness: []float64{1, 2}, Estimated: []bool{true, false}},
		{Values: []float64{1000}, Fitness: []float64{1, 2}},
	}
	if m := train(t, table, Single{}); first(m, 10) != 1 || first(m, 100) != 1 || first(m, 1000) != 0 || first(m, 1e9) != 0 {
		t.Errorf("got\n%s", m.Text())
	}
}
