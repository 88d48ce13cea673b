//go:build !purego

package vec

import "golang.org/x/sys/cpu"

// vector says whether the assembly kernels are in use.
var vector = cpu.X86.HasAVX2 && cpu.X86.HasFMA
