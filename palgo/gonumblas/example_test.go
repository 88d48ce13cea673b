package gonumblas_test

import (
	"fmt"
	"log"

	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/mat"

	"github.com/attune/attune/palgo/gonumblas"
)

// Fit a parabola to 1,000 points by least squares.
func Example() {
	blas64.Use(gonumblas.Implementation{}) // once, at the start of the program

	const points = 1000
	a, y := mat.NewDense(points, 3, nil), mat.NewVecDense(points, nil)
	for i := range points {
		x := float64(i) / points
		a.SetRow(i, []float64{1, x, x * x})
		y.SetVec(i, 2-3*x+5*x*x)
	}
	var fit mat.VecDense
	if err := fit.SolveVec(a, y); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.3f\n", fit.RawVector().Data)
	// Output: [2.000 -3.000 5.000]
}
