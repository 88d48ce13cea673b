// Package machine knows the processor: its caches, which kernel sets it runs, and
// which other hosts are like it. It is the part of hostinfo that is light enough
// for every program that imports palgo.
package machine

import (
	"cmp"
	"runtime"
	"strconv"
	"strings"
	"sync"
)

// Hardware has the fields of hostinfo.Hardware, from which the fingerprint is
// made. A number that is not known is 0, and such a text is empty.
type Hardware struct {
	Arch            string
	CPU             string
	PhysicalCores   int
	LogicalCores    int
	EfficiencyCores int
	L1              int64
	L2              int64
	L3              int64
	CacheLine       int64
	Vector          []string
	NUMANodes       int
}

var (
	probing sync.Once
	here    Hardware
)

// Here describes this machine, without the vector instructions that GODEBUG has
// switched off. On Linux, the first call reads a few files in /sys for each core.
func Here() *Hardware {
	probing.Do(func() {
		switch runtime.GOOS {
		case "linux":
			here = Tree("").Hardware()
		case "darwin":
			here = Darwin(Sysctl)
		}
		here.Arch, here.CPU, here.Vector = runtime.GOARCH, processorName(), Vector()
		here.LogicalCores = cmp.Or(here.LogicalCores, runtime.NumCPU())
	})
	return &here
}

// Darwin reads the sysctl tree, where perflevel0 is the fastest kind of core.
func Darwin(sysctl func(string) int64) Hardware {
	return Hardware{
		PhysicalCores:   int(sysctl("hw.physicalcpu_max")),
		LogicalCores:    int(sysctl("hw.logicalcpu_max")),
		EfficiencyCores: int(sysctl("hw.perflevel1.logicalcpu_max")),
		L1:              cmp.Or(sysctl("hw.perflevel0.l1dcachesize"), sysctl("hw.l1dcachesize")),
		L2:              cmp.Or(sysctl("hw.perflevel0.l2cachesize"), sysctl("hw.l2cachesize")),
		L3:              cmp.Or(sysctl("hw.perflevel0.l3cachesize"), sysctl("hw.l3cachesize")),
		CacheLine:       sysctl("hw.cachelinesize"),
		NUMANodes:       1,
	}
}

// String gives all of h but its CPU as name=value pairs. Generated code and model
// files hold this text, so a name never changes.
func (h *Hardware) String() string {
	text := "arch=" + h.Arch
	for i, n := range h.numbers() {
		text += " " + measures[i].name + "=" + strconv.FormatInt(n, 10)
	}
	return text + " vector=" + strings.Join(h.Vector, ",")
}

// numbers returns the values of the measures.
func (h *Hardware) numbers() [len(measures)]int64 {
	return [...]int64{int64(h.PhysicalCores), int64(h.LogicalCores), int64(h.EfficiencyCores), h.L1, h.L2, h.L3, h.CacheLine, int64(h.NUMANodes)}
}
