//go:build !purego

package kernel

import (
	"github.com/attune/attune/internal/algo/sort/numbers/kernel/avx2"
	"github.com/attune/attune/internal/algo/sort/numbers/kernel/avx512"
	"github.com/attune/attune/internal/run/machine"
)

var sets = table{
	machine.AVX2:   &avx2.Set,
	machine.AVX512: &avx512.Set,
}
