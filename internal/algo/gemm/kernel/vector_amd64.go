//go:build !purego

package kernel

import "golang.org/x/sys/cpu"

// vector is whether the assembly kernels can run.
var vector = cpu.X86.HasAVX2 && cpu.X86.HasFMA

//go:noescape
func linesVector(c *Copy)
