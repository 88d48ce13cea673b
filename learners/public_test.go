package learners

import (
	"math"
	"slices"
	"testing"

	"github.com/attune/attune/internal/source/arff"
	"github.com/attune/attune/internal/testing/testenv"
	"github.com/attune/attune/model"
)

// classification reads a public table whose last column is the class. A wrong class loses 1.
func classification(t *testing.T, name string) *Table {
	t.Helper()
	file, err := arff.Read(testenv.Shared(t, "data/tables/"+name+".arff"))
	if err != nil {
		t.Fatal(err)
	}
	table, class := &Table{Problem: name}, len(file.Columns)-1
	for _, c := range file.Columns[:class] {
		a := float(c.Name)
		if c.Kind == arff.Nominal {
			a.Kind, a.Values = model.Enum, c.Values
		}
		table.Attributes = append(table.Attributes, a)
	}
	for _, v := range file.Columns[class].Values {
		table.Configurations = append(table.Configurations, model.Configuration{Text: v})
	}
	for _, values := range file.Rows {
		fitness := slices.Repeat([]float64{1}, len(table.Configurations))
		fitness[int(values[class])] = 0
		table.Rows = append(table.Rows, Row{Values: values[:class], Fitness: fitness})
	}
	return table
}

func TestWeather(t *testing.T) {
	table := classification(t, "weather.nominal")
	const want = `if outlook is overcast:
  yes (4 inputs)
else if outlook is sunny:
  if humidity is normal:
    yes (2 inputs)
  else:
    no (3 inputs)
else if windy is TRUE:
  no (2 inputs)
else:
  yes (3 inputs)
`
	if got := train(t, table, ID3{}).Text(); got != want {
		t.Errorf("got\n%s", got)
	}
	c, err := prepare(table)
	if err != nil {
		t.Fatal(err)
	}
	g, r := (&dataset{preparedTable: c}).newLabelGrower(), c.newRegion(c.all(), []int{0})
	before := g.enter(r)
	if _, after := g.branch(r, 0, true); math.Abs((before-after)/14-0.247) > 0.0005 {
		t.Errorf("outlook gains %v bits, want 0.247", (before-after)/14)
	}
}

func TestPublishedAccuracies(t *testing.T) {
	for _, c := range []struct {
		table       string
		learner     Learner
		least, most float64
	}{
		{"iris", ID3{}, 0.925, 0.98},
		{"iris", Neural{}, 0.94, 0.99},
		{"iris", CostTree{}, 0.92, 0.98},
		{"vote", bayes{}, 0.89, 0.915},
		{"vote", ID3{}, 0.93, 0.98},
		{"car", ID3{}, 0.90, 0.97},
		{"car", bayes{}, 0.84, 0.88},
		{"car", Neural{}, 0.94, 1},
		{"car", forest{}, 0.92, 1},
	} {
		s := crossValidate(t, classification(t, c.table), c.learner)
		t.Logf("%s, %s: %.1f%% ± %.1f%%", c.table, s.Learner, 100*s.Accuracy, 100*s.CI95)
		if s.Accuracy < c.least || s.Accuracy > c.most {
			t.Errorf("%s, %s: accuracy %.3f, want %v to %v", c.table, s.Learner, s.Accuracy, c.least, c.most)
		}
	}
}
