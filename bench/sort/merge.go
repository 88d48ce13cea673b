package main

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/attune/attune/bench/internal/harness"
	"github.com/attune/attune/bench/internal/keys"
	"github.com/attune/attune/palgo"
)

// A merger holds the ways to merge runs of one type into spare capacity.
type merger[E comparable] struct {
	palgo     func(dst []E, runs [][]E, opts ...palgo.Option) []E
	sortRun   func([]E)
	loop      func(dst, a, b []E) []E
	heap      func(dst []E, runs [][]E) []E
	kind      string
	two, many *harness.Series
}

// merges times Merge and MergeFunc. The runs are equal parts of a pattern, each sorted.
func (b *bench) merges() {
	t := &harness.Table{
		Title: "Merging runs of 10⁶ elements in all", Note: "Times are ns per element. Records have 32 bytes, and all contestants call the same function on them.",
		Header: []string{"input", "2 runs", "vs loop", "16 runs", "vs heap"},
	}
	short := newShortTable("merge/short", "Merging short runs")
	var two, many, twoRecords, manyRecords harness.Series
	for _, p := range keys.Grid {
		numberMerger[int32](&two, &many).race(b, t, short, p, keys.Make[int32])
		numberMerger[int64](&two, &many).race(b, t, short, p, keys.Make[int64])
		numberMerger[float64](&two, &many).race(b, t, short, p, keys.Make[float64])
		recordMerger(&twoRecords, &manyRecords).race(b, t, short, p, patternRecords)
	}
	b.Print(t)
	b.MeanAtLeast("Merging 2 runs of numbers", 3, "a loop", &two)
	b.MeanAtLeast("Merging 16 runs of numbers", 5, "a heap", &many)
	b.MeanAtLeast("Merging 2 runs of records", 1, "a loop", &twoRecords)
	b.MeanAtLeast("Merging 16 runs of records", 1, "a heap", &manyRecords)
	short.finish(b, "`Merge` and `MergeFunc` from 10 elements up")
}

func numberMerger[E keys.Number](two, many *harness.Series) merger[E] {
	return merger[E]{palgo.Merge[[]E], func(x []E) { palgo.Sort(x) }, mergeLoop[E], mergeHeap[E], fmt.Sprintf("%T", E(0)), two, many}
}

func recordMerger(two, many *harness.Series) merger[record] {
	return merger[record]{
		func(dst []record, runs [][]record, opts ...palgo.Option) []record {
			return palgo.MergeFunc(dst, runs, byKey, opts...)
		},
		func(x []record) { palgo.SortByKey(x, func(r record) int64 { return r.key }) },
		func(dst, a, b []record) []record { return mergeLoopFunc(dst, a, b, byKey) },
		func(dst []record, runs [][]record) []record { return mergeHeapFunc(dst, runs, byKey) },
		"record", two, many,
	}
}

func patternRecords(p keys.Pattern, n, count int) []record {
	x := make([]record, n*count)
	for i, key := range keys.Make[int64](p, n, count) {
		x[i] = record{key: key, position: int64(i)}
	}
	return x
}

func (m merger[E]) race(b *bench, t *harness.Table, short *lengthTable, p keys.Pattern, input func(p keys.Pattern, n, count int) []E) {
	name := m.kind + "/" + string(p)
	for _, ways := range []int{2, 16} {
		short.race(b, fmt.Sprint(name, "/", ways), func(n int) []harness.Contestant {
			return m.contestants(b, input(p, n, shortBatch/n), shortBatch/n, min(ways, n/2))
		})
	}
	if !b.Wants("merge/1e6/" + name) {
		return
	}
	x := input(p, million, 1)
	many := b.Race(name, brief, m.contestants(b, x, 1, 16)...)
	two := b.Race(name, brief, m.contestants(b, x, 1, 2)...)
	t.Add(name, perKey(two[ours], million), two.Speedup(ours, byHand).String(), perKey(many[ours], million), many.Speedup(ours, byHand).String())
	m.two.Add(name, two.Speedup(ours, byHand))
	m.many.Add(name, many.Speedup(ours, byHand))
}

// contestants cuts each of a batch of inputs into runs, and sorts those in place.
func (m merger[E]) contestants(b *bench, input []E, count, ways int) []harness.Contestant {
	n, opts := len(input)/count, b.options()
	got, want, runs := make([]E, len(input)), make([]E, len(input)), make([][]E, count*ways)
	for i := range runs {
		runs[i] = input[i*len(input)/len(runs) : (i+1)*len(input)/len(runs)]
		m.sortRun(runs[i])
	}
	copy(want, input)
	for x := range slices.Chunk(want, n) {
		m.sortRun(x)
	}
	entry := func(name string, merge func(dst []E, runs [][]E)) harness.Contestant {
		return harness.Timed(name, count, func() { clear(got) }, func() {
			for i := range count {
				merge(got[i*n:i*n], runs[i*ways:][:ways])
			}
		}, harness.Expect("the result is not that of a stable sort", func() bool { return slices.Equal(got, want) }))
	}
	baseline := func(dst []E, runs [][]E) { m.heap(dst, runs) }
	if ways == 2 {
		baseline = func(dst []E, runs [][]E) { m.loop(dst, runs[0], runs[1]) }
	}
	return []harness.Contestant{entry(ours, func(dst []E, runs [][]E) { m.palgo(dst, runs, opts...) }), entry(byHand, baseline)}
}

func mergeLoop[E cmp.Ordered](dst, a, b []E) []E {
	i, j := 0, 0
	for i < len(a) && j < len(b) {
		if b[j] < a[i] {
			dst = append(dst, b[j])
			j++
		} else {
			dst = append(dst, a[i])
			i++
		}
	}
	return append(append(dst, a[i:]...), b[j:]...)
}

//go:noinline
func mergeLoopFunc[E any](dst, a, b []E, compare func(a, b E) int) []E {
	i, j := 0, 0
	for i < len(a) && j < len(b) {
		if compare(b[j], a[i]) < 0 {
			dst = append(dst, b[j])
			j++
		} else {
			dst = append(dst, a[i])
			i++
		}
	}
	return append(append(dst, a[i:]...), b[j:]...)
}

// A head is the next element of a run.
type head[E any] struct {
	value     E
	run, next int
}

func headsOf[E any](runs [][]E) []head[E] {
	heads := make([]head[E], len(runs))
	for i, run := range runs {
		heads[i] = head[E]{run[0], i, 1}
	}
	return heads
}

// advance replaces the first head with the next of its run, or else with the last head.
func advance[E any](heads []head[E], runs [][]E) []head[E] {
	if h := &heads[0]; h.next < len(runs[h.run]) {
		h.value = runs[h.run][h.next]
		h.next++
		return heads
	}
	heads[0] = heads[len(heads)-1]
	return heads[:len(heads)-1]
}

// mergeHeap merges runs, none of which is empty, through a heap of their heads.
func mergeHeap[E cmp.Ordered](dst []E, runs [][]E) []E {
	heap := headsOf(runs)
	sift := func(i int) {
		for child := 2*i + 1; child < len(heap); i, child = child, 2*child+1 {
			if child+1 < len(heap) && heap[child+1].value < heap[child].value {
				child++
			}
			if heap[i].value <= heap[child].value {
				return
			}
			heap[i], heap[child] = heap[child], heap[i]
		}
	}
	for i := len(heap)/2 - 1; i >= 0; i-- {
		sift(i)
	}
	for len(heap) > 0 {
		dst = append(dst, heap[0].value)
		heap = advance(heap, runs)
		sift(0)
	}
	return dst
}

// mergeHeapFunc is mergeHeap by a function, and stable.
func mergeHeapFunc[E any](dst []E, runs [][]E, compare func(a, b E) int) []E {
	heap := headsOf(runs)
	before := func(a, b *head[E]) bool {
		order := compare(a.value, b.value)
		return order < 0 || order == 0 && a.run < b.run
	}
	sift := func(i int) {
		for child := 2*i + 1; child < len(heap); i, child = child, 2*child+1 {
			if child+1 < len(heap) && before(&heap[child+1], &heap[child]) {
				child++
			}
			if before(&heap[i], &heap[child]) {
				return
			}
			heap[i], heap[child] = heap[child], heap[i]
		}
	}
	for i := len(heap)/2 - 1; i >= 0; i-- {
		sift(i)
	}
	for len(heap) > 0 {
		dst = append(dst, heap[0].value)
		heap = advance(heap, runs)
		sift(0)
	}
	return dst
}
