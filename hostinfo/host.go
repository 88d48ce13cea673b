// Package hostinfo describes the machine: its processor, caches and memory,
// and how much of them this process may really use.
package hostinfo

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
)

// Hardware is what stays the same across reboots and containers, and between
// like machines. Sizes are in bytes. A number that no source gave is 0, and
// such a text is empty.
type Hardware struct {
	Arch          string `json:"arch"` // as GOARCH
	CPU           string `json:"cpu"`  // the model's name
	PhysicalCores int    `json:"physical_cores"`
	LogicalCores  int    `json:"logical_cores"` // at least 1
	// EfficiencyCores counts the logical cores of a slower kind, if any.
	EfficiencyCores int `json:"efficiency_cores"`
	// The caches are those that one core of the fastest kind sees.
	L1        int64    `json:"l1"` // data only
	L2        int64    `json:"l2"`
	L3        int64    `json:"l3"`
	CacheLine int64    `json:"cache_line"`
	Vector    []string `json:"vector"` // instruction sets: "avx2", "fma", "neon", ...
	NUMANodes int      `json:"numa_nodes"`
}

// Environment is what may differ between two runs on the same hardware.
type Environment struct {
	// UsableCores is how many cores affinity and CPU quota leave; at least 1.
	UsableCores int `json:"usable_cores"`
	// CPUQuota is the tightest control group's quota in cores, or 0 for none.
	CPUQuota float64 `json:"cpu_quota"`
	// Memory is the machine's total. It is no part of the fingerprint, since
	// the kernel keeps a different share at each boot.
	Memory int64 `json:"memory"`
	// MemoryLimit is the tightest control group's limit, or 0 for none.
	MemoryLimit int64 `json:"memory_limit"`
	// AvailableMemory is what the process could take now, without swapping or
	// meeting a limit. It is 0 only where unknown.
	AvailableMemory int64 `json:"available_memory"`
	// VectorOff lists those of Vector that GODEBUG has switched off.
	VectorOff []string `json:"vector_off,omitempty"`
	// KernelSets lists the kernel sets that this process can run, from the
	// narrowest: "plain", "sse2", "avx2", "avx512", "neon".
	KernelSets []string `json:"kernel_sets,omitempty"`
	// PreferredKernelSet is the one that runs where no install has chosen another.
	PreferredKernelSet string `json:"preferred_kernel_set,omitempty"`
	OS                 string `json:"os"` // as GOOS
	OSVersion          string `json:"os_version"`
	GoVersion          string `json:"go_version"`
}

// Host is a machine as one process finds it.
type Host struct {
	// Fingerprint names the kind of machine: it is Hardware.Digest.
	Fingerprint string `json:"fingerprint"`
	Hardware
	Environment
}

// Digest returns 16 hexadecimal digits that depend on h alone. Stored
// measurements are filed under it, so its recipe must never change: a field
// that Hardware gains later stays out of it.
func (h Hardware) Digest() string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %d %d %d %d %d %d %d %q %d",
		h.Arch, digestName(h.CPU), h.PhysicalCores, h.LogicalCores, h.EfficiencyCores,
		h.L1, h.L2, h.L3, h.CacheLine, slices.Sorted(slices.Values(h.Vector)), h.NUMANodes))
	return hex.EncodeToString(sum[:8])
}

// Summary describes h in one line.
func (h Host) Summary() string {
	return fmt.Sprintf("%s, %d of %d cores, %s/%s", text(h.CPU), h.UsableCores, h.LogicalCores, h.OS, h.Arch)
}

// String describes h in aligned lines, with no newline after the last.
func (h Host) String() string {
	cores := fmt.Sprintf("%d usable; %s physical, %s logical", h.UsableCores, count(h.PhysicalCores), count(h.LogicalCores))
	if h.EfficiencyCores > 0 {
		cores += fmt.Sprintf(", %d of them efficiency cores", h.EfficiencyCores)
	}
	if h.CPUQuota > 0 {
		cores += fmt.Sprintf("; quota %.3g", h.CPUQuota)
	}
	memory := fmt.Sprintf("%s available; %s in all", size(h.AvailableMemory), size(h.Memory))
	if h.MemoryLimit > 0 {
		memory += "; limit " + size(h.MemoryLimit)
	}
	vector := "none"
	if len(h.Vector) > 0 {
		vector = strings.Join(h.Vector, " ")
	}
	if len(h.VectorOff) > 0 {
		vector += " (switched off: " + strings.Join(h.VectorOff, " ") + ")"
	}
	kernels := unknown
	if len(h.KernelSets) > 0 {
		kernels = strings.Join(h.KernelSets, " ") + " (preferred: " + h.PreferredKernelSet + ")"
	}
	var lines []string
	for _, row := range [][2]string{
		{"CPU", text(h.CPU)},
		{"Cores", cores},
		{"Caches", fmt.Sprintf("L1 %s, L2 %s, L3 %s, line %s", size(h.L1), size(h.L2), size(h.L3), size(h.CacheLine))},
		{"Vector", vector},
		{"Kernel sets", kernels},
		{"Memory", memory},
		{"NUMA nodes", count(h.NUMANodes)},
		{"System", strings.TrimSpace(h.OS + "/" + h.Arch + " " + h.OSVersion)},
		{"Go", h.GoVersion},
		{"Fingerprint", h.Fingerprint},
	} {
		lines = append(lines, fmt.Sprintf("%-12s %s", row[0], row[1]))
	}
	return strings.Join(lines, "\n")
}

const unknown = "unknown"

func text(s string) string {
	if s == "" {
		return unknown
	}
	return s
}

func count(n int) string {
	if n <= 0 {
		return unknown
	}
	return fmt.Sprint(n)
}

func size(bytes int64) string {
	if bytes <= 0 {
		return unknown
	}
	v, units := float64(bytes), []string{"B", "KiB", "MiB", "GiB", "TiB"}
	for v >= 1024 && len(units) > 1 {
		v, units = v/1024, units[1:]
	}
	return strings.TrimSuffix(fmt.Sprintf("%.1f", v), ".0") + " " + units[0]
}

// known returns the first positive value, or 0: sources say "unknown" with 0 or -1.
func known[T int | int64](values ...T) T {
	for _, v := range values {
		if v > 0 {
			return v
		}
	}
	return 0
}

// tighter returns the smaller of two limits, of which 0 means none.
func tighter[T int | int64 | float64](a, b T) T {
	if a <= 0 || (b > 0 && b < a) {
		return max(b, 0)
	}
	return a
}
