package gemm

import (
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/attune/attune/internal/algo/gemm/block"
	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/internal/run/parallel"
)

func TestGridIsNearlySquareForAnyNumberOfWorkers(t *testing.T) {
	for workers := 32; workers <= 192; workers++ {
		j := job{Product: block.Product{M: 8192, N: 8192, K: 8192}, plan: &Plan{seam: 256}}
		j.workers = workers
		down, across := j.cheapestGrid()
		if boxes := down * across; boxes > workers || 10*boxes < 9*workers || max(down, across) > 10*min(down, across) {
			t.Errorf("%d workers get a grid of %d × %d", workers, down, across)
		}
	}
}

func TestBitsDoNotDependOnOtherCalls(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(12))
	r := rand.New(rand.NewPCG(1, 2))
	matrix := func(rows, cols int) *Matrix[float64] {
		m := &Matrix[float64]{Rows: rows, Cols: cols, Stride: cols, Data: make([]float64, rows*cols)}
		for i := range m.Data {
			m.Data[i] = r.NormFloat64()
		}
		return m
	}
	a, b, start := matrix(131, 420), matrix(420, 173), matrix(131, 173)
	for _, algorithm := range []string{"packed", "packb", "direct", "skinny"} {
		beside := func(others int) []float64 {
			defer parallel.Release(parallel.Acquire(others))
			c, o := *start, call.Defaults()
			c.Data, o.Algorithm = slices.Clone(start.Data), algorithm
			Gemm(NoTrans, NoTrans, 0.7, a, b, 0.3, &c, &o)
			return c.Data
		}
		want := beside(1)
		for _, others := range []int{2, 5, 10, 11} {
			if !slices.Equal(beside(others), want) {
				t.Errorf("%s gives other bits while %d processors are taken", algorithm, others)
			}
		}
	}
}
