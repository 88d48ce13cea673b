package worker

import (
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/attune/attune/problem"
)

var kept [][]byte

func TestAllocationsAreCounted(t *testing.T) {
	kept = make([][]byte, 1000)
	least := 1e9
	for range 5 { // the runtime may allocate beside us
		least = min(least, allocations(func() {
			for i := range kept {
				kept[i] = make([]byte, 100)
			}
		}))
	}
	if least != 1000 {
		t.Errorf("%v allocations, want 1000", least)
	}
}

func TestPeakMemoryIsWhatWasHeldAtOnce(t *testing.T) {
	const held, garbage = 16 << 20, 256 << 20
	kept = make([][]byte, 1)
	peak := peakMemory(func() {
		big := make([]byte, held)
		for range garbage >> 16 {
			kept[0] = make([]byte, 1<<16)
		}
		runtime.KeepAlive(big)
	})
	if peak < held || peak > garbage/2 {
		t.Errorf("a peak of %v bytes, with %d held and %d thrown away", peak, held, garbage)
	}
}

func TestCPUTimeLeavesOutWaiting(t *testing.T) {
	const nap = 200 * time.Millisecond
	if used := cpuTime(func() { time.Sleep(nap) }); used > nap.Seconds()/2 {
		t.Errorf("a sleep used %v s", used)
	}
}

func TestWhichMetricsFeelLoad(t *testing.T) {
	for names, want := range map[string]bool{
		"time= seconds elapsed_ms GFLOPS p99_latency MB/s ns/op runtime qps": true,
		"ratio bytes loss accuracy cost errors items lifetime memory":        false,
	} {
		for _, name := range strings.Fields(names) {
			if got := FeelsLoad(problem.Fitness{Name: name}); got != want {
				t.Errorf("%s feels load: %v", name, got)
			}
		}
	}
}
