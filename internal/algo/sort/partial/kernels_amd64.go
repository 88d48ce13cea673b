//go:build !purego

package partial

import "golang.org/x/sys/cpu"

// kernelFor returns the kernel for numbers of 4 or 8 bytes, or nil.
func kernelFor(bytes uintptr, float bool) skipKernel {
	switch {
	case !cpu.X86.HasAVX2:
		return nil
	case float && bytes == 4:
		return skipFloat32
	case float:
		return skipFloat64
	case bytes == 4:
		return skipInt32
	}
	return skipInt64
}
