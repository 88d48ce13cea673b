package keyed

import (
	"math"

	"github.com/attune/attune/internal/algo/sort/keyed/packed"
	"github.com/attune/attune/internal/algo/sort/records"
	"github.com/attune/attune/internal/run/scratch"
)

// A layout counts the columns of each kind that hold all the keys of a sort.
type layout struct{ numbers, strings int }

func layoutOf[E any](keys []Key[E]) (l layout) {
	for _, k := range keys {
		f := k.Form()
		l.numbers += f.numbers
		l.strings += f.strings
	}
	return l
}

// bytes returns the scratch for the keys and the order of n elements.
func (l layout) bytes(n int) int {
	return packed.Bytes(n) + scratch.Footprint(n*l.numbers*8) + scratch.Footprint(n*l.strings*records.SizeOf[string]())
}

// fits reports whether that scratch may be borrowed under a cap.
func (l layout) fits(n, maxScratch int) bool {
	// Short elements have more bytes of scratch than a 32-bit int may count.
	countable := n <= math.MaxInt/2/(8+8*l.numbers+records.SizeOf[string]()*l.strings)
	return countable && l.bytes(n) <= maxScratch && scratch.Affordable(l.bytes(n))
}

// keyMemory is the borrowed memory that holds every key of every element.
type keyMemory struct {
	ranks   scratch.Buffer[uint64]
	strings scratch.Buffer[string]
}

func (l layout) borrow(n int) keyMemory {
	return keyMemory{scratch.Get[uint64](n * l.numbers), scratch.Get[string](n * l.strings)}
}

func (m keyMemory) release(workers int) {
	m.ranks.Release()
	m.strings.ReleaseOn(workers)
}

// appendColumns appends the columns that m holds for the keys of n elements.
func appendColumns[E any](columns packed.Columns, m keyMemory, keys []Key[E], n int, descending bool) packed.Columns {
	ranks, strings := m.ranks.S, m.strings.S
	for _, k := range keys {
		f := k.Form()
		for range f.numbers {
			columns = append(columns, packed.Column{Ranks: ranks[:n], Descending: descending != f.descending})
			ranks = ranks[n:]
		}
		for range f.strings {
			columns = append(columns, packed.Column{Strings: strings[:n], Descending: descending != f.descending})
			strings = strings[n:]
		}
	}
	return columns
}

// extract computes every key of x[lo:hi] into m.
func extract[E any](m keyMemory, keys []Key[E], x []E, lo, hi int) {
	ranks, strings := m.ranks.S, m.strings.S
	for _, k := range keys {
		k.Extract(ranks, strings, x, lo, hi)
		f := k.Form()
		ranks, strings = ranks[f.numbers*len(x):], strings[f.strings*len(x):]
	}
}
