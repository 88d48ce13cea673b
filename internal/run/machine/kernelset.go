package machine

import (
	"runtime"

	"golang.org/x/sys/cpu"
)

// A KernelSet names the instructions in which a table of kernels is written.
// Packages with kernels index their tables by it.
type KernelSet uint8

// The kernel sets. Of those that run on one processor, a later one is wider.
const (
	Plain KernelSet = iota // Go
	SSE2
	AVX2
	AVX512 // F, VL, DQ and BW
	NEON
	// KernelSets is their number.
	KernelSets
)

// String returns the set's name, as configurations hold it.
func (s KernelSet) String() string {
	return [...]string{Plain: "plain", SSE2: "sse2", AVX2: "avx2", AVX512: "avx512", NEON: "neon"}[s]
}

// Runs reports whether the set is built in, and the processor has its
// instructions, and GODEBUG has not switched them off.
func (s KernelSet) Runs() bool {
	switch s {
	case SSE2:
		return assembly && runtime.GOARCH == "amd64" // every one has it
	case AVX2:
		return assembly && runtime.GOARCH == "amd64" && cpu.X86.HasAVX2 && cpu.X86.HasPOPCNT
	case AVX512: // its kernels may use those of AVX2, so switching that off covers both
		return AVX2.RunsWithFMA() && cpu.X86.HasBMI2 &&
			cpu.X86.HasAVX512F && cpu.X86.HasAVX512VL && cpu.X86.HasAVX512DQ && cpu.X86.HasAVX512BW
	case NEON:
		return assembly && runtime.GOARCH == "arm64" // Go supports none without it
	}
	return s == Plain
}

// RunsWithFMA is Runs for kernels that also use fused multiply-adds, which some
// hypervisors hide while they offer AVX2.
func (s KernelSet) RunsWithFMA() bool { return s.Runs() && (s != AVX2 || cpu.X86.HasFMA) }

// Preferred returns the set to use where no measurement says otherwise: the last
// that runs, as judged by Runs or RunsWithFMA, and does not lower the clock.
func Preferred(runs func(KernelSet) bool) KernelSet {
	s := KernelSets - 1
	for !runs(s) || s.lowersClock() {
		s--
	}
	return s
}

// lowersClock reports whether the set slows the whole core for a while. AVX-512
// does on Skylake, Cascade Lake and Cooper Lake, which are the processors that
// have it without VBMI2.
func (s KernelSet) lowersClock() bool { return s == AVX512 && !cpu.X86.HasAVX512VBMI2 }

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
