package parallel

import (
	"runtime"
	"sync/atomic"
)

// failure carries the first panic or Goexit of a group of workers to its caller.
type failure struct {
	failed atomic.Bool
	value  any // nil for Goexit; read only after all workers have stopped
}

// record notes that a worker ended abnormally, given what recover returned,
// and reports whether it was the first to.
func (f *failure) record(value any) bool {
	first := f.failed.CompareAndSwap(false, true)
	if first {
		f.value = value
	}
	return first
}

// raise repeats the recorded failure, if any, on the calling goroutine.
func (f *failure) raise() {
	if !f.failed.Load() {
		return
	}
	if f.value == nil {
		runtime.Goexit()
	}
	panic(f.value)
}
