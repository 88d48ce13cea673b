package gemm

import "github.com/attune/attune/internal/run/machine"

// packed copies blocks of both operands into the order in which the kernel reads
// them. Its speed depends least on strides and transpositions.
type packed struct{}

func (packed) arrange(j *job) bool { return j.packing(true) }

// packB packs only B, and reads A where it lies.
type packB struct{}

func (packB) arrange(j *job) bool { return j.packing(false) }

// isLopsided reports whether one operand is so much larger than the other that
// only the traffic of that one counts.
func (j *job) isLopsided() bool { return max(j.M, j.N)/j.plan.reuse > min(j.M, j.N) }

// fewRows returns the most rows of A for which it pays to transpose C and not B.
func (j *job) fewRows() int { return 2 * j.plan.reuse * j.Kernels.Tall.Rows(j.Type) }

func (j *job) packing(packA bool) bool {
	// Transposing a B from beyond the cache for a few rows would take most of the
	// time. Turned round, the product reads it where it lies.
	if !j.Adjacent(j.B) && !j.transposed && j.M < j.N && j.M <= j.fewRows() && j.isLopsided() && !j.bFitsIn(machine.L2()) {
		j.transpose()
		packA = false
	}
	if !j.startLoops(j.plan.shape(&j.Product), packA, true) {
		return false
	}
	j.keepB()
	return j.fitLoops()
}
