package main

import (
	"cmp"
	"fmt"
	"slices"
	"unsafe"

	"github.com/attune/attune/bench/internal/harness"
	"github.com/attune/attune/bench/internal/keys"
	"github.com/attune/attune/bench/internal/peer"
	"github.com/attune/attune/palgo"
)

func (b *bench) pairs() {
	t := &harness.Table{
		Title:  "`SortPairs` on a million pairs",
		Note:   "Times are ns per pair. Highway gets its pairs interleaved, and is not stable.",
		Header: []string{"input", "ran", "palgo", "Highway", "vs Highway", "`Workers(1)`"},
	}
	pairsOf[int64, uint64](b, t, "K64V64", 1.5)
	pairsOf[int32, uint32](b, t, "K32V32", 1.3)
	b.Print(t)

	b.byLength("pairs/short", "`SortPairs`", "zipping the pairs for `slices.SortStableFunc`", func(input []int64, count int) []harness.Contestant {
		c := newPairCell(input, count)
		return []harness.Contestant{c.palgo(ours, b.options()), c.zipped()}
	})
}

// pairsOf races keys and values of the type K, which Highway has as the unsigned U.
func pairsOf[K int32 | int64, U uint32 | uint64](b *bench, t *harness.Table, theirs string, floor float64) {
	var all, unsorted harness.Series
	for _, p := range keys.Grid {
		name := fmt.Sprintf("%T/%s", K(0), p)
		if !b.Wants("pairs/million/" + name) {
			continue
		}
		c := newPairCell(keys.Make[K](p, million, 1), 1)
		var d palgo.Decision
		field := []harness.Contestant{c.palgo(ours, b.options(palgo.Explain(&d))), c.palgo(oursOne, b.options(palgo.Workers(1)))}
		if b.vqsort != nil {
			field = append(field, highwayPairs[U](b.vqsort, c.input))
		}
		r := b.Race(name, ordinary, field...)
		t.Add(name, harness.Algorithm(d.Algorithm, d.Workers), perKey(r[ours], million), perKey(r[vqsort], million),
			r.Speedup(ours, vqsort).String(), perKey(r[oursOne], million))
		all.Add(name, r.Speedup(ours, vqsort))
		if p != keys.Sorted && p != keys.Reversed {
			unsorted.Add(name, r.Speedup(ours, vqsort))
		}
	}
	b.MeanAtLeast(fmt.Sprintf("`SortPairs` of 10⁶ %T, the grid's patterns", K(0)), floor, theirs, &all)
	b.MeanAtLeast("The same without sorted and reversed", floor, theirs, &unsorted)
}

// A pairCell is a batch of keys, each with its place in the batch as its value.
type pairCell[K int32 | int64] struct {
	n                   int
	input, keys, values []K
}

func newPairCell[K int32 | int64](input []K, count int) *pairCell[K] {
	return &pairCell[K]{len(input) / count, input, make([]K, len(input)), make([]K, len(input))}
}

func (c *pairCell[K]) entry(name string, sort func(keys, values []K)) harness.Contestant {
	reset := func() {
		for i, key := range c.input {
			c.keys[i], c.values[i] = key, K(i)
		}
	}
	return harness.Timed(name, len(c.keys)/c.n, reset, func() {
		for lo := 0; lo < len(c.keys); lo += c.n {
			sort(c.keys[lo:lo+c.n], c.values[lo:lo+c.n])
		}
	}, c.check)
}

// check holds only for the stable order: n pairs of the input that rise strictly are all of them.
func (c *pairCell[K]) check() error {
	for i, place := range c.values {
		if int(place)/c.n != i/c.n || c.input[place] != c.keys[i] {
			return fmt.Errorf("pair %d is not one of its input", i)
		}
		if i%c.n > 0 && cmp.Or(cmp.Compare(c.keys[i-1], c.keys[i]), cmp.Compare(c.values[i-1], place)) >= 0 {
			return fmt.Errorf("pair %d is out of order", i)
		}
	}
	return nil
}

func (c *pairCell[K]) palgo(name string, opts []palgo.Option) harness.Contestant {
	return c.entry(name, func(keys, values []K) { palgo.SortPairs(keys, values, opts...) })
}

// zipped is what one writes without palgo, with a buffer that is used again.
func (c *pairCell[K]) zipped() harness.Contestant {
	type pair struct{ key, value K }
	pairs := make([]pair, c.n)
	return c.entry(standard, func(keys, values []K) {
		for i := range pairs {
			pairs[i] = pair{keys[i], values[i]}
		}
		slices.SortStableFunc(pairs, func(a, b pair) int { return cmp.Compare(a.key, b.key) })
		for i, p := range pairs {
			keys[i], values[i] = p.key, p.value
		}
	})
}

func highwayPairs[U uint32 | uint64, K int32 | int64](highway *peer.Sorter, input []K) harness.Contestant {
	sign := U(1) << (8*unsafe.Sizeof(U(0)) - 1)
	pairs := make([]peer.Pair[U], len(input))
	return harness.Contestant{
		Name: vqsort,
		Reset: func() {
			for i, key := range input {
				pairs[i] = peer.Pair[U]{Key: U(key) ^ sign, Value: U(i)}
			}
		},
		Run: func() float64 { return peer.Sort(highway, pairs, len(pairs)) },
		Check: harness.Expect("the pairs are out of order", func() bool {
			return slices.IsSortedFunc(pairs, func(a, b peer.Pair[U]) int { return cmp.Compare(a.Key, b.Key) })
		}),
	}
}

// byLength prints a call's speed over its baseline, by pattern and length. pair
// gets count inputs, end to end.
func (b *bench) byLength(prefix, call, baseline string, pair func(input []int64, count int) []harness.Contestant) {
	t := newLengthTable(prefix, call+", by pattern and length", overOther(baseline), quick, 10, 20, 33, 100, 300, 3000)
	for _, p := range []keys.Pattern{keys.Random, keys.Zipf, keys.Displaced, keys.Runs, keys.Sorted, keys.Reversed, keys.Equal, keys.Appended} {
		t.race(b, string(p), func(n int) []harness.Contestant {
			count := max(1, batchKeys/8/n)
			return pair(keys.Make[int64](p, n, count), count)
		})
	}
	t.finish(b, call+", from 10 elements up")
}
