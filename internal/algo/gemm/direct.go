package gemm

import (
	"github.com/attune/attune/internal/algo/gemm/block"
	"github.com/attune/attune/internal/algo/gemm/kernel"
	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/internal/run/machine"
)

// direct reads both operands where they lie, and borrows no memory unless k is
// split. A transposed B passes through a panel on the stack.
type direct struct{}

func (direct) arrange(j *job) bool {
	if j.Adjacent(j.B) {
		if !j.startLoops(j.plan.shape(&j.Product), false, false) {
			return false
		}
		j.keepB()
		nextPanel := j.plan.nextPanelBytes()
		if !j.bFitsIn(j.plan.panelBytes) && j.n > j.loops.Shape.Cols(j.Type) {
			nextPanel = machine.L1() // a few rows would not hide the way from further out
		}
		j.loops.NextB = nextB(j.B, j.loops.Shape, j.loops.KC, nextPanel)
		return j.fitLoops()
	}
	shape := j.TallWithin(block.StackBytes, min(j.K, block.StackPanelRows))
	j.method, j.loops = byLoopsOnStack, block.Loops{Shape: shape, PackB: true}
	if !j.split(shape, j.plan.rowsPacking, j.deepK()) {
		return false
	}
	j.setDepth(block.StackPanelRows)
	j.setBlocks(j.n, j.elements(j.plan.panelBytes)/j.loops.KC, block.StackBytes/shape.Bytes/j.loops.KC*shape.Cols(j.Type))
	return j.fit(func() int { return 0 }, func() bool { return false })
}

// nextPanelBytes returns the largest panel of which two fit into the share of the
// first-level cache for a B in place.
func (plan *Plan) nextPanelBytes() int { return plan.streamBBytes / 2 }

// nextB returns what to prefetch of a B in place: the next panel if k rows of it
// take at most so many bytes, and else rows of this one. A large panel would push
// out what is still needed.
func nextB(b block.View, shape kernel.Shape, k, most int) int {
	if k*shape.Bytes <= most {
		return shape.Bytes
	}
	return 4 * b.Row
}

// isOneBlock reports whether the plan is direct, and p small enough to go
// straight to the kernel.
func (plan *Plan) isOneBlock(p *block.Product, o *call.Options) bool {
	if plan.algorithm != directIndex {
		return false
	}
	if !p.Adjacent(p.B) {
		return p.K <= block.TinyPanelRows && p.M <= 4*block.TinyPanelRows
	}
	return p.K*p.N<<p.Type.Shift() <= plan.panelBytes && (p.K <= reproducibleDepth || !o.Reproducible)
}

// runOneBlock prefetches whole panels of B if they have at most nextPanel bytes.
func runOneBlock(p *block.Product, shape kernel.Shape, nextPanel int) {
	if !p.Adjacent(p.B) {
		p.StripsOnStack()
		return
	}
	shape = block.ShapeFor(p.Kernels, shape, p.Type, p.M)
	p.Strips(&block.Layout{Shape: shape, BPanel: shape.Bytes, NextB: nextB(p.B, shape, p.K, nextPanel)})
}
