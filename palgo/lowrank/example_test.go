package lowrank_test

import (
	"context"
	"fmt"
	"log"

	"github.com/attune/attune/palgo"
	"github.com/attune/attune/palgo/lowrank"
)

// Hilbert's matrix is close to one of low rank.
func ExampleApproximate() {
	const n = 200
	a := palgo.Matrix[float64]{Rows: n, Cols: n, Stride: n, Data: make([]float64, n*n)}
	for p := range a.Data {
		a.Data[p] = 1 / float64(1+p/n+p%n)
	}
	r, err := lowrank.Approximate(context.Background(), a, palgo.Accuracy(6))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("rank %d gives %.1f digits\n", len(r.S), r.Accuracy)
	// Output: rank 10 gives 6.2 digits
}

func ExampleTruncate() {
	a := palgo.Matrix[float64]{Rows: 3, Cols: 3, Stride: 3, Data: []float64{
		1, 2, 3,
		2, 4, 6,
		3, 6, 9.1,
	}}
	r, err := lowrank.Truncate(context.Background(), a, 1)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.2f\n%.1f\n", r.S, r.Matrix().Data)
	// Output:
	// [14.06]
	// [1.0 2.0 3.0 2.0 4.0 6.0 3.0 6.0 9.1]
}
