package learners

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/attune/attune/model"
)

var inf, nan = math.Inf(1), math.NaN()

// newTable returns an empty table with relative loss and configurations c0, c1, ….
func newTable(configurations int, attributes ...model.Attribute) *Table {
	t := &Table{Problem: "test", Relative: true, Attributes: attributes}
	for k := range configurations {
		t.Configurations = append(t.Configurations, model.Configuration{Text: fmt.Sprint("c", k)})
	}
	return t
}

func float(name string) model.Attribute { return model.Attribute{Name: name, Kind: model.Float} }

func sampled(name string, level int) model.Attribute {
	return model.Attribute{Name: name, Kind: model.Float, Level: level}
}

// fill adds rows whose values are drawn evenly from 0 to 1, and completed by finish.
func fill(t *Table, rows int, seed uint64, finish func(row *Row, random *rand.Rand)) *Table {
	random := rand.New(rand.NewPCG(seed, 7))
	for range rows {
		var row Row
		for range t.Attributes {
			row.Values = append(row.Values, random.Float64())
		}
		finish(&row, random)
		t.Rows = append(t.Rows, row)
	}
	return t
}

// prefer returns two fitnesses, of which the first is the better if first is set.
func prefer(first bool) []float64 {
	if first {
		return []float64{1, 2}
	}
	return []float64{2, 1}
}

func train(t *testing.T, table *Table, l Learner) *model.Model {
	t.Helper()
	m, err := Train(t.Context(), table, l, Options{})
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func mustSelect(t *testing.T, table *Table, o Options) *Selection {
	t.Helper()
	s, err := Select(t.Context(), table, o)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func crossValidate(t *testing.T, table *Table, l Learner) Score {
	t.Helper()
	return mustSelect(t, table, Options{Learners: []Learner{l}, Effort: 0.5}).Scores[0]
}

// first returns the configuration that a model ranks first for some values.
func first(m *model.Model, values ...float64) int {
	return m.Rankings[m.Choose(func(column int) float64 { return values[column] })][0]
}

func everyLearner() []Learner {
	all := []Learner{OneLevel{Clusters: 30}}
	for _, e := range registered {
		all = append(all, e.Learner)
	}
	return all
}
