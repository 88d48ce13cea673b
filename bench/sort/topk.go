package main

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/attune/attune/bench/internal/harness"
	"github.com/attune/attune/bench/internal/keys"
	"github.com/attune/attune/palgo"
)

// topIndices times ArgPartialSort.
func (b *bench) topIndices() {
	ks := []int{10, 30, 100, 1000}
	t := &harness.Table{Title: "The indices of the top k of 10⁶", Note: "Times are ns per score.", Header: []string{"input"}}
	for _, k := range ks {
		t.Header = append(t.Header, fmt.Sprint("k = ", k, " ran"), "palgo", "vs heap")
	}
	series, short := make([]harness.Series, len(ks)), newShortTable("top/short", "The indices of the top 10 and 30 of short input")
	topIndicesOf[int32](b, t, ks, series, short)
	topIndicesOf[float64](b, t, ks, series, short)
	short.race(b, "string", func(n int) []harness.Contestant { return tops(b, keys.Words(n*(shortBatch/n)), shortBatch/n, 10) })
	b.Print(t)
	for i, k := range ks {
		b.MeanAtLeast(fmt.Sprint("The indices of the top ", k), 2, "a hand-written heap", &series[i])
	}
	short.finish(b, "`ArgPartialSort` from 10 elements up")
}

func topIndicesOf[E keys.Number](b *bench, t *harness.Table, ks []int, series []harness.Series, short *lengthTable) {
	for _, p := range keys.Grid {
		name := fmt.Sprintf("%T/%s", E(0), p)
		for _, k := range ks[:2] {
			short.race(b, fmt.Sprint(name, "/", k), func(n int) []harness.Contestant {
				return tops(b, keys.Make[E](p, n, shortBatch/n), shortBatch/n, min(k, n))
			})
		}
		if !b.Wants("top/1e6/" + name) {
			continue
		}
		x, row := keys.Make[E](p, million, 1), []string{name}
		for i, k := range ks {
			var d palgo.Decision
			palgo.ArgPartialSort(x, k, b.options(palgo.Descending(), palgo.Explain(&d))...)
			r := b.Race(name, brief, tops(b, x, 1, k)...)
			row = append(row, harness.Algorithm(d.Algorithm, d.Workers), perKey(r[ours], million), r.Speedup(ours, byHand).String())
			series[i].Add(name, r.Speedup(ours, byHand))
		}
		t.Add(row...)
	}
}

// tops enters palgo and the heap, which must agree, on a batch of inputs.
func tops[E cmp.Ordered](b *bench, input []E, count, k int) []harness.Contestant {
	n, opts := len(input)/count, b.options(palgo.Descending())
	got, want := make([][]int, count), make([][]int, count)
	for i := range want {
		want[i] = heapTop(input[i*n:][:n], k)
	}
	entry := func(name string, top func([]E) []int) harness.Contestant {
		c := harness.Timed(name, count, func() { clear(got) }, func() {
			for i := range got {
				got[i] = top(input[i*n:][:n])
			}
		}, harness.Expect("the indices are not those of the heap", func() bool { return slices.EqualFunc(got, want, slices.Equal) }))
		c.Slow = name == byHand
		return c
	}
	return []harness.Contestant{
		entry(ours, func(x []E) []int { return palgo.ArgPartialSort(x, k, opts...) }),
		entry(byHand, func(x []E) []int { return heapTop(x, k) }),
	}
}

// heapTop returns the indices of the k ≤ len(x) greatest scores, from a heap with
// the worst on top.
func heapTop[E cmp.Ordered](x []E, k int) []int {
	heap := make([]int, k)
	for i := k - 1; i >= 0; i-- {
		heap[i] = i
		siftWorst(x, heap, i)
	}
	worst := x[heap[0]]
	for i := k; i < len(x); i++ {
		if x[i] > worst {
			heap[0] = i
			siftWorst(x, heap, 0)
			worst = x[heap[0]]
		}
	}
	for end := k - 1; end > 0; end-- {
		heap[0], heap[end] = heap[end], heap[0]
		siftWorst(x, heap[:end], 0)
	}
	return heap
}

func siftWorst[E cmp.Ordered](x []E, heap []int, i int) {
	worse := func(a, b int) bool { return x[a] < x[b] || x[a] == x[b] && a > b }
	for child := 2*i + 1; child < len(heap); i, child = child, 2*child+1 {
		if child+1 < len(heap) && worse(heap[child+1], heap[child]) {
			child++
		}
		if !worse(heap[child], heap[i]) {
			return
		}
		heap[i], heap[child] = heap[child], heap[i]
	}
}
