package palgo_test

import (
	"fmt"

	"github.com/attune/attune/palgo"
)

func ExamplePrepare() {
	square := palgo.Matrix[float64]{Rows: 2, Cols: 2, Stride: 2}
	p := palgo.Prepare(square, square, square)

	step := []float64{1, 1, 1, 0}
	power, next := []float64{1, 0, 0, 1}, make([]float64, 4)
	for range 10 {
		p.MatMul(next, power, step)
		power, next = next, power
	}
	fmt.Println(power)
	// Output: [89 55 55 34]
}

func ExampleProduct_MatMul() {
	point := palgo.Matrix[float32]{Rows: 1, Cols: 2, Stride: 2}
	turn := palgo.Matrix[float32]{Rows: 2, Cols: 2, Stride: 2, Data: []float32{0, 1, -1, 0}}
	turned := make([]float32, 2)
	palgo.Prepare(point, point, turn).MatMul(turned, []float32{3, 4}, turn.Data)
	fmt.Println(turned)
	// Output: [-4 3]
}

func ExampleMatMulBatch() {
	row := func(data ...float32) palgo.Matrix[float32] {
		return palgo.Matrix[float32]{Rows: 1, Cols: len(data), Stride: len(data), Data: data}
	}
	weights := palgo.Matrix[float32]{Rows: 2, Cols: 2, Stride: 2, Data: []float32{1, 2, 3, 4}}
	c := []palgo.Matrix[float32]{row(0, 0), row(0, 0)}
	palgo.MatMulBatch(c, []palgo.Matrix[float32]{row(1, 0), row(1, 1)}, []palgo.Matrix[float32]{weights, weights})
	fmt.Println(c[0].Data, c[1].Data)
	// Output: [1 2] [4 6]
}
