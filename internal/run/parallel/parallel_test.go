package parallel

import (
	"errors"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

func TestForRunsEachTaskOnceOnExclusiveWorkers(t *testing.T) {
	var callers sync.WaitGroup
	for _, workers := range []int{0, 1, 2, 3, 64} {
		callers.Go(func() {
			for tasks := range 200 {
				ran := make([]int, tasks)
				inUse := make([]atomic.Bool, max(workers, 1))
				For(workers, tasks, func(worker, task int) {
					if inUse[worker].Swap(true) {
						t.Errorf("worker %d is used twice at once", worker)
					}
					ran[task]++
					runtime.Gosched()
					inUse[worker].Store(false)
				})
				for task, n := range ran {
					if n != 1 {
						t.Errorf("%d workers: task %d of %d ran %d times", workers, task, tasks, n)
					}
				}
			}
		})
	}
	callers.Wait()
}

func TestRecurseVisitsTheWholeTree(t *testing.T) {
	for _, workers := range []int{1, 2, 7} {
		var leaves atomic.Int32
		Recurse(workers, []int{10, 3}, func(q *Queue[int], _, depth int) {
			if depth == 0 {
				leaves.Add(1)
				return
			}
			q.Push(depth - 1)
			q.Push(depth - 1)
		})
		if got := leaves.Load(); got != 1024+8 {
			t.Errorf("%d workers: %d leaves, want 1032", workers, got)
		}
	}
}

func TestFailureReachesTheCallerAfterAllStopped(t *testing.T) {
	boom := errors.New("boom")
	forms := map[string]func(body func(worker int)){
		"For":     func(body func(int)) { For(3, 3, func(w, _ int) { body(w) }) },
		"Recurse": func(body func(int)) { Recurse(3, []int{0, 1, 2}, func(_ *Queue[int], w, _ int) { body(w) }) },
		"Ranks":   func(body func(int)) { Ranks(3, body, func() {}) },
	}
	for name, form := range forms {
		for _, want := range []any{boom, nil} { // nil stands for Goexit
			for culprit := range 3 {
				var arrived sync.WaitGroup
				var finished atomic.Int32
				arrived.Add(3)
				got := make(chan any)
				go func() {
					defer func() { got <- recover() }()
					form(func(worker int) {
						arrived.Done()
						arrived.Wait()
						if worker == culprit && want == nil {
							runtime.Goexit()
						} else if worker == culprit {
							panic(want)
						}
						time.Sleep(2 * time.Millisecond)
						finished.Add(1)
					})
					t.Errorf("%s returned", name)
				}()
				if v := <-got; v != want || finished.Load() != 2 {
					t.Errorf("%s, worker %d: recovered %v with %d others finished, want %v and 2", name, culprit, v, finished.Load(), want)
				}
			}
		}
	}
}

func TestRanksAbortFreesTheOthers(t *testing.T) {
	defer func() {
		if v := recover(); v != "first" {
			t.Errorf("recovered %v, want first", v)
		}
	}()
	aborted := make(chan struct{})
	Ranks(4, func(rank int) {
		if rank == 2 {
			panic("first")
		}
		<-aborted
		panic("second")
	}, func() { close(aborted) })
}

func TestCallersShareTheProcessors(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(8))
	a, b, c := Acquire(5), Acquire(5), Acquire(5)
	Release(a)
	Release(b)
	Release(c)
	d := Acquire(100)
	Release(d)
	if a != 5 || b != 3 || c != 1 || d != 8 || Procs() != 8 {
		t.Errorf("granted %d, %d, %d, then %d of %d; want 5, 3, 1, then 8 of 8", a, b, c, d, Procs())
	}
}

func TestHelpersExitWhenIdle(t *testing.T) {
	For(8, 100, func(_, _ int) { runtime.Gosched() })
	for end := time.Now().Add(10 * time.Second); board.seekers.Load() != 0; time.Sleep(time.Millisecond) {
		if time.Now().After(end) {
			t.Fatalf("%d helpers are still there", board.seekers.Load())
		}
	}
}
