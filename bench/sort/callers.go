package main

import (
	"sync"

	"github.com/attune/attune/bench/internal/harness"
	"github.com/attune/attune/palgo"
)

// callers compares the throughput of 16 goroutines that sort at once with that
// of the same calls held to one worker each.
func (b *bench) callers() {
	const goroutines = 16
	t := &harness.Table{
		Title:  "16 goroutines sorting at once",
		Note:   "Each sorts a million random int64 in all. Times are ns per key, over all goroutines.",
		Header: []string{"keys a call", "palgo", "with `Workers(1)`", "throughput"},
	}
	var series harness.Series
	for _, n := range []int{1e4, 1e5, 1e6} {
		name := "callers/" + power(n)
		if !b.Wants(name) {
			continue
		}
		c := randomInt64(n, goroutines*million/n)
		together := func(name string, opts []palgo.Option) harness.Contestant {
			return harness.Timed(name, c.count, c.reset, func() {
				var wg sync.WaitGroup
				for g := range goroutines {
					wg.Go(func() {
						for i := g; i < c.count; i += goroutines {
							palgo.Sort(c.piece(i), opts...)
						}
					})
				}
				wg.Wait()
			}, c.check)
		}
		r := b.Race(name, headline, together(ours, b.options()), together(oursOne, b.options(palgo.Workers(1))))
		t.Add(power(n), perKey(r[ours], n), perKey(r[oursOne], n), r.Speedup(ours, oursOne).String())
		series.Add(name, r.Speedup(ours, oursOne))
	}
	b.Print(t)
	b.NoneUnder("16 goroutines sorting at once", 0.9, "the throughput with `Workers(1)`", &series)
}
