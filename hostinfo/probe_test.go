package hostinfo

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/klauspost/cpuid/v2"
)

const (
	mib = 1 << 20
	gib = 1 << 30
)

type files map[string]string

// server has 4 cores of 2 threads on 2 nodes, and 12 of its 16 GiB free.
func server() files {
	f := files{
		"proc/meminfo":                   "MemTotal: 16777216 kB\nMemFree: 1024 kB\nMemAvailable: 12582912 kB",
		"proc/cpuinfo":                   "processor\t: 0\nmodel name\t: Fake   CPU 9000\n",
		cpuDir + "/online":               "0-7",
		"sys/devices/system/node/online": "0-1",
	}
	for id := range 8 {
		f[coreDir(id)+"/topology/thread_siblings_list"] = fmt.Sprintf("%d,%d", id%4, id%4+4)
		for i, c := range [][3]string{{"1", "Data", "48K"}, {"1", "Instruction", "32K"}, {"2", "Unified", "2048K"}, {"3", "Unified", "30M"}} {
			dir := fmt.Sprintf("%s/cache/index%d/", coreDir(id), i)
			f[dir+"level"], f[dir+"type"], f[dir+"size"], f[dir+"coherency_line_size"] = c[0], c[1], c[2], "64"
		}
	}
	return f
}

func fakeLinux(t *testing.T, layers ...files) system {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("gopsutil reads a proc tree only on Linux")
	}
	root, all := t.TempDir(), files{}
	for _, f := range layers {
		maps.Copy(all, f)
	}
	for name, content := range all {
		name = filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(content+"\n"), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	s := system{os: "linux", arch: "amd64", root: tree(root), affinity: 8}
	s.cpuid.Cache.L1D, s.cpuid.Cache.L2, s.cpuid.Cache.L3 = -1, -1, -1
	return s
}

func TestLinuxHardware(t *testing.T) {
	h := fakeLinux(t, server()).probe()
	want := Hardware{Arch: "amd64", CPU: "Fake CPU 9000", PhysicalCores: 4, LogicalCores: 8,
		L1: 48 << 10, L2: 2 * mib, L3: 30 * mib, CacheLine: 64, NUMANodes: 2}
	if diff := cmp.Diff(want, h.Hardware); diff != "" {
		t.Error(diff)
	}
	// Databases are filed under this.
	if h.Fingerprint != "f780141db2677feb" {
		t.Errorf("the recipe of the fingerprint has changed: %s", h.Fingerprint)
	}
	for _, line := range []string{"8 usable; 4 physical, 8 logical", "L1 48 KiB, L2 2 MiB, L3 30 MiB, line 64 B", "12 GiB available; 16 GiB in all"} {
		if !strings.Contains(h.String(), line) {
			t.Errorf("no %q in\n%s", line, h)
		}
	}
	if other := fakeLinux(t, server(), files{coreDir(0) + "/cache/index3/size": "60M"}).probe(); other.Fingerprint == h.Fingerprint {
		t.Error("another cache, yet the same fingerprint")
	}
}

func TestLimits(t *testing.T) {
	const (
		v2    = "30 20 0:26 / /sys/fs/cgroup rw shared:4 - cgroup2 cgroup2 rw"
		mount = "proc/self/mountinfo"
		own   = "proc/self/cgroup"
		top   = "sys/fs/cgroup/"
	)
	v1 := func(root string) string {
		return "31 20 0:27 " + root + " /sys/fs/cgroup/cpu,cpuacct rw - cgroup cgroup rw,cpu,cpuacct\n" +
			"32 20 0:28 " + root + " /sys/fs/cgroup/memory rw - cgroup cgroup rw,memory"
	}
	bare := fakeLinux(t, server()).probe()
	for name, c := range map[string]struct {
		files            files
		affinity, cores  int
		limit, available int64
	}{
		"affinity": {nil, 3, 3, 0, 12 * gib},
		"v2 unlimited": {files{mount: v2, own: "0::/a", top + "a/cpu.max": "max 100000", top + "a/memory.max": "max"},
			8, 8, 0, 12 * gib},
		"v2 container": {files{mount: v2, own: "0::/", top + "cpu.max": "150000 100000", top + "memory.max": "536870912",
			top + "memory.current": "314572800", top + "memory.stat": "active_file 5\ninactive_file 209715200"},
			8, 2, 512 * mib, 412 * mib},
		"v2 nested, the parent nearly full": {files{mount: v2, own: "0::/a/b/c",
			top + "a/cpu.max": "300000 100000", top + "a/b/c/cpu.max": "600000 100000",
			top + "a/memory.max": "4294967296", top + "a/memory.current": "3221225472", top + "a/b/memory.high": "2147483648"},
			8, 3, 2 * gib, gib},
		"v2 small quota, over its limit": {files{mount: v2, own: "0::/", top + "cpu.max": "10000 100000",
			top + "memory.max": "1048576", top + "memory.current": "2097152"}, 8, 1, mib, 1},
		"affinity below the quota": {files{mount: v2, own: "0::/", top + "cpu.max": "400000 100000"}, 2, 2, 0, 12 * gib},
		"v1 unlimited": {files{mount: v1("/"), own: "4:memory:/\n2:cpu,cpuacct:/", top + "cpu,cpuacct/cpu.cfs_quota_us": "-1",
			top + "cpu,cpuacct/cpu.cfs_period_us": "100000", top + "memory/memory.limit_in_bytes": "9223372036854771712"},
			8, 8, 0, 12 * gib},
		"v1 own group mounted as the top": {files{mount: v1("/docker/x"), own: "4:memory:/docker/x/job\n2:cpu,cpuacct:/docker/x",
			top + "cpu,cpuacct/cpu.cfs_quota_us": "200000", top + "cpu,cpuacct/cpu.cfs_period_us": "50000",
			top + "memory/job/memory.limit_in_bytes": "1073741824", top + "memory/job/memory.usage_in_bytes": "536870912"},
			8, 4, gib, 512 * mib},
		"v1 limit on a hidden ancestor": {files{mount: v1("/pod/x"), own: "4:memory:/pod/x",
			top + "memory/memory.stat": "hierarchical_memory_limit 1073741824"}, 8, 8, gib, gib},
		"limit above the machine": {files{mount: v2, own: "0::/", top + "memory.max": "68719476736", top + "cpu.max": "6400000 100000"},
			8, 8, 64 * gib, 12 * gib},
		"garbage": {files{mount: v2 + "\nx - y", own: "0::/\n::\nz", top + "cpu.max": "5 0", top + "memory.max": "lots"}, 8, 8, 0, 12 * gib},
	} {
		s := fakeLinux(t, server(), c.files)
		s.affinity = c.affinity
		h := s.probe()
		if h.UsableCores != c.cores || h.MemoryLimit != c.limit || h.AvailableMemory != c.available {
			t.Errorf("%s: %d cores, limit %d, available %d; want %d, %d, %d", name,
				h.UsableCores, h.MemoryLimit, h.AvailableMemory, c.cores, c.limit, c.available)
		}
		if h.Fingerprint != bare.Fingerprint {
			t.Errorf("%s changes the fingerprint", name)
		}
	}
}

func TestUnknownFallsToTheNextSource(t *testing.T) {
	s := fakeLinux(t)
	s.affinity = 0
	h := s.probe()
	if h.L1 != 0 || h.L2 != 0 || h.L3 != 0 || h.UsableCores != 1 || h.LogicalCores != 1 || !strings.Contains(h.String(), "L2 unknown") {
		t.Errorf("with no source at all:\n%s", h)
	}
	s.cpuid.Cache.L2, s.cpuid.PhysicalCores, s.cpuid.LogicalCores = mib, 2, 4
	h = s.probe()
	if h.L2 != mib || h.PhysicalCores != 2 || h.LogicalCores != 4 {
		t.Errorf("with CPUID alone:\n%s", h)
	}
}

func TestTwoKindsOfCore(t *testing.T) {
	arm := files{coreDir(0) + "/cache/index2/size": "128K"}
	for id, capacity := range []string{"400", "400", "1000", "1024", "1024", "1024", "1024", "1024"} {
		arm[coreDir(id)+"/cpu_capacity"] = capacity
	}
	for _, f := range []files{arm, {"sys/devices/cpu_atom/cpus": "6-7"}} {
		if h := fakeLinux(t, server(), f).probe(); h.EfficiencyCores != 2 || h.L2 != 2*mib {
			t.Errorf("want 2 efficiency cores, and the others' L2:\n%s", h)
		}
	}
}

func TestArmCoresHaveNamesAndKeepTheirFingerprints(t *testing.T) {
	for part, want := range map[string]struct{ name, filedAs string }{
		"0xd40": {"Neoverse-V1", "Neoverse-V1"},
		"0xd4f": {"Neoverse-V2", "Undefined"},
		"0xdfe": {"Arm part 0xdfe", "Undefined"},
	} {
		s := fakeLinux(t, server(), files{"proc/cpuinfo": "processor\t: 0\nBogoMIPS\t: 2000.00\nCPU implementer\t: 0x41\n" +
			"CPU architecture: 8\nCPU variant\t: 0x0\nCPU part\t: " + part + "\nCPU revision\t: 1\n"})
		s.arch = "arm64"
		h := s.probe()
		released := sha256.Sum256(fmt.Appendf(nil, `"arm64" %q 4 8 0 49152 2097152 31457280 64 [] 2`, want.filedAs))
		if h.CPU != want.name || h.Fingerprint != hex.EncodeToString(released[:8]) {
			t.Errorf("part %s is %q with the fingerprint %s, want %q and %x", part, h.CPU, h.Fingerprint, want.name, released[:8])
		}
	}
}

func TestAppleChip(t *testing.T) {
	s := system{os: "darwin", arch: "arm64", root: "/", affinity: 10, cpuid: cpuid.CPUInfo{BrandName: "Apple M1 Pro"}}
	s.cpuid.Enable(cpuid.ASIMD)
	s.sysctl = func(name string) int64 {
		return map[string]int64{
			"hw.physicalcpu_max": 10, "hw.logicalcpu_max": 10, "hw.perflevel1.logicalcpu_max": 2, "hw.cachelinesize": 128,
			"hw.l1dcachesize": 64 << 10, "hw.l2cachesize": 4 * mib,
			"hw.perflevel0.l1dcachesize": 128 << 10, "hw.perflevel0.l2cachesize": 12 * mib,
		}[name]
	}
	want := Hardware{Arch: "arm64", CPU: "Apple M1 Pro", PhysicalCores: 10, LogicalCores: 10, EfficiencyCores: 2,
		L1: 128 << 10, L2: 12 * mib, CacheLine: 128, Vector: []string{"neon"}, NUMANodes: 1}
	if diff := cmp.Diff(want, s.probe().Hardware); diff != "" {
		t.Error(diff)
	}
}

func TestThisMachine(t *testing.T) {
	h := Probe()
	if h.UsableCores < 1 || h.UsableCores > runtime.NumCPU() || h.AvailableMemory <= 0 || h.AvailableMemory > h.Memory {
		t.Errorf("implausible:\n%s", h)
	}
	if !slices.Contains(h.KernelSets, h.PreferredKernelSet) || !strings.Contains(h.String(), "(preferred: "+h.PreferredKernelSet+")") {
		t.Errorf("the preferred set %q is not named among those that run:\n%s", h.PreferredKernelSet, h)
	}
	b, err := json.Marshal(h)
	if err != nil {
		t.Fatal(err)
	}
	var back Host
	if err := json.Unmarshal(b, &back); err != nil || !cmp.Equal(h, back) || back.Digest() != Probe().Fingerprint {
		t.Errorf("JSON %s reads back as %+v, %v", b, back, err)
	}
	t.Log("\n", h)
}

const cpuDir = "sys/devices/system/cpu"

func coreDir(id int) string { return fmt.Sprintf("%s/cpu%d", cpuDir, id) }
