package main

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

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
		crowd := func(name string, opts []palgo.Option) harness.Contestant {
			return c.entry(name, func() float64 {
				return harness.Seconds(func() {
					var wg sync.WaitGroup
					for g := range goroutines {
						wg.Go(func() {
							for i := g; i < c.count; i += goroutines {
								palgo.Sort(c.piece(i), opts...)
							}
						})
					}
					wg.Wait()
				})
			})
		}
		r := b.Race(name, headline, crowd(ours, b.options()), crowd(oursOne, b.options(palgo.Workers(1))))
		t.Add(power(n), perKey(r[ours], n), perKey(r[oursOne], n), r.Speedup(ours, oursOne).String())
		series.Add(name, r.Speedup(ours, oursOne))
	}
	b.Print(t)
	b.NoneUnder("16 goroutines sorting at once", 0.9, "the throughput with `Workers(1)`", &series)
}

// neighbour reports how late a goroutine with a timer runs beside a large sort.
func (b *bench) neighbour() {
	if !b.Wants("neighbour") {
		return
	}
	c := randomInt64(largeKeys, 1)
	idle := harness.Contestant{
		Name:  "idle",
		Run:   func() float64 { return harness.Seconds(func() { time.Sleep(50 * time.Millisecond) }) },
		Check: func() error { return nil },
	}
	field := []harness.Contestant{
		idle,
		c.goPeer(standard, slices.Sort[[]int64]),
		c.palgo(oursOne, palgo.Sort[[]int64], b.options(palgo.Workers(1))),
		c.palgo(ours, palgo.Sort[[]int64], b.options()),
	}
	delays := map[string]harness.Times{}
	for i, entry := range field {
		field[i].Run = func() (seconds float64) {
			late := watch(func() { seconds = entry.Run() })
			delays[entry.Name] = append(delays[entry.Name], late...)
			return seconds
		}
	}
	if b.Race("neighbour", harness.Schedule{Min: 10, Max: 10}, field...) == nil {
		return
	}

	t := &harness.Table{
		Title:  "A neighbour's delay",
		Note:   "A goroutine is due every millisecond while 10⁷ random int64 are sorted. Delays are in ms.",
		Header: []string{"beside", "ran", "deadlines", "median", "p99", "longest"},
	}
	for _, entry := range field {
		d := delays[entry.Name]
		ms := func(q float64) string { return harness.Number(1e3 * d.Quantile(q)) }
		t.Add(entry.Name, c.algorithm(entry.Name), fmt.Sprint(len(d)), ms(0.5), ms(0.99), ms(1))
	}
	b.Print(t)
}

// watch runs work beside a goroutine that is due every millisecond, and returns
// how late that was for each deadline. A long stall counts for every deadline
// that it covers, as it would for requests that keep arriving.
func watch(work func()) harness.Times {
	const period = time.Millisecond
	late := make(harness.Times, 0, 4096)
	var done atomic.Bool
	var wg sync.WaitGroup
	due := time.Now().Add(period)
	wg.Go(func() {
		for last := false; !last; {
			time.Sleep(time.Until(due))
			last = done.Load()
			for now := time.Now(); !due.After(now); due = due.Add(period) {
				late = append(late, now.Sub(due).Seconds())
			}
		}
	})
	work()
	done.Store(true)
	wg.Wait()
	return late
}
