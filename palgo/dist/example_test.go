package dist_test

import (
	"fmt"
	"log"

	"github.com/attune/attune/palgo/dist"
)

func ExampleSort() {
	shares := [][]int{{7, 3, 9, 3, 1}, {}, {8}}
	err := dist.Run(3, func(c *dist.Comm) error {
		s := dist.NewSlice(c, shares[c.Rank()])
		dist.Sort(s)
		shares[c.Rank()] = s.Local
		return nil
	})
	fmt.Println(shares, err)
	// Output: [[1 3] [3 7] [8 9]] <nil>
}

func ExampleMulAdd() {
	err := dist.Run(4, func(c *dist.Comm) error {
		layout := dist.Layout{P: 2, Q: 2, Block: 1}
		a, sum := dist.NewMatrix[float64](c, 3, 3, layout), dist.NewMatrix[float64](c, 3, 3, layout)
		local := a.Local()
		for i := range local.Rows {
			for j := range local.Cols {
				row, col := a.Global(i, j)
				local.Data[i*local.Stride+j] = float64(3*row + col)
			}
		}
		dist.MulAdd(sum, a, a)
		if whole := sum.Gather(0); c.Rank() == 0 {
			fmt.Println(whole.Data)
		}
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output: [15 18 21 42 54 66 69 90 111]
}

// Build the program with -tags mpi, and start it with mpirun or srun.
func ExampleRunMPI() {
	err := dist.RunMPI(func(c *dist.Comm) error {
		s := dist.Scatter(c, 0, []float64{2.5, -1, 0.5})
		dist.Sort(s)
		if all := s.Gather(0); c.Rank() == 0 {
			fmt.Println(all)
		}
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
}
