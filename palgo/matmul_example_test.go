package palgo_test

import (
	"fmt"

	"github.com/attune/attune/palgo"
)

func ExampleMatMul() {
	a := palgo.Matrix[float64]{Rows: 2, Cols: 3, Stride: 3, Data: []float64{1, 2, 3, 4, 5, 6}}
	b := palgo.Matrix[float64]{Rows: 3, Cols: 2, Stride: 2, Data: []float64{1, 0, 0, 1, 1, 1}}
	c := palgo.Matrix[float64]{Rows: 2, Cols: 2, Stride: 2, Data: make([]float64, 4)}
	palgo.MatMul(c, a, b)
	fmt.Println(c.Data)
	// Output: [4 5 10 11]
}

func ExampleGemm() {
	// C = 2·Aᴴ·A + C
	a := palgo.Matrix[complex128]{Rows: 1, Cols: 2, Stride: 2, Data: []complex128{1, 1 + 2i}}
	c := palgo.Matrix[complex128]{Rows: 2, Cols: 2, Stride: 2, Data: []complex128{1, 0, 0, 1}}
	palgo.Gemm(palgo.ConjTrans, palgo.NoTrans, 2, a, a, 1, c)
	fmt.Println(c.Data)
	// Output: [(3+0i) (2+4i) (2-4i) (11+0i)]
}

func ExampleMatrix() {
	// Views of one array: its right half becomes the square of its left half.
	data := []float32{
		1, 2, 0, 0,
		3, 4, 0, 0,
	}
	left := palgo.Matrix[float32]{Rows: 2, Cols: 2, Stride: 4, Data: data}
	right := palgo.Matrix[float32]{Rows: 2, Cols: 2, Stride: 4, Data: data[2:]}
	palgo.MatMul(right, left, left)
	fmt.Println(data[:4], data[4:])
	// Output: [1 2 7 10] [3 4 15 22]
}
