package main

import "golang.org/x/sys/cpu"

// widestFMA returns the bytes of the widest vector, and a loop that runs so many
// steps of 12 independent fused multiply-adds on it, or nil.
func widestFMA() (int, func(steps int)) {
	switch {
	case cpu.X86.HasAVX512F:
		return 64, fma512
	case cpu.X86.HasAVX2 && cpu.X86.HasFMA:
		return 32, fma256
	}
	return 0, nil
}

func fma256(steps int)
func fma512(steps int)
