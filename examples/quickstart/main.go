// Quickstart sorts and multiplies with palgo, and asks what was chosen.
package main

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/attune/attune/palgo"
)

func main() {
	keys := rand.Perm(1_000_000)
	var d palgo.Decision
	palgo.Sort(keys, palgo.Explain(&d))
	fmt.Printf("sorted: %v, by %s on %d workers, %s predictor\n", slices.IsSorted(keys), d.Algorithm, d.Workers, d.Model.Source)

	a := palgo.Matrix[float64]{Rows: 2, Cols: 2, Stride: 2, Data: []float64{1, 2, 3, 4}}
	c := palgo.Matrix[float64]{Rows: 2, Cols: 2, Stride: 2, Data: make([]float64, 4)}
	palgo.MatMul(c, a, a)
	fmt.Println("squared:", c.Data)
}
