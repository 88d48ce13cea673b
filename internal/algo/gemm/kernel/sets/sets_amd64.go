//go:build !purego

package sets

import (
	"github.com/attune/attune/internal/algo/gemm/kernel"
	"github.com/attune/attune/internal/algo/gemm/kernel/avx2"
	"github.com/attune/attune/internal/algo/gemm/kernel/avx512"
	"github.com/attune/attune/internal/algo/gemm/kernel/sse2"
	"github.com/attune/attune/internal/run/machine"
)

var sets = table{
	machine.Plain:  &kernel.Plain,
	machine.SSE2:   &sse2.Set,
	machine.AVX2:   &avx2.Set,
	machine.AVX512: &avx512.Set,
}
