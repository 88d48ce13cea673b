package worker

import (
	"fmt"
	"os"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sys/unix"
)

// AllowedCores returns the numbers of the cores that this process may run on, with
// the threads of one physical core side by side. It is nil if they are unknown.
var AllowedCores = sync.OnceValue(func() []int {
	var set unix.CPUSet
	if unix.SchedGetaffinity(0, &set) != nil {
		return nil
	}
	var cores []int
	sibling := map[int]int{}
	for core := 0; len(cores) < set.Count(); core++ {
		if set.IsSet(core) {
			first := core
			list, _ := os.ReadFile(fmt.Sprintf("/sys/devices/system/cpu/cpu%d/topology/thread_siblings_list", core))
			_, _ = fmt.Sscanf(string(list), "%d", &first) // without a list, it is its own
			cores, sibling[core] = append(cores, core), first
		}
	}
	slices.SortStableFunc(cores, func(a, b int) int { return sibling[a] - sibling[b] })
	return cores
})

// Pin keeps the calling goroutine, and the processes that it starts, to some cores
// until unpin is called.
func Pin(cores []int) (unpin func(), err error) {
	all := AllowedCores()
	runtime.LockOSThread()
	return func() {
		if allow(all) == nil {
			runtime.UnlockOSThread() // or else the thread ends with the goroutine
		}
	}, allow(cores)
}

func allow(cores []int) error {
	var set unix.CPUSet
	for _, core := range cores {
		set.Set(core)
	}
	return unix.SchedSetaffinity(0, &set)
}
