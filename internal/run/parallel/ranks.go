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
		f      failure
		left   atomic.Int32
		others sync.WaitGroup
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
		left.Add(1)
		others.Add(1)
		go func() {
			defer others.Done()
			defer left.Add(-1)
			running.Add(1)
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
		Spin(func() bool { return left.Load() == 0 })
	}()
	f.raise()
}
