package gemm

import (
	"math"

	"github.com/attune/attune/internal/algo/gemm/block"
	"github.com/attune/attune/internal/algo/gemm/cyclic"
	"github.com/attune/attune/internal/run/comm"
)

// onRanks makes a rank of each worker. The order in which ranks add depends on
// their number, so the result is not reproducible.
type onRanks cyclic.Algorithm

func (a onRanks) arrange(j *job) bool {
	const leastBlock = 8
	// Every packed row takes a cache line, however short k is.
	const longestSide = 1 << 20
	if j.reproducible || max(j.M, j.N) > longestSide {
		return false
	}
	j.method, j.ranks = byRanks, cyclic.Algorithm(a)
	l := &j.layout
	*l = cyclic.Layout{Type: j.Type, Kernels: j.Kernels, M: j.M, N: j.N, K: j.K, Shape: j.Kernels.Tall}
	l.P, l.Q = stencil(j.workers, j.plan.stencil)
	// A block so large that it leaves ranks without work is cut down.
	cols := l.Shape.Cols(j.Type)
	l.Block = min(j.plan.block, block.RoundUp(max(block.Count(j.M, l.P), block.Count(j.N, l.Q)), cols))
	fits := j.fit(l.Scratch, func() bool {
		if l.Block < 2*leastBlock {
			return false
		}
		l.Block /= 2
		return true
	})
	l.NC = block.Even(l.Block, j.elements(j.plan.panelBytes)/l.Block, cols)
	return fits
}

// stencil returns the grid of so many ranks whose rows come nearest to
// ranks^(percent/100).
func stencil(ranks, percent int) (p, q int) {
	want := math.Pow(float64(ranks), float64(percent)/100)
	p = 1
	for rows := 2; rows <= ranks; rows++ {
		// rows is nearer in ratio if want lies above the geometric mean.
		if ranks%rows == 0 && want*want >= 0.999*float64(p*rows) {
			p = rows
		}
	}
	return p, ranks / p
}

func (j *job) runRanks() {
	comm.Run(j.layout.P, j.layout.Q, func(row, col comm.Comm[byte]) {
		rank := col.Rank()*j.layout.Q + row.Rank()
		share := j.layout.ShareOf(&j.Product, rank)
		cyclic.Multiply(j.ranks, row, col, &share, j.memory[rank*j.each:][:j.each])
	})
}
