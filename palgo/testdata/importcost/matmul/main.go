package main

import (
	"fmt"

	"github.com/attune/attune/palgo"
)

func main() {
	const n = 100
	a := palgo.Matrix[float64]{Rows: n, Cols: n, Stride: n, Data: make([]float64, n*n)}
	c := palgo.Matrix[float64]{Rows: n, Cols: n, Stride: n, Data: make([]float64, n*n)}
	for i := range a.Data {
		a.Data[i] = float64(i % 7)
	}
	palgo.MatMul(c, a, a)
	fmt.Println(c.Data[500])
}
