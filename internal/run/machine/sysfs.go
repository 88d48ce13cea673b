package machine

import (
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
)

// A Tree is a folder that holds Linux's proc and sys.
type Tree string

const (
	cpuDir   = "sys/devices/system/cpu"
	atomList = "sys/devices/cpu_atom/cpus" // Intel's slow cores
)

// Text returns a file's trimmed content, or "" if it cannot be read.
func (t Tree) Text(elems ...string) string {
	// os.ReadFile would link the formatting of times, 110 KiB, into palgo's users.
	f, err := os.Open(string(t) + "/" + strings.Join(elems, "/"))
	if err != nil {
		return ""
	}
	defer f.Close()
	b, _ := io.ReadAll(f)
	return strings.TrimSpace(string(b))
}

// Number returns the number in a file, or 0.
func (t Tree) Number(elems ...string) int64 { return ParseSize(t.Text(elems...)) }

// ParseSize reads "512" or "32K". It returns 0 for all else: "max", "-1", "".
func ParseSize(s string) int64 {
	digits := strings.TrimRight(s, "KMG")
	n, err := strconv.ParseInt(digits, 10, 64)
	if err != nil || n < 0 {
		return 0
	}
	if len(digits) < len(s) {
		n <<= 10 * (1 + strings.IndexByte("KMG", s[len(digits)]))
	}
	return max(n, 0)
}

// parseList reads the kernel's list form, "0-3,8". It returns nil if s is malformed.
func parseList(s string) []int {
	var list []int
	for part := range strings.SplitSeq(s, ",") {
		from, to, isRange := strings.Cut(part, "-")
		if !isRange {
			to = from
		}
		lo, errLo := strconv.ParseUint(from, 10, 16)
		hi, errHi := strconv.ParseUint(to, 10, 16)
		if errLo != nil || errHi != nil {
			return nil
		}
		for i := lo; i <= hi; i++ {
			list = append(list, int(i))
		}
	}
	return list
}

// Hardware returns what sysfs tells of cores, caches and NUMA nodes.
func (t Tree) Hardware() Hardware {
	h := Hardware{NUMANodes: len(parseList(t.Text("sys/devices/system/node/online")))}
	online := parseList(t.Text(cpuDir, "online"))
	if len(online) == 0 {
		return h
	}
	cores := map[string]bool{} // a physical core is known by its list of threads
	for _, id := range online {
		if threads := t.Text(coreDir(id), "topology/thread_siblings_list"); threads != "" {
			cores[threads] = true
		}
	}
	fast := t.fastCores(online)
	h.LogicalCores, h.PhysicalCores, h.EfficiencyCores = len(online), len(cores), len(online)-len(fast)
	t.readCaches(&h, fast[0])
	return h
}

// readCaches sets h's caches to those of a core, and returns the folder that
// describes its L2.
func (t Tree) readCaches(h *Hardware, core int) (l2Dir string) {
	for i := range 8 {
		dir := coreDir(core) + "/cache/index" + strconv.Itoa(i)
		level := t.Number(dir, "level")
		if level == 0 || t.Text(dir, "type") == "Instruction" {
			continue
		}
		switch level {
		case 1:
			h.L1, h.CacheLine = t.Number(dir, "size"), t.Number(dir, "coherency_line_size")
		case 2:
			h.L2, l2Dir = t.Number(dir, "size"), dir
		case 3:
			h.L3 = t.Number(dir, "size")
		}
	}
	return l2Dir
}

// caches returns the caches of the first fast core. Unlike Hardware, it reads no
// file of the cores after that one.
func (t Tree) caches() cacheSizes {
	online := parseList(t.Text(cpuDir, "online"))
	if len(online) == 0 {
		return cacheSizes{}
	}
	const topCapacity = 1024 // Linux rates the fastest core so
	atoms := parseList(t.Text(atomList))
	first := slices.IndexFunc(online, func(id int) bool {
		capacity := t.Number(coreDir(id), "cpu_capacity")
		return !slices.Contains(atoms, id) && (capacity == 0 || !isSlow(capacity, topCapacity))
	})
	core := online[max(first, 0)]
	var h Hardware
	l2Dir := t.readCaches(&h, core)
	if l2Dir == "" {
		return cachesOf(h, 1)
	}
	threads := parseList(t.Text(coreDir(core), "topology/thread_siblings_list"))
	return cachesOf(h, int64(len(parseList(t.Text(l2Dir, "shared_cpu_list")))/max(len(threads), 1)))
}

// isSlow reports whether a core's capacity makes it one of a slower kind. Cores of
// one kind may differ a little, by their highest clock.
func isSlow(capacity, top int64) bool { return capacity < top*3/4 }

func coreDir(id int) string { return cpuDir + "/cpu" + strconv.Itoa(id) }

// fastCores returns the online cores that are not of a slower kind; at least
// one. Intel lists its slow cores, and Arm rates each core's capacity.
func (t Tree) fastCores(online []int) []int {
	atoms := parseList(t.Text(atomList))
	var top int64
	capacity := map[int]int64{}
	for _, id := range online {
		capacity[id] = t.Number(coreDir(id), "cpu_capacity")
		top = max(top, capacity[id])
	}
	fast := slices.DeleteFunc(slices.Clone(online), func(id int) bool {
		return slices.Contains(atoms, id) || isSlow(capacity[id], top)
	})
	if len(fast) == 0 {
		return online
	}
	return fast
}
