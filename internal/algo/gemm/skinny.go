package gemm

import (
	"github.com/attune/attune/internal/algo/gemm/kernel"
	"github.com/attune/attune/internal/run/machine"
)

// skinny reads the larger operand from memory once, in the order in which it
// lies. It packs an operand only if that is used more often than the parameter
// reuse allows, which for a thin product is the smaller one alone.
type skinny struct{}

func (skinny) arrange(j *job) bool {
	big := larger(&j.Product)
	inPlace := j.plan.reuse * kernel.Tall.Rows(j.Type)
	if max(j.M, j.N) <= inPlace && j.Adjacent(j.B) {
		return direct{}.arrange(j)
	}
	if j.Adjacent(big) {
		inPlace = j.elements(j.plan.panelBytes) / j.plan.depth // one block of the smaller
	} else if big.Col%2048 == 0 {
		inPlace /= 2 // its rows evict each other from the first-level cache
	}
	if min(j.M, j.N) > inPlace {
		return j.packing(true)
	}
	if j.turnToLarger() {
		return j.packing(false)
	}
	if !j.startLoops(j.plan.shape(&j.Product), true, false) {
		return false
	}
	j.streamB(j.plan.streams)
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
	// With few rows C is cheap to revisit, and the hardware prefetches few
	// streams better than many.
	j.setDepth(min(rows, max(8, 4*j.m)))
	mc := min(j.m, 256)
	no := j.elements(machine.L2()/2) / mc
	if j.m <= j.loops.Shape.Rows(j.Type) {
		j.setBlocks(no, mc, no)
		j.loops.NextB = j.loops.Shape.Bytes()
		return
	}
	// The strips share a small block of B, and meanwhile prefetch the next.
	j.setBlocks(no, mc, j.elements(machine.L1()/4)/j.loops.KC)
	j.loops.NextB = j.loops.NC * j.Type.Size()
}
