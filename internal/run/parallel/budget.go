// Package parallel is the fork-join layer under every algorithm.
//
// A dispatcher takes its share of the cores with [Acquire], and hands the
// number it got to the algorithm, which runs its phases with [For], [Recurse]
// or [Ranks]:
//
//	workers := parallel.Acquire(wanted)
//	defer parallel.Release(workers)
//	parallel.For(workers, tasks, func(worker, task int) { ... })
//
// The calling goroutine always works too. A panic or runtime.Goexit on any
// worker reaches the caller, with its original value, after all workers have
// stopped. Helper goroutines linger for a fraction of a millisecond in case
// another phase follows, and then exit.
package parallel

import (
	"math/rand/v2"
	"runtime"
	"sync/atomic"
)

var (
	procs atomic.Int32 // GOMAXPROCS when it was last read; 0 before that
	busy  atomic.Int32 // workers acquired and not yet released, callers included
	// running counts the callers and the helpers that have really started.
	running atomic.Int32
)

// Procs returns GOMAXPROCS without taking the scheduler's lock on most calls.
// After a change it may be out of date for some dozens of calls, so a call that
// is long enough to run in parallel should use [ExactProcs].
func Procs() int {
	if p := procs.Load(); p != 0 && rand.Uint32()%64 != 0 {
		return int(p)
	}
	return ExactProcs()
}

// ExactProcs returns GOMAXPROCS and brings [Procs] up to date.
func ExactProcs() int {
	p := runtime.GOMAXPROCS(0)
	if procs.Load() != int32(p) {
		procs.Store(int32(p))
	}
	return p
}

// Allot returns how many of so many processors a call may use under its limit on
// workers, which is 0 if it has none.
func Allot(limit, procs int) int {
	if limit > 0 {
		return min(limit, procs)
	}
	return procs
}

// Acquire asks for n workers, the caller included, and returns how many it may
// use: at least 1, and otherwise no more than the processors that other calls
// have left free. It never blocks. Pass the result to [Release].
func Acquire(n int) int {
	running.Add(1)
	if n <= 1 {
		busy.Add(1)
		return 1
	}
	p := ExactProcs()
	for {
		b := busy.Load()
		got := max(1, min(n, p-int(b)))
		if busy.CompareAndSwap(b, b+int32(got)) {
			return got
		}
	}
}

// Release returns the workers that [Acquire] granted.
func Release(workers int) {
	running.Add(-1)
	busy.Add(-int32(workers))
}

// Summon starts to wake the helpers for a [For] on so many workers. Call it
// before some tens of microseconds of serial preparation, to hide the wake-up.
func Summon(workers int) {
	if workers > 1 && !Simulated {
		board.summon(workers - 1)
	}
}

// Span returns the bounds of part i when n items are cut into the given number
// of contiguous parts whose lengths differ by at most one.
func Span(n, parts, i int) (lo, hi int) {
	q, r := n/parts, n%parts
	return i*q + min(i, r), (i+1)*q + min(i+1, r)
}

// Lend runs f with the caller's acquired workers set free, so that a dispatcher
// that f calls can acquire them. The caller has them again afterwards.
func Lend(workers int, f func()) {
	Release(workers)
	defer running.Add(1)
	defer busy.Add(int32(workers))
	f()
}
