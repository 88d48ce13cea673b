//go:build !purego

package blas

import "github.com/attune/attune/internal/run/machine"

// vector is whether the assembly kernels can run.
var vector = machine.AVX2.RunsWithFMA()
