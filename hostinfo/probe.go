package hostinfo

import (
	"cmp"
	"context"
	"math"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/klauspost/cpuid/v2"
	"github.com/shirou/gopsutil/v3/common"
	pscpu "github.com/shirou/gopsutil/v3/cpu"
	"github.com/shirou/gopsutil/v3/host"
	"github.com/shirou/gopsutil/v3/mem"

	"github.com/attune/attune/internal/run/machine"
)

// Probe describes the machine that it runs on. It never fails: what no source
// tells is left at zero.
func Probe() Host {
	return system{
		os: runtime.GOOS, arch: runtime.GOARCH, root: "/",
		cpuid: cpuid.CPU, affinity: runtime.NumCPU(), sysctl: machine.Sysctl,
	}.probe()
}

// system holds the sources of a probe, so that tests can stand in for other machines.
type system struct {
	os, arch string
	root     tree // holds proc and sys
	cpuid    cpuid.CPUInfo
	affinity int                     // logical cores that the process may run on
	sysctl   func(name string) int64 // 0 where unknown
}

func (s system) probe() Host {
	ctx := context.WithValue(context.Background(), common.EnvKey, common.EnvMap{
		common.HostProcEnvKey: filepath.Join(string(s.root), "proc"),
		common.HostSysEnvKey:  filepath.Join(string(s.root), "sys"),
		common.HostEtcEnvKey:  filepath.Join(string(s.root), "etc"),
	})
	h := Host{Hardware: s.hardware(ctx), Environment: s.environment(ctx)}
	h.Vector, h.VectorOff = s.vector()
	h.KernelSets, h.PreferredKernelSet = kernelSets()
	h.UsableCores = min(h.UsableCores, h.LogicalCores)
	h.Fingerprint = h.Digest()
	return h
}

// hardware asks the operating system first: the CPUID instruction answers for
// whichever core it happens to run on, and counts one socket only.
func (s system) hardware(ctx context.Context) Hardware {
	var h Hardware
	switch s.os {
	case "linux":
		h = Hardware(machine.Tree(s.root).Hardware())
	case "darwin":
		h = Hardware(machine.Darwin(s.sysctl))
	default:
		h.PhysicalCores, _ = pscpu.CountsWithContext(ctx, false)
		h.LogicalCores, _ = pscpu.CountsWithContext(ctx, true)
	}
	h.Arch = s.arch
	h.CPU = s.modelName(ctx)
	h.LogicalCores = known(h.LogicalCores, max(s.cpuid.LogicalCores, s.affinity), 1)
	h.PhysicalCores = min(known(h.PhysicalCores, s.cpuid.PhysicalCores), h.LogicalCores)
	h.L1 = known(h.L1, int64(s.cpuid.Cache.L1D))
	h.L2 = known(h.L2, int64(s.cpuid.Cache.L2))
	h.L3 = known(h.L3, int64(s.cpuid.Cache.L3))
	h.CacheLine = known(h.CacheLine, int64(s.cpuid.CacheLine))
	return h
}

func (s system) modelName(ctx context.Context) string {
	name := s.cpuid.BrandName
	if name == "" {
		if cores, _ := pscpu.InfoWithContext(ctx); len(cores) > 0 {
			name = cmp.Or(cores[0].ModelName, cores[0].VendorID)
			if name == undefinedCore {
				name = newerCoreName(cores[0].Model)
			}
		}
	}
	return strings.Join(strings.Fields(name), " ")
}

// vector returns the instruction sets that the processor has, and those of
// them that the Go runtime was told not to use. The first go into the
// fingerprint: a set that is added here gives the hosts that have it a new one.
func (s system) vector() (has, off []string) {
	for _, set := range []struct {
		name    string
		feature cpuid.FeatureID
	}{
		{"sse2", cpuid.SSE2},
		{"sse4.2", cpuid.SSE42},
		{"avx", cpuid.AVX},
		{"avx2", cpuid.AVX2},
		{"fma", cpuid.FMA3},
		{"avx512", cpuid.AVX512F},
		{"neon", cpuid.ASIMD},
		{"sve", cpuid.SVE},
	} {
		if !s.cpuid.Has(set.feature) {
			continue
		}
		has = append(has, set.name)
		if !slices.Contains(machine.Vector(), set.name) && s.arch == runtime.GOARCH {
			off = append(off, set.name)
		}
	}
	return has, off
}

// kernelSets names the sets that run in this process, and the preferred one.
func kernelSets() (all []string, preferred string) {
	for set := range machine.KernelSets {
		if set.Runs() {
			all = append(all, set.String())
		}
	}
	return all, machine.Preferred(machine.KernelSet.Runs).String()
}

func (s system) environment(ctx context.Context) Environment {
	e := Environment{OS: s.os, GoVersion: runtime.Version(), UsableCores: known(s.affinity, 1)}
	if platform, _, version, err := host.PlatformInformationWithContext(ctx); err == nil {
		e.OSVersion = strings.TrimSpace(platform + " " + version)
	}
	if m, err := mem.VirtualMemoryWithContext(ctx); err == nil {
		e.Memory, e.AvailableMemory = int64(m.Total), int64(m.Available)
	}
	if s.os != "linux" {
		return e
	}
	limits := s.root.limits()
	e.CPUQuota, e.MemoryLimit = limits.cores, limits.memory
	e.UsableCores = tighter(e.UsableCores, int(math.Ceil(limits.cores)))
	e.AvailableMemory = tighter(e.AvailableMemory, limits.headroom)
	return e
}
