package gemm

import "github.com/attune/attune/internal/algo/gemm/block"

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

// setsFor returns over how many sets of the first-level cache the rows of a
// matrix spread. On every processor that we know, the sets repeat after a page.
func setsFor(stride int) int {
	const page, line = 4096, 64
	return page / min(max(stride&-stride, line), page)
}

// crowdsCache reports whether rows with this stride leave room for fewer streams than usual.
func (plan *Plan) crowdsCache(stride int) bool { return plan.ways*setsFor(stride) < plan.streams }

// streamB keeps C in the second-level cache while a few rows of B at a time pass
// by. It reports whether that is applicable.
func (j *job) streamB() bool {
	const (
		// Down to 64, this moves speed by under 1%.
		mostRows = 256
		// The copies of C cost about two of its updates, and so need many.
		leastUpdates = 16
	)
	plan, l := j.plan, &j.loops
	*l = block.Loops{Shape: block.ShapeFor(j.Kernels, plan.shape(&j.Product), j.Type, j.M), PackA: true, NextB: plan.ahead}
	deepK, streams := j.deepK(), plan.streams
	if j.M <= l.Shape.Rows(j.Type) {
		// One strip waits for memory alone, and its C is cheap to revisit. So it
		// gets whole rows of B, and no more of them than the cache can hold.
		deepK, streams = plan.deepStream*j.M, min(streams, plan.ways*setsFor(j.B.Row))
	}
	if !j.split(l.Shape, plan.rows, deepK) {
		return false
	}
	// The hardware prefetches few streams better than many.
	j.setDepth(min(streams, plan.rowStreams*(min(j.m, streams)+1)))
	// Rows of C in a few sets would evict each other, and those of B.
	l.PackC = setsFor(j.C.Row) < plan.ways && j.k >= leastUpdates*l.KC
	mc := min(j.m, mostRows)
	no := j.elements(plan.streamCBytes) / mc
	nc := no
	if j.m > l.Shape.Rows(j.Type) {
		nc = j.elements(plan.streamBBytes) / l.KC // which the strips share
	}
	j.setBlocks(no, mc, nc)
	return j.fitLoops()
}
