package partial

import "github.com/attune/attune/internal/funcsort"

// An order holds the inner loops of the partial sorts, so that those for
// ordered types call no function for each element.
type order[E any] interface {
	Compare(a, b E) int
	// Next returns the index of the first element that comes before bound, or len(x).
	Next(x []E, bound E) int
	// Partition moves the elements that come before pivot to the front, with
	// its equals if asked, and returns their number.
	Partition(x []E, pivot E, equals bool) int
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
	return funcsort.Partition(x, pivot, funcsort.Bit(equals), f)
}
