package partial

import (
	"cmp"

	"github.com/attune/attune/internal/funcsort"
	"github.com/attune/attune/internal/numsort/kernel"
)

// An order holds the inner loops of the partial sorts, so that those for
// ordered types call no function for each element.
type order[E any] interface {
	compare(a, b E) int
	// next returns the index of the first element that comes before bound, or len(x).
	next(x []E, bound E) int
	// partition moves the elements that come before pivot to the front, with
	// its equals if asked, and returns their number.
	partition(x []E, pivot E, equals bool) int
}

type byFunc[E any] func(a, b E) int

func (f byFunc[E]) compare(a, b E) int { return f(a, b) }

func (f byFunc[E]) next(x []E, bound E) int {
	for i := range x {
		if f(x[i], bound) < 0 {
			return i
		}
	}
	return len(x)
}

func (f byFunc[E]) partition(x []E, pivot E, equals bool) int {
	return funcsort.Partition(x, pivot, kernel.Bit(equals), f)
}

// natural is the order of cmp.Compare, or its reverse if true.
type natural[E cmp.Ordered] bool

func (descending natural[E]) compare(a, b E) int {
	if descending {
		a, b = b, a
	}
	return cmp.Compare(a, b)
}

func (descending natural[E]) next(x []E, bound E) int {
	for i := 0; ; {
		// A NaN fails every test, and so is left to the exact loop below.
		rest := x[i:]
		if descending {
			for len(rest) >= 8 && rest[0] <= bound && rest[1] <= bound && rest[2] <= bound && rest[3] <= bound &&
				rest[4] <= bound && rest[5] <= bound && rest[6] <= bound && rest[7] <= bound {
				rest = rest[8:]
			}
		} else {
			for len(rest) >= 8 && rest[0] >= bound && rest[1] >= bound && rest[2] >= bound && rest[3] >= bound &&
				rest[4] >= bound && rest[5] >= bound && rest[6] >= bound && rest[7] >= bound {
				rest = rest[8:]
			}
		}
		i = len(x) - len(rest)
		for end := min(i+8, len(x)); i < end; i++ {
			if bool(descending) && cmp.Less(bound, x[i]) || !bool(descending) && cmp.Less(x[i], bound) {
				return i
			}
		}
		if i == len(x) {
			return i
		}
	}
}

func (descending natural[E]) partition(x []E, pivot E, equals bool) int {
	// "Not after" is the negation of "before" with the operands exchanged.
	n, negate := 0, kernel.Bit(equals)
	if bool(descending) != equals {
		for i, v := range x {
			x[i], x[n] = x[n], v
			n += kernel.Bit(cmp.Less(pivot, v)) ^ negate
		}
	} else {
		for i, v := range x {
			x[i], x[n] = x[n], v
			n += kernel.Bit(cmp.Less(v, pivot)) ^ negate
		}
	}
	return n
}
