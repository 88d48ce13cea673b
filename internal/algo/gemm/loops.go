package gemm

import (
	"math"

	"github.com/attune/attune/internal/algo/gemm/block"
	"github.com/attune/attune/internal/algo/gemm/kernel"
	"github.com/attune/attune/internal/run/machine"
)

// reproducibleDepth is the most steps of k in a block of a reproducible product.
// Changing it changes users' results.
const reproducibleDepth = 256

// startLoops sets the shape and the packing, and splits the product.
func (j *job) startLoops(shape kernel.Shape, packA, packB bool) bool {
	j.loops = block.Loops{Shape: block.ShapeFor(j.Kernels, shape, j.Type, j.M), PackA: packA, PackB: packB}
	if packB {
		return j.split(j.loops.Shape, j.plan.rowsPacking, j.deepK())
	}
	return j.split(j.loops.Shape, j.plan.rows, j.deepK())
}

// setDepth cuts k evenly into blocks of at most so many steps.
func (j *job) setDepth(most int) {
	if j.reproducible {
		most = reproducibleDepth
	}
	j.loops.KC = min(j.k, block.Even(j.k, most, 4))
}

// setBlocks cuts a task evenly into blocks of at most these sizes, give or take
// a tile.
func (j *job) setBlocks(no, mc, nc int) {
	l := &j.loops
	rows, cols := l.Shape.Rows(j.Type), l.Shape.Cols(j.Type)
	l.NO, l.MC = block.Even(j.n, no, cols), block.Even(j.m, mc, rows)
	l.NC = block.Even(l.NO, nc, cols)
}

// elements returns how many elements fit into so many bytes.
func (j *job) elements(bytes int) int { return bytes >> j.Type.Shift() }

// bFitsIn reports whether all of B takes no more than so many bytes.
func (j *job) bFitsIn(bytes int) bool { return j.elements(bytes)/j.K >= j.N }

// keepB sets blocks that keep B in the second-level cache while A passes by.
func (j *job) keepB() {
	panel, depth := j.elements(j.plan.panelBytes), j.plan.depth
	// Where few rows use a block of B, its way from memory takes much of the time.
	// The next is then prefetched, and blocks are smaller so that both fit.
	if j.loops.PackB && j.Adjacent(j.B) && j.m <= j.plan.brief && j.elements(machine.L2())/j.k < j.n {
		j.loops.Ahead = true
		panel, depth = int(float64(panel)*j.plan.briefShare), int(float64(depth)*math.Sqrt(j.plan.briefShare))
	}
	// A narrow B leaves room for more of k, so that A is read in longer runs.
	j.setDepth(max(depth, panel/block.RoundUp(j.n, j.loops.Shape.Cols(j.Type))))
	no, mc := j.n, j.m
	if j.loops.PackA {
		mc = j.elements(j.plan.holdBytes) / j.loops.KC
	}
	if !j.Adjacent(j.C) {
		const mostCols = 256 // down to 64, this moves speed by under 1%
		no, mc = min(no, mostCols), min(mc, j.plan.turned)
	}
	j.setBlocks(no, mc, panel/j.loops.KC)
}

// fitLoops shrinks the blocks to the scratch that is allowed.
func (j *job) fitLoops() bool {
	return j.fit(func() int { return j.loops.Scratch(&j.Product) }, func() bool { return j.loops.Shrink(&j.Product) })
}
