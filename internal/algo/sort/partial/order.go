package partial

import (
	"github.com/attune/attune/internal/algo/sort/records"
	"github.com/attune/attune/internal/algo/sort/sortplan"
)

// An order holds the inner loops of the partial sorts, so that those for
// ordered types call no function for each element.
type order[E any] interface {
	Compare(a, b E) int
	// Next returns the index of the first element that comes before bound, or len(x).
	Next(x []E, bound E) int
	// Partition moves the elements that come before pivot to the front, with
	// its equals if asked, and returns their number.
	Partition(x []E, pivot E, equals bool) int
	// Collect is Partition without the equals, for a pivot that few come before.
	Collect(x []E, pivot E) int
	// Quantile returns the element of a rank, from 1, in a sample of x of the
	// given size, and at most how many of the sample come before it. It may reorder x.
	Quantile(x []E, size, rank int) (e E, before int)
	// Select moves the first k elements to x[:k] with package selection, if vector
	// kernels partition them, and reports whether it did.
	Select(x []E, k, workers int) bool
	// Vector reports whether vector kernels partition and sort the elements.
	Vector() bool
}

// heapQuantile is Quantile for any order.
func heapQuantile[E any](x []E, size, rank int, o order[E]) (e E, before int) {
	// The sample gathers at the back, since the front may be in order.
	sample := x[len(x)-size:]
	for i := size - 1; i >= 0; i-- {
		place := sortplan.Place(len(x), size, i)
		sample[i], x[place] = x[place], sample[i]
	}
	heapPick(sample, rank, o)
	return sample[0], rank - 1
}

// collect is Collect for any order.
func collect[E any](x []E, pivot E, o order[E]) (n int) {
	for i := o.Next(x, pivot); i < len(x); i += 1 + o.Next(x[i+1:], pivot) {
		x[n], x[i] = x[i], x[n]
		n++
	}
	return n
}

type byFunc[E any] func(a, b E) int

func (f byFunc[E]) Compare(a, b E) int { return f(a, b) }

func (f byFunc[E]) Next(x []E, bound E) int {
	for i := range x {
		if f(x[i], bound) < 0 {
			return i
		}
	}
	return len(x)
}

func (f byFunc[E]) Partition(x []E, pivot E, equals bool) int {
	return records.Partition(x, pivot, records.Bit(equals), f)
}

func (f byFunc[E]) Collect(x []E, pivot E) int { return collect(x, pivot, f) }

func (f byFunc[E]) Quantile(x []E, size, rank int) (E, int) { return heapQuantile(x, size, rank, f) }

func (byFunc[E]) Vector() bool { return false }

func (byFunc[E]) Select([]E, int, int) bool { return false }
