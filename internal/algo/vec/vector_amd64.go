//go:build !purego

package vec

import "github.com/attune/attune/internal/run/machine"

// vector says whether the assembly kernels are in use.
var vector = machine.AVX2.RunsWithFMA()
