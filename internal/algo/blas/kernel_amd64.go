//go:build !purego

package blas

import "golang.org/x/sys/cpu"

// vector is whether the assembly kernels can run.
var vector = cpu.X86.HasAVX2 && cpu.X86.HasFMA
