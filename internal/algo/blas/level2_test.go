package blas

import (
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
)

// The routines' results are compared with gonum's in palgo/gonumblas.

func TestGemvDoesNotDependOnWorkers(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	r := rand.New(rand.NewPCG(1, 2))
	data := make([]float64, 400_000)
	for i := range data {
		data[i] = r.NormFloat64()
	}
	for _, rows := range []int{10, 500, 20_000} {
		stored := Matrix[float64]{Rows: rows, Cols: len(data) / rows, Data: data, Stride: len(data) / rows}
		for _, a := range []Matrix[float64]{stored, stored.T()} {
			on := func(procs int) []float64 {
				runtime.GOMAXPROCS(procs)
				y := make([]float64, a.Rows)
				Gemv(1, a, vectorOf(data), 0, vectorOf(y))
				return y
			}
			if one := on(1); !slices.Equal(one, on(3)) || !slices.Equal(one, on(64)) {
				t.Errorf("%d×%d, transposed %v: the bits differ", a.Rows, a.Cols, a.Transposed)
			}
		}
	}
}
