package gemm

import (
	"github.com/attune/attune/internal/algo/gemm/block"
	"github.com/attune/attune/internal/algo/gemm/kernel"
	"github.com/attune/attune/internal/run/call"
)

// On gives the plan any kernel set, even one that no configuration can name.
func (plan *Plan) On(set *kernel.Set) *Plan {
	plan.kernels = set
	return plan
}

// PackFor is Pack with a given plan. That must split by any side.
func PackFor[T Scalar](plan *Plan, tb Transpose, b *Matrix[T], o *call.Options) Packed {
	return pack(kernel.TypeOf[T](), tb, operandOf(b), o, func(*block.Product, *call.Options) *Plan { return plan })
}
