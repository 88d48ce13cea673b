package main

import (
	"context"
	"fmt"
	"log"
	"math"

	"github.com/attune/attune/bench/internal/keys"
	"github.com/attune/attune/palgo"
	"github.com/attune/attune/palgo/binpack"
	"github.com/attune/attune/palgo/cluster"
	"github.com/attune/attune/palgo/lowrank"
	"github.com/attune/attune/palgo/pde"
)

// approximateCells returns the cells of the algorithms that trade accuracy for time.
func approximateCells() (cells []cell) {
	for _, job := range []struct {
		name  string
		work  func(n int) work
		sizes []int
	}{
		{"binpack", packing, []int{1000, 30_000, 1_000_000}},
		{"kmeans", clustering, []int{2000, 20_000, 200_000}},
		{"lowrank", truncating, []int{100, 400, 1500}},
		{"poisson", solvingPoisson, []int{65, 200, 513}},
		{"helmholtz", solvingHelmholtz, []int{17, 30, 65}},
	} {
		for _, n := range job.sizes {
			cells = append(cells, cell{fmt.Sprint(job.name, "/", n), func() work { return job.work(n) }})
		}
	}
	return cells
}

// calling returns the work of one call, which adds to result if that is not nil.
func calling[R any](result []float64, call func(context.Context) (R, error)) work {
	return work{
		restore: func() { clear(result) },
		run: func() {
			if _, err := call(context.Background()); err != nil {
				log.Fatal(err)
			}
		},
	}
}

func packing(n int) work {
	sizes, r := make([]int, n), keys.Rand(n)
	for i := range sizes {
		sizes[i] = 1 + r.IntN(700)
	}
	return calling(nil, func(ctx context.Context) (binpack.Result, error) { return binpack.Pack(ctx, sizes, 1000) })
}

func clustering(n int) work {
	const dimensions, k = 8, 12
	centres, r := keys.Make[float64](keys.Normal, k*dimensions, 1), keys.Rand(n)
	points := palgo.Matrix[float64]{Rows: n, Cols: dimensions, Stride: dimensions}
	for range n {
		for _, x := range centres[r.IntN(k)*dimensions:][:dimensions] {
			points.Data = append(points.Data, 3*x+r.NormFloat64())
		}
	}
	return calling(nil, func(ctx context.Context) (cluster.Result, error) { return cluster.KMeans(ctx, points, k) })
}

func truncating(n int) work {
	a := palgo.Matrix[float64]{Rows: n, Cols: n, Stride: n, Data: keys.Make[float64](keys.Normal, n*n, 1)}
	for i := range a.Data {
		a.Data[i] /= float64(1 + i%n)
	}
	return calling(nil, func(ctx context.Context) (lowrank.Result, error) { return lowrank.Truncate(ctx, a, 10) })
}

func solvingPoisson(n int) work {
	u, f := pde.NewGrid2D(n, n), pde.NewGrid2D(n, n)
	f.Data = keys.Make[float64](keys.Normal, n*n, 1)
	return calling(u.Data, func(ctx context.Context) (pde.Result, error) { return pde.Poisson(ctx, u, f) })
}

func solvingHelmholtz(n int) work {
	u, f, a, b := pde.NewGrid3D(n, n, n), pde.NewGrid3D(n, n, n), pde.NewGrid3D(n, n, n), pde.NewGrid3D(n, n, n)
	f.Data = keys.Make[float64](keys.Normal, n*n*n, 1)
	a.Fill(func(x, _, _ float64) float64 { return 1 + x })
	b.Fill(func(x, y, z float64) float64 { return 2 + math.Sin(5*x+3*y+z) })
	return calling(u.Data, func(ctx context.Context) (pde.Result, error) { return pde.Helmholtz(ctx, u, f, a, b) })
}
