package parallel

import (
	"sync/atomic"
	"testing"
)

func TestNearRunsEachTaskOnce(t *testing.T) {
	for workers := range 6 {
		for _, tasks := range []int{0, 1, 2, 7, 1000} {
			runs, busy := make([]atomic.Int32, tasks), make([]atomic.Bool, max(workers, 1))
			Near(workers, tasks, func(worker, task int) {
				if busy[worker].Swap(true) {
					t.Errorf("two calls at once are worker %d", worker)
				}
				runs[task].Add(1)
				busy[worker].Store(false)
			})
			for task := range runs {
				if n := runs[task].Load(); n != 1 {
					t.Fatalf("%d workers, %d tasks: task %d ran %d times", workers, tasks, task, n)
				}
			}
		}
	}
}
