package keyed

import (
	"math"

	"github.com/attune/attune/internal/algo/sort/keyed/packed"
	"github.com/attune/attune/internal/algo/sort/records"
	"github.com/attune/attune/internal/run/parallel"
	"github.com/attune/attune/internal/run/scratch"
)

// A layout counts the columns of each kind that hold all the keys of a sort.
type layout struct {
	numbers, strings int
	copied           int // those of the strings that lie in an arena
}

func layoutOf[E any](keys []Key[E]) (l layout) {
	for _, k := range keys {
		f := k.Form()
		l = layout{l.numbers + f.numbers, l.strings + f.strings, l.copied + f.copied}
	}
	return l
}

// rowBytes returns the size of one element's columns and its place in the order.
func (l layout) rowBytes() int { return 8 + 8*l.numbers + records.SizeOf[string]()*l.strings }

// bytes returns the scratch for the columns and the order of n elements.
func (l layout) bytes(n int) int {
	return packed.Bytes(n) + scratch.Footprint(n*l.numbers*8) + scratch.Footprint(n*l.strings*records.SizeOf[string]())
}

// fits reports whether that scratch may be borrowed under a cap.
func (l layout) fits(n, maxScratch int) bool {
	// Short elements have more bytes of scratch than a 32-bit int may count.
	countable := n <= math.MaxInt/2/l.rowBytes()
	return countable && l.bytes(n) <= maxScratch && scratch.Affordable(l.bytes(n))
}

// A table holds every key of some elements.
type table struct {
	columns packed.Columns
	ranks   scratch.Buffer[int64]
	strings scratch.Buffer[string]
	copies  arena
}

// borrow gets the memory for the keys of n elements, and lets their copies take
// so many bytes more.
func (t *table) borrow(l layout, n, spare int) {
	t.ranks, t.strings = scratch.Get[int64](n*l.numbers), scratch.Get[string](n*l.strings)
	t.copies.keys, t.copies.spare = n*l.copied, spare
}

func (t *table) release(workers int) {
	t.ranks.Release()
	t.strings.ReleaseOn(workers)
	t.copies.release()
}

// addColumns cuts the table's memory into the columns for the keys of n elements.
func addColumns[E any](t *table, keys []Key[E], n int, descending bool) {
	ranks, strings := t.ranks.S, t.strings.S
	for _, k := range keys {
		f := k.Form()
		for range f.numbers {
			t.columns = append(t.columns, packed.Column{Ranks: ranks[:n], Descending: descending != f.descending})
			ranks = ranks[n:]
		}
		for range f.strings {
			t.columns = append(t.columns, packed.Column{Strings: strings[:n], Descending: descending != f.descending})
			strings = strings[n:]
		}
	}
}

// extract computes every key of x into the table, from an index on. Some are missing
// if the table's arena is full afterwards.
func extract[E any](t *table, keys []Key[E], at int, x []E) {
	columns := t.columns
	for i, k := range keys {
		k.Extract(columns, at, x, &t.copies)
		if i+1 < len(keys) {
			f := k.Form()
			columns = columns[f.numbers+f.strings:]
		}
	}
}

// extractPaced is [extract] of many elements, during which other goroutines get their turn.
func extractPaced[E any](t *table, keys []Key[E], at int, x []E) {
	var pacer parallel.Pacer
	for lo := 0; lo < len(x); lo += keyChunk {
		extract(t, keys, at+lo, x[lo:min(lo+keyChunk, len(x))])
		pacer.Pace()
	}
}
