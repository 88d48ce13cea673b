package gemm

import (
	"github.com/attune/attune/internal/algo/gemm/block"
	"github.com/attune/attune/internal/algo/gemm/kernel"
)

// matVec treats the smaller operand as a few vectors. If the larger has adjacent
// elements along k, it forms dot products; if not, it adds up multiples of rows.
type matVec struct{}

func (matVec) arrange(j *job) bool {
	switch {
	case !j.turnToLarger():
		return j.streamB()
	case j.Type.IsComplex():
		// One complex column already fills much of a vector.
		return j.packing(false)
	case j.reproducible:
		return false
	case j.N > 2*kernel.MaxDots && j.isLopsided():
		// Dot products would read A a third time, which costs more than packing B.
		return j.packing(false)
	}
	j.method = byDots
	if !j.split(j.Kernels.Wide, j.plan.rows, j.deepK()) {
		return false
	}
	j.dots.KC = min(j.k, block.Even(j.k, j.elements(j.plan.panelBytes)/min(j.n, kernel.MaxDots), 16))
	return j.fit(func() int { return j.dots.Scratch(&j.Product) }, func() bool {
		if j.dots.KC < 128 {
			return false
		}
		j.dots.KC /= 2
		return true
	})
}
