package main

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/attune/attune/bench/internal/harness"
	"github.com/attune/attune/bench/internal/keys"
	"github.com/attune/attune/bench/internal/peer"
	"github.com/attune/attune/palgo"
)

// byHand names the baseline that a programmer would write in a few lines.
const byHand = "by hand"

// brief is the schedule of a cell that only enters a mean.
var brief = harness.Schedule{Min: 3, Max: 15, Budget: 40 * time.Millisecond}

// shortBatch is the elements in a batch of short inputs.
const shortBatch = 1 << 15

// newShortTable returns the table of a call that has a hand-written baseline.
func newShortTable(prefix, title string) *lengthTable {
	return newLengthTable(prefix, title, overOther("a hand-written baseline"), harness.Schedule{Min: 5, Max: 5}, 10, 30, 100, 1000, 10_000)
}

// selections times Select and SelectMany.
func (b *bench) selections() {
	t := &harness.Table{
		Title: "The median of 10⁶, and p50, p90 and p99", Note: "Times are ns per key.",
		Header: []string{"input", "ran", "`Select`", "vs VQSelect", "`Workers(1)` vs VQSelect", "three ranks over one", "`PartialSort` to the middle"},
	}
	var median, three harness.Series
	short := newShortTable("select/short", "The median of short input")
	selectionsOf[int32](b, t, &median, &three, short)
	selectionsOf[int64](b, t, &median, &three, short)
	selectionsOf[float64](b, t, &median, &three, short)
	short.race(b, "string", func(n int) []harness.Contestant { return medians(b, keys.Words(n*(shortBatch/n)), shortBatch/n) })
	b.Print(t)
	b.MeanAtLeast("The median of 10⁶ numbers", 1.3, "VQSelect", &median)
	if three.Len() > 0 {
		b.Target("p50, p90 and p99", "mean ≤ 1.6× the time of the median", fmt.Sprintf("%.3f×", three.Mean()), three.Mean() <= 1.6)
	}
	short.finish(b, "`Select` from 10 elements up")
}

func selectionsOf[E int32 | int64 | float64](b *bench, t *harness.Table, median, three *harness.Series, short *lengthTable) {
	const many, sorted = "three ranks", "PartialSort"
	for _, p := range keys.Grid {
		name := fmt.Sprintf("%T/%s", E(0), p)
		short.race(b, name, func(n int) []harness.Contestant { return medians(b, keys.Make[E](p, n, shortBatch/n), shortBatch/n) })
		if !b.Wants("select/1e6/" + name) {
			continue
		}
		ranks := []int{million / 2, million * 9 / 10, million * 99 / 100}
		c := newCell(keys.Make[E](p, million, 1), 1, func(x []E) bool { return holdsRanks(x, ranks[:1]) })
		all := *c
		all.ordered = func(x []E) bool { return holdsRanks(x, ranks) }
		selectMedian := func(x []E, opts ...palgo.Option) { palgo.Select(x, ranks[0], opts...) }
		field := []harness.Contestant{
			c.palgo(ours, selectMedian, b.options()),
			c.palgo(oursOne, selectMedian, b.options(palgo.Workers(1))),
			all.palgo(many, func(x []E, opts ...palgo.Option) { palgo.SelectMany(x, ranks, opts...) }, b.options()),
			c.palgo(sorted, func(x []E, opts ...palgo.Option) { palgo.PartialSort(x, ranks[0]+1, opts...) }, b.options()),
		}
		if b.vqsort != nil {
			field = append(field, c.entry(vqsort, func() float64 { return peer.Select(b.vqsort, c.work, c.n, ranks[0]) }))
		}
		r := b.Race(name, brief, field...)
		t.Add(name, c.algorithm(ours), perKey(r[ours], million), r.Speedup(ours, vqsort).String(), r.Speedup(oursOne, vqsort).String(),
			r.Speedup(ours, many).String(), perKey(r[sorted], million))
		median.Add(name, r.Speedup(ours, vqsort))
		three.Add(name, r.Speedup(ours, many))
	}
}

func medians[E cmp.Ordered](b *bench, input []E, count int) []harness.Contestant {
	k := len(input) / count / 2
	c := newCell(input, count, func(x []E) bool { return holdsRanks(x, []int{k}) })
	return []harness.Contestant{
		c.palgo(ours, func(x []E, opts ...palgo.Option) { palgo.Select(x, k, opts...) }, b.options()),
		c.palgo(byHand, func(x []E, _ ...palgo.Option) { quickselect(x, k) }, nil),
	}
}

// holdsRanks reports whether nothing greater comes before any of the ranks, and nothing less after.
func holdsRanks[E cmp.Ordered](x []E, ranks []int) bool {
	for _, k := range ranks {
		v := x[k]
		if slices.ContainsFunc(x[:k], func(e E) bool { return e > v }) || slices.ContainsFunc(x[k:], func(e E) bool { return e < v }) {
			return false
		}
	}
	return true
}

// quickselect is Hoare's, with a median of three.
func quickselect[E cmp.Ordered](x []E, k int) {
	for lo, hi := 0, len(x)-1; lo < hi; {
		a, b, c := x[lo], x[(lo+hi)/2], x[hi]
		pivot, i, j := max(min(a, b), min(max(a, b), c)), lo, hi
		for i <= j {
			for x[i] < pivot {
				i++
			}
			for x[j] > pivot {
				j--
			}
			if i <= j {
				x[i], x[j] = x[j], x[i]
				i, j = i+1, j-1
			}
		}
		if k >= i {
			lo = i
		} else if k <= j {
			hi = j
		} else {
			return
		}
	}
}
