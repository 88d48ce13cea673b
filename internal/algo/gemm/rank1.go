package gemm

// rank1 adds outer products to C, a few at a time, in long runs along its rows.
// It is for a short k, where writing C is most of the work.
type rank1 struct{}

func (rank1) arrange(j *job) bool {
	if j.N == 1 && j.Adjacent(j.C.Transposed()) {
		j.transpose()
	}
	if !j.startLoops(j.Kernels.Flat, false, !j.Adjacent(j.B)) {
		return false
	}
	j.setDepth(j.plan.outer)
	j.setBlocks(j.n, j.m, j.elements(j.plan.panelBytes)/j.loops.KC)
	return j.fitLoops()
}
