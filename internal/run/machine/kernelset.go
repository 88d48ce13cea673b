package machine

import (
	"runtime"

	"golang.org/x/sys/cpu"
)

// A KernelSet names the instructions in which a table of kernels is written.
// Packages with kernels index their tables by it.
type KernelSet uint8

// The kernel sets. Of those that run on one processor, a later one is faster.
const (
	Plain KernelSet = iota // Go
	SSE2
	AVX2
	NEON
	// KernelSets is their number.
	KernelSets
)

// Runs reports whether the set is built in, and the processor has its
// instructions, and GODEBUG has not switched them off.
func (s KernelSet) Runs() bool {
	switch s {
	case SSE2:
		return assembly && runtime.GOARCH == "amd64" // every one has it
	case AVX2:
		return assembly && runtime.GOARCH == "amd64" && cpu.X86.HasAVX2 && cpu.X86.HasPOPCNT
	case NEON:
		return assembly && runtime.GOARCH == "arm64" // Go supports none without it
	}
	return s == Plain
}

// RunsWithFMA is Runs for kernels that also use fused multiply-adds, which some
// hypervisors hide while they offer AVX2.
func (s KernelSet) RunsWithFMA() bool { return s.Runs() && (s != AVX2 || cpu.X86.HasFMA) }

// Fastest returns the last set that runs, as judged by Runs or RunsWithFMA.
func Fastest(runs func(KernelSet) bool) KernelSet {
	s := KernelSets - 1
	for !runs(s) {
		s--
	}
	return s
}

// Vector names the processor's vector instructions, without those that GODEBUG
// has switched off. Stored predictors hold these names.
func Vector() (names []string) {
	for _, set := range [...]struct {
		name   string
		usable bool
	}{
		{"sse2", cpu.X86.HasSSE2}, {"sse4.2", cpu.X86.HasSSE42}, {"avx", cpu.X86.HasAVX}, {"avx2", cpu.X86.HasAVX2},
		{"fma", cpu.X86.HasFMA}, {"avx512", cpu.X86.HasAVX512F}, {"neon", cpu.ARM64.HasASIMD}, {"sve", cpu.ARM64.HasSVE},
	} {
		if set.usable {
			names = append(names, set.name)
		}
	}
	return names
}
