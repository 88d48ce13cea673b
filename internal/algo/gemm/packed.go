package gemm

// packed copies blocks of both operands into the order in which the kernel reads
// them. Its speed depends least on strides and transpositions.
type packed struct{}

func (packed) arrange(j *job) bool { return j.packing(true) }

// packB packs only B, and reads A where it lies.
type packB struct{}

func (packB) arrange(j *job) bool { return j.packing(false) }

func (j *job) packing(packA bool) bool {
	if !j.startLoops(j.plan.shape(&j.Product), packA, true) {
		return false
	}
	j.keepB()
	return j.fitLoops()
}
