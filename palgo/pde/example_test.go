package pde_test

import (
	"context"
	"fmt"
	"log"

	"github.com/attune/attune/palgo"
	"github.com/attune/attune/palgo/pde"
)

// The steady temperature of a square plate with one hot edge.
func ExamplePoisson() {
	u, f := pde.NewGrid2D(101, 101), pde.NewGrid2D(101, 101)
	for i := range u.NX {
		u.Set(i, 0, 100)
	}
	r, err := pde.Poisson(context.Background(), u, f)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.3f at the centre; target met: %v\n", u.At(50, 50), r.Met)
	// Output: 25.000 at the centre; target met: true
}

// One implicit step of diffusion, u − dt·∇·(b∇u) = the old u, in a cube whose upper
// half conducts ten times as well.
func ExampleHelmholtz() {
	const n, dt = 31, 0.01
	u, f, a, b := pde.NewGrid3D(n, n, n), pde.NewGrid3D(n, n, n), pde.NewGrid3D(n, n, n), pde.NewGrid3D(n, n, n)
	f.Fill(func(x, y, z float64) float64 { return 1 })
	a.Fill(func(x, y, z float64) float64 { return 1 })
	b.Fill(func(x, y, z float64) float64 {
		if z > 0.51 {
			return 10 * dt
		}
		return dt
	})
	r, err := pde.Helmholtz(context.Background(), u, f, a, b, palgo.Accuracy(5))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.2f below, %.2f above; target met: %v\n", u.At(15, 15, 7), u.At(15, 15, 23), r.Met)
	// Output: 0.86 below, 0.35 above; target met: true
}
