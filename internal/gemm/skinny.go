package gemm

import (
	"github.com/attune/attune/internal/cache"
)

// skinny packs only the smaller operand, and reads the larger once, where it
// lies and in the order in which it lies.
func skinny(j *job) bool {
	if j.turnToLarger() {
		return j.packing(false)
	}
	if !j.startLoops(j.plan.shape(), true, false) {
		return false
	}
	j.streamB(j.plan.values[parStreams])
	return j.fitLoops()
}

// turnToLarger transposes the product if that gives the larger operand rows of
// adjacent elements. It reports whether that operand is then A.
func (j *job) turnToLarger() (isA bool) {
	isA, v := j.M >= j.N, j.B
	if isA {
		v = j.A
	}
	if j.Adjacent(v) {
		return isA
	}
	j.transpose()
	return !isA
}

// streamB sets blocks that keep C in the second-level cache while a few rows of
// B at a time pass by.
func (j *job) streamB(rows int) {
	j.setDepth(rows)
	mc := min(j.m, 256)
	no := j.elements(cache.L2()/2) / mc
	if j.m <= j.loops.Shape.Rows(j.Type) {
		j.setBlocks(no, mc, no)
		j.loops.NextB = j.loops.Shape.Bytes()
		return
	}
	// The strips share a small block of B, and meanwhile prefetch the next.
	j.setBlocks(no, mc, j.elements(cache.L1()/4)/j.loops.KC)
	j.loops.NextB = j.loops.NC * j.Type.Size()
}
