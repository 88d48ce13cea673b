package process

import (
	"bytes"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"time"
)

// The death signal covers the moment before the guard knows of the group.
func attributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}

// watchMemory returns a function that gives the peak once the command is over.
//
// Linux starts a child's reported peak at that of its parent, so the report is
// only right where it exceeds our own. Below that, the peaks of the living
// processes are sampled.
func (g group) watchMemory() func(*os.ProcessState) int64 {
	var over atomic.Bool
	sampled := make(chan int64)
	go func() {
		var peak int64
		for start := time.Now(); !over.Load(); {
			peak = max(peak, treePeak(strconv.Itoa(g.id)))
			// Go's own timers are too coarse for a short command.
			pause := syscall.NsecToTimespec(int64(min(time.Since(start)/100, 5*time.Millisecond)))
			_ = syscall.Nanosleep(&pause, nil) // waking early does no harm
		}
		sampled <- peak
	}()
	return func(state *os.ProcessState) int64 {
		over.Store(true)
		peak, reported := <-sampled, maxRSS(state)<<10
		// The kernel's counts are approximate.
		if own := peakOf("self"); peak == 0 || reported > own+own/16 {
			return reported
		}
		return peak
	}
}

// treePeak returns the greatest peak among a process and its descendants.
func treePeak(pid string) int64 {
	peak := peakOf(pid)
	lists, _ := filepath.Glob("/proc/" + pid + "/task/*/children") // the pattern is valid
	for _, list := range lists {
		children, _ := os.ReadFile(list) // the thread may be gone
		for child := range strings.FieldsSeq(string(children)) {
			peak = max(peak, treePeak(child))
		}
	}
	return peak
}

// peakOf returns the most bytes that a process has held, or 0 if it is gone.
func peakOf(pid string) int64 {
	status, _ := os.ReadFile("/proc/" + pid + "/status")
	_, rest, _ := bytes.Cut(status, []byte("VmHWM:"))
	number, _, _ := bytes.Cut(rest, []byte("kB"))
	kibibytes, _ := strconv.ParseInt(string(bytes.TrimSpace(number)), 10, 64)
	return kibibytes << 10
}
