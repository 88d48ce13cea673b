// Package sets lists the kernel sets of matrix multiplication.
package sets

import (
	"github.com/attune/attune/internal/algo/gemm/kernel"
	"github.com/attune/attune/internal/run/machine"
)

// A table holds the kernels of every set that can run in this build.
type table [machine.KernelSets]*kernel.Set

// inUse is an index, and no pointer, so that start-up does not refer to the
// kernels: the linker drops them from a program that multiplies no matrices.
var inUse = machine.Preferred(func(s machine.KernelSet) bool { return s != machine.AVX512 && s.RunsWithFMA() })

// InUse returns the fastest set that runs here.
func InUse() *kernel.Set { return sets[inUse] }
