package partial

import (
	"cmp"
	"unsafe"

	"github.com/attune/attune/internal/algo/sort/selection"
)

// mostInserted is the greatest k for insertion, which may move k elements for each
// one. It is a power of two.
const mostInserted = 32

// A direction is known to the compiler by its size.
type (
	direction interface{ upwards | downwards }

	upwards   [0]byte
	downwards [1]byte
)

// argInsertion keeps the first k ≤ mostInserted elements so far in order. It gives up,
// and returns nil, after the given number of replacements.
func argInsertion[E cmp.Ordered](x []E, k, replacements int, down bool) []int {
	switch {
	case k == 0:
		return []int{}
	case down:
		return insertAll[downwards](x, k, replacements)
	}
	return insertAll[upwards](x, k, replacements)
}

// insertAll holds the elements in a ring, from the last of the order to the first.
// One that comes before all others, as in input that runs against the order, moves none.
func insertAll[D direction, E cmp.Ordered](x []E, k, replacements int) []int {
	const mask = mostInserted - 1
	var (
		values     [mostInserted]E
		indices    [mostInserted]int
		start, end int
		o          *natural[E]
	)
	down := unsafe.Sizeof(*new(D)) > 0
	if len(x) > 4*quietSteps {
		o = newNatural[E](down)
	}
	// A start that is in order fills the ring from its back, since each would move all others.
	for end < k && (end == 0 || down && x[end-1] >= x[end] || !down && x[end-1] <= x[end]) {
		end++
	}
	for i, e := range x[:end] {
		values[(end-1-i)&mask], indices[(end-1-i)&mask] = e, i
	}
	for i := end; i < len(x); i++ {
		if i >= k {
			// This loop also stops at a NaN.
			bound, quiet := values[start&mask], min(len(x), i+quietSteps)
			for i < quiet && (down && x[i] <= bound || !down && x[i] >= bound) {
				i++
			}
			if i == quiet {
				if o != nil {
					i += o.skip(x[i:], bound)
				}
				i--
				continue
			}
			if down && selection.IsNaN(x[i]) || !down && selection.IsNaN(bound) {
				continue
			}
			if start == replacements {
				return nil
			}
			start++
		}
		e, place := x[i], end
		for ; place > start; place-- {
			other := values[(place-1)&mask]
			if down && cmp.Less(other, e) || !down && cmp.Less(e, other) {
				break
			}
			values[place&mask], indices[place&mask] = other, indices[(place-1)&mask]
		}
		values[place&mask], indices[place&mask] = e, i
		end++
	}
	result := make([]int, k)
	for i := range result {
		result[i] = indices[(end-1-i)&mask]
	}
	return result
}
