package parallel

import (
	"sync"
	"sync/atomic"
)

// Ranks runs body on exactly n concurrent goroutines, the caller being rank 0,
// so the ranks may wait for each other. When the first rank panics or exits,
// abort is called, once: it must make the others' waits end, by a return or by
// a panic of their own. The first failure then reaches the caller.
func Ranks(n int, body func(rank int), abort func()) {
	var (
		f       failure
		running atomic.Int32
		others  sync.WaitGroup
	)
	run := func(rank int) {
		returned := false
		defer func() {
			if !returned && f.record(recover()) {
				abort()
			}
		}()
		body(rank)
		returned = true
	}
	for rank := 1; rank < n; rank++ {
		running.Add(1)
		others.Add(1)
		go func() {
			defer others.Done()
			defer running.Add(-1)
			run(rank)
		}()
	}
	if n > 1 {
		displace()
	}
	func() {
		defer others.Wait() // also if rank 0 calls Goexit
		run(0)
		Spin(func() bool { return running.Load() == 0 })
	}()
	f.raise()
}
