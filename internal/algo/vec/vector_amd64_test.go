//go:build !purego

package vec

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// TestAssemblyMatchesGo compares whole arrays, so it also sees a stray write.
func TestAssemblyMatchesGo(t *testing.T) {
	if !vector {
		t.Skip("the processor lacks AVX2 or FMA")
	}
	defer func() { vector = true }()
	run := func(n int) *Run { return &Run{N: n, Centre: 3, West: 50, South: 47, North: 54, Down: 44, Up: 57} }
	operator := func(x [][]float64) *Variable {
		x[3][4], x[3][9] = -1, -1
		return &Variable{Shift: x[3], Edges: [3][]float64(x[4:])}
	}
	for name, kernel := range map[string]func(n int, x [][]float64){
		"Add2":         func(n int, x [][]float64) { Add2(x[0][:n], x[0], x[1], 2, -3) },
		"Add3":         func(n int, x [][]float64) { Add3(x[0][:n], x[1], x[2], x[2][1:], 2, -3, 5) },
		"Rotate":       func(n int, x [][]float64) { Rotate(x[0][:n], x[1], 0.6, 0.8) },
		"Dot":          func(n int, x [][]float64) { x[0][0] = Dot(x[1][:n], x[2]) },
		"Tridiagonal":  func(n int, x [][]float64) { Tridiagonal(x[0][:(1+n%8)*(4+n%3*4)], x[1], 4+n%3*4, 0.4) },
		"Interleave":   func(n int, x [][]float64) { Interleave(x[0][:n], x[1], x[2]) },
		"Deinterleave": func(n int, x [][]float64) { Deinterleave(x[0][:n], x[1], x[2]) },
		"Uniform":      func(n int, x [][]float64) { Uniform(run(n), x[0], x[1], x[2], 2, 3, 5, 7) },
		"Residual":     func(n int, x [][]float64) { operator(x).Residual(run(n), x[0], x[1], x[2], 0.7) },
		"Relax":        func(n int, x [][]float64) { operator(x).Relax(run(n), x[2], x[1], x[2], 1.2) },
	} {
		for n := range 40 {
			var results [2][]float64
			for i := range results {
				r, all := rand.New(rand.NewPCG(1, uint64(n))), make([]float64, 700)
				for j := range all {
					all[j] = r.Float64()
				}
				vector = i == 1
				kernel(n, slices.Collect(slices.Chunk(all, 100)))
				results[i] = all
			}
			if !slices.EqualFunc(results[0], results[1], func(a, b float64) bool { return math.Abs(a-b) < 1e-13 }) {
				t.Errorf("%s differs at length %d", name, n)
			}
		}
	}
}
