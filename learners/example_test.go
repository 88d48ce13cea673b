package learners_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"github.com/attune/attune/learners"
	"github.com/attune/attune/model"
)

// A linear search costs n steps, and a binary one 8·log₂ n.
func ExampleSelect() {
	table := &learners.Table{
		Problem:        "search",
		Attributes:     []model.Attribute{{Name: "n", Kind: model.Int, Log: true}},
		Configurations: []model.Configuration{{Text: "linear"}, {Text: "binary"}},
		Relative:       true,
	}
	for n := 2.0; n < 200; n++ {
		table.Rows = append(table.Rows, learners.Row{Values: []float64{n}, Fitness: []float64{n, 8 * math.Log2(n)}})
	}
	s, err := learners.Select(context.Background(), table, learners.Options{Seed: 1, Effort: 0.2})
	if err != nil {
		log.Fatal(err)
	}
	for _, n := range []float64{20, 100} {
		choice := table.Evaluate(s.Model, &learners.Row{Values: []float64{n}, Fitness: []float64{0, 0}})
		fmt.Println(n, table.Configurations[choice.Configuration].Text)
	}
	// Output:
	// 20 linear
	// 100 binary
}
