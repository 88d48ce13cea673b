package tabular_test

import (
	"strconv"
	"testing"

	"github.com/attune/attune/internal/source/program/spec"
	"github.com/attune/attune/internal/table/tabular"
	"github.com/attune/attune/learners"
	"github.com/attune/attune/problem"
)

func TestAnInputBelowAllThatWereMeasuredGetsAnAllowedAnswer(t *testing.T) {
	s, err := spec.Parse(`name = "Blocks"
command = ["work", "{block}", "{size}"]
constraints = ["block <= size"]
attributes.size = { min = 100, max = 1000000, log = true }
parameters.block = { min = 2, max = 16384, log = true }`)
	if err != nil {
		t.Fatal(err)
	}
	p := &problem.Problem{Spec: s.Problem(), Traits: problem.Traits{Constraints: s.ConstraintsOf}}
	table := &learners.Table{Problem: p.Name, Attributes: tabular.Columns(&p.Spec), Parameters: tabular.Parameters(&p.Spec), Relative: true}
	var measured []problem.Configuration
	for _, block := range []int{16384, 64} {
		c := problem.Values{}.WithInt("block", block)
		measured, table.Configurations = append(measured, c), append(table.Configurations, tabular.Configuration(c))
	}
	// The larger block ran everywhere, before the constraint was written.
	for size := 100.0; size < 1e6; size *= 3 {
		table.Rows = append(table.Rows, learners.Row{Values: []float64{size}, Fitness: []float64{1, 2}})
	}
	tabular.Complete(table, p, measured, func(problem.Configuration) bool { return true })
	selection, err := learners.Select(t.Context(), table, learners.Options{Effort: 0.02})
	if err != nil {
		t.Fatal(err)
	}
	m := selection.Model
	for size, want := range map[float64]int{1: 0, 2: 2, 63: 2, 64: 64, 16383: 64, 24300: 16384, 1e9: 16384} {
		got := 0
		if choice := m.Choose(func(int) float64 { return size }); choice >= 0 {
			got, _ = strconv.Atoi(m.Configurations[m.Rankings[choice][0]].Settings[0].Value)
		}
		if got != want {
			t.Errorf("size %v gets block %d, want %d, from\n%s", size, got, want, m.Text())
		}
	}
}
