package main

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/attune/attune/bench/internal/harness"
	"github.com/attune/attune/palgo"
)

// busyNeighbours times sorts beside goroutines that never block. One worker on
// several processors never yields, and so is the mark to meet.
func busyNeighbours(s *harness.Session) {
	const many, one = "palgo", "palgo-1"
	neighbours := 2 * runtime.GOMAXPROCS(0)
	t := &harness.Table{
		Title:  fmt.Sprintf("Sorting beside %d busy goroutines", neighbours),
		Note:   "Random int64. Times are in ms. The means include the calls that the runtime preempted.",
		Header: []string{"keys", "median", "with `Workers(1)`", "mean", "with `Workers(1)`"},
	}
	for _, n := range []int{2e5, 5e6} {
		cell := fmt.Sprint("busy/", n)
		if !s.Wants(cell) {
			continue
		}
		keys := random(n, (*rand.Rand).Int64)
		stop := spin(neighbours)
		r := s.Race(cell, harness.Schedule{Min: 5, Max: 2000, Budget: 3 * time.Second},
			sorting(many, keys, func(x []int64) { palgo.Sort(x) }, cmp.Compare),
			sorting(one, keys, func(x []int64) { palgo.Sort(x, palgo.Workers(1)) }, cmp.Compare))
		stop()
		t.Add(fmt.Sprint(n), milliseconds(r[many].Median()), milliseconds(r[one].Median()), milliseconds(stat.Mean(r[many], nil)), milliseconds(stat.Mean(r[one], nil)))
		s.AtLeast(fmt.Sprint(n, " keys beside busy goroutines"), 0.91, "`Workers(1)`", r.Speedup(many, one))
	}
	s.Print(t)
}

// spin starts so many goroutines that never block.
func spin(goroutines int) (stop func()) {
	var done atomic.Bool
	var wg sync.WaitGroup
	for range goroutines {
		wg.Go(func() {
			for !done.Load() { //revive:disable-line:empty-block
			}
		})
	}
	return func() {
		done.Store(true)
		wg.Wait()
	}
}
