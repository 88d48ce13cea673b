package gemm

import (
	"github.com/attune/attune/internal/algo/gemm/block"
	"github.com/attune/attune/internal/algo/gemm/kernel"
	"github.com/attune/attune/internal/run/machine"
)

// matVec treats the smaller operand as a few vectors. If the larger has adjacent
// elements along k, it forms dot products; if not, it adds up multiples of rows.
type matVec struct{}

func (matVec) arrange(j *job) bool {
	switch {
	case !j.turnToLarger():
		if !j.startLoops(kernel.Wide, false, false) {
			return false
		}
		j.streamB(8)
		return j.fitLoops()
	case j.Type.IsComplex():
		// One complex column already fills much of a vector.
		return j.packing(false)
	case j.reproducible:
		return false
	}
	j.method = byDots
	if !j.split(kernel.Wide, leastRows) {
		return false
	}
	j.dots.KC = min(j.k, block.Even(j.k, j.elements(machine.L2()/4)/min(j.n, kernel.MaxDots), 16))
	return j.fit(func() int { return j.dots.Scratch(&j.Product) }, func() bool {
		if j.dots.KC < 128 {
			return false
		}
		j.dots.KC /= 2
		return true
	})
}
