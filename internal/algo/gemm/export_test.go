package gemm

import "github.com/attune/attune/internal/algo/gemm/kernel"

// On gives the plan any kernel set, even one that no configuration can name.
func (plan *Plan) On(set *kernel.Set) *Plan {
	plan.kernels = set
	return plan
}
