package machine

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestUnknownSizesGetCommonOnes(t *testing.T) {
	for _, c := range []struct{ found, want cacheSizes }{
		{cacheSizes{0, -1, 0}, cacheSizes{32 << 10, 512 << 10, 8 << 20}},
		{cacheSizes{48 << 10, 2 << 20, 96 << 20}, cacheSizes{48 << 10, 2 << 20, 96 << 20}},
		{cacheSizes{128 << 10, 16 << 20, 0}, cacheSizes{128 << 10, 16 << 20, 16 << 20}},
	} {
		if got := completeCaches(c.found); got != c.want {
			t.Errorf("completeCaches(%v) = %v, want %v", c.found, got, c.want)
		}
	}
}

func TestProcessorAndSystemAgreeOnCaches(t *testing.T) {
	asked, hybrid := processorCaches()
	h := Here()
	if asked[0] == 0 || h.L1 == 0 || hybrid {
		t.Skip("needs two sources of cache sizes, and cores of one kind")
	}
	if int64(L1()) != h.L1 || int64(L2()) != h.L2 {
		t.Errorf("the processor says %d and %d bytes, the system %d and %d", L1(), L2(), h.L1, h.L2)
	}
}

func TestSystemTellsWhatTheProcessorDoesNot(t *testing.T) {
	asked, hybrid := processorCaches()
	h := Here()
	if asked[0] > 0 && !hybrid || h.L1 == 0 {
		t.Skip("needs a processor that does not tell its caches, and a system that does")
	}
	if int64(L1()) != h.L1 || int64(L2()) > h.L2 {
		t.Errorf("the library uses %d and %d bytes, the system says %d and %d", L1(), L2(), h.L1, h.L2)
	}
}

// cores describes a run of like cores in a sysfs tree.
type cores struct {
	count, threads int // physical cores, and the threads of each
	capacity       int // 0 for no such file
	l1, l2, l3     string
	sharingL2      int // cores
	atom           bool
}

// writeTree lays out a sysfs tree as Linux does, with the cores numbered in order.
func writeTree(t *testing.T, kinds ...cores) Tree {
	root := t.TempDir()
	write := func(name string, content any) {
		name = filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, fmt.Appendln(nil, content), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	first := 0
	for _, k := range kinds {
		group := func(id, size int) string {
			from := id - (id-first)%size
			return fmt.Sprintf("%d-%d", from, from+size-1)
		}
		for id := first; id < first+k.count*k.threads; id++ {
			write(coreDir(id)+"/topology/thread_siblings_list", group(id, k.threads))
			if k.capacity > 0 {
				write(coreDir(id)+"/cpu_capacity", k.capacity)
			}
			if id > first { // one core of each kind shows which of them is read
				continue
			}
			caches := [][3]string{{"1", "Data", k.l1}, {"1", "Instruction", "192K"}, {"2", "Unified", k.l2}, {"3", "Unified", k.l3}}
			for i, c := range slices.DeleteFunc(caches, func(c [3]string) bool { return c[2] == "" }) {
				dir := fmt.Sprintf("%s/cache/index%d/", coreDir(id), i)
				write(dir+"level", c[0])
				write(dir+"type", c[1])
				write(dir+"size", c[2])
				if c[0] == "2" {
					write(dir+"shared_cpu_list", group(id, k.sharingL2*k.threads))
				}
			}
		}
		if k.atom {
			write(atomList, group(first, k.count))
		}
		first += k.count * k.threads
	}
	write(cpuDir+"/online", fmt.Sprint("0-", first-1))
	return Tree(root)
}

func TestCachesFromSysfs(t *testing.T) {
	const kib, mib = 1 << 10, 1 << 20
	performance, efficiency := cores{2, 2, 0, "48K", "1280K", "12288K", 1, false}, cores{4, 1, 0, "32K", "2048K", "12288K", 4, true}
	for name, c := range map[string]struct {
		kinds []cores
		want  cacheSizes
		slow  int
	}{
		"Graviton 4":       {[]cores{{4, 1, 1024, "64K", "2048K", "36864K", 1, false}}, cacheSizes{64 * kib, 2 * mib, 36 * mib}, 0},
		"Altra, no L3":     {[]cores{{4, 1, 1024, "64K", "1024K", "", 1, false}}, cacheSizes{64 * kib, mib, 0}, 0},
		"Alder Lake":       {[]cores{performance, efficiency}, cacheSizes{48 * kib, 1280 * kib, 12 * mib}, 4},
		"slow cores first": {[]cores{efficiency, performance}, cacheSizes{48 * kib, 1280 * kib, 12 * mib}, 4},
		"only slow cores":  {[]cores{efficiency}, cacheSizes{32 * kib, 512 * kib, 12 * mib}, 0},
		"RK3588": {[]cores{{4, 1, 414, "32K", "128K", "3072K", 1, false}, {4, 1, 1024, "64K", "512K", "3072K", 1, false}},
			cacheSizes{64 * kib, 512 * kib, 3 * mib}, 4},
		"M1 under Linux": {[]cores{{4, 1, 459, "64K", "4096K", "", 4, false}, {4, 1, 1024, "128K", "12288K", "", 4, false}},
			cacheSizes{128 * kib, 3 * mib, 12 * mib}, 4},
		"a guest that is told no caches": {[]cores{{2, 1, 1024, "", "", "", 1, false}}, cacheSizes{}, 0},
	} {
		tree := writeTree(t, c.kinds...)
		if got := tree.caches(); got != c.want {
			t.Errorf("%s: caches %v, want %v", name, got, c.want)
		}
		if h := tree.Hardware(); h.L1 != int64(c.want[0]) || h.EfficiencyCores != c.slow {
			t.Errorf("%s: %v, want the same L1 and %d efficiency cores", name, &h, c.slow)
		}
	}
	if got := Tree(t.TempDir()).caches(); got != (cacheSizes{}) {
		t.Errorf("caches %v without sysfs", got)
	}
}

func TestCachesFromSysctl(t *testing.T) {
	for name, c := range map[string]struct {
		values map[string]int64
		want   cacheSizes
	}{
		"M1": {map[string]int64{
			"hw.physicalcpu_max": 8, "hw.logicalcpu_max": 8, "hw.l1dcachesize": 64 << 10, "hw.l2cachesize": 4 << 20,
			"hw.perflevel0.l1dcachesize": 128 << 10, "hw.perflevel0.l2cachesize": 12 << 20, "hw.perflevel0.cpusperl2": 4,
		}, cacheSizes{128 << 10, 3 << 20, 12 << 20}},
		"Intel": {map[string]int64{
			"hw.physicalcpu_max": 4, "hw.logicalcpu_max": 8, "hw.perflevel0.cpusperl2": 2,
			"hw.l1dcachesize": 32 << 10, "hw.l2cachesize": 256 << 10, "hw.l3cachesize": 8 << 20,
		}, cacheSizes{32 << 10, 256 << 10, 8 << 20}},
		"no answers": {},
	} {
		if got := darwinCaches(func(key string) int64 { return c.values[key] }); got != c.want {
			t.Errorf("%s: caches %v, want %v", name, got, c.want)
		}
	}
}
