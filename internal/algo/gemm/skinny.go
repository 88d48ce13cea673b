package gemm

import "github.com/attune/attune/internal/run/machine"

// skinny reads the larger operand from memory once, in the order in which it
// lies. It packs an operand only if that is used more often than the parameter
// reuse allows, which for a thin product is the smaller one alone.
type skinny struct{}

func (skinny) arrange(j *job) bool {
	big, height := larger(&j.Product), j.Kernels.Tall.Rows(j.Type)
	inPlace := j.plan.reuse * height
	if j.Adjacent(j.B) && (max(j.M, j.N) <= inPlace || j.Adjacent(j.A) && j.K <= inPlace && j.bFitsIn(machine.L1())) {
		return direct{}.arrange(j)
	}
	if j.Adjacent(big) {
		inPlace = j.elements(j.plan.panelBytes) / j.plan.depth // one block of the smaller
		if j.M < j.N && j.plan.crowdsCache(big.Row) {
			inPlace = min(inPlace, j.fewRows())
		}
	} else if j.plan.crowdsCache(big.Col) {
		inPlace = j.plan.reuseAligned * height
	} else if j.M >= j.N {
		inPlace *= 2 // packing would have to transpose it
	}
	switch {
	case min(j.M, j.N) > inPlace:
		return j.packing(true)
	case j.turnToLarger():
		return j.packing(false)
	}
	return j.streamB()
}
