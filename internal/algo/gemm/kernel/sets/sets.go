// Package sets lists the kernel sets of matrix multiplication.
package sets

import (
	"github.com/attune/attune/internal/algo/gemm/kernel"
	"github.com/attune/attune/internal/run/machine"
)

// A table holds the kernels of every set that can run in this build.
type table [machine.KernelSets]*kernel.Set

// preferred is an index, and no pointer, so that start-up does not refer to the
// kernels: the linker drops them from a program that multiplies no matrices.
var preferred = machine.Preferred(machine.KernelSet.RunsWithFMA)

// Preferred returns the set to use where no measurement says otherwise.
func Preferred() *kernel.Set { return sets[preferred] }

// Of returns the named set if it runs here, and else the preferred one.
func Of(name machine.KernelSet) *kernel.Set {
	if !name.RunsWithFMA() {
		return Preferred()
	}
	return sets[name]
}

// Strips returns the kernels that update a strip of T. The compiler keeps one case,
// and the linker drops the other types' kernels.
func Strips[T kernel.Scalar]() *kernel.Strips {
	switch kernel.TypeOf[T]() {
	case kernel.Float32:
		return &stripsFloat32
	case kernel.Float64:
		return &stripsFloat64
	case kernel.Complex64:
		return &stripsComplex64
	}
	return &stripsComplex128
}
