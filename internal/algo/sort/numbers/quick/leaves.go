package quick

import (
	"math/bits"

	"github.com/attune/attune/internal/algo/sort/numbers/kernel"
)

// This file holds the two ways in which a range can end before it is short
// enough for a network. Both work on the stack, in arrays of a few sizes, since
// each use has to clear one.

// MostCounted is the most values that a range may span and be counted.
const MostCounted = 4096

// leastCounted is the fewest, below which partitions are quicker.
const leastCounted = 4

// countable reports whether n keys within b are quicker to count than to compare.
func countable[K kernel.Key](n int, b kernel.Bounds[K]) bool {
	values := n + n/3
	if n < MostCounted/2 {
		values = n / 2 // few partitions are left to save
	}
	return b.Span()-leastCounted < MostCounted-leastCounted && b.Span() < uint64(values) && uint64(n)>>32 == 0
}

//go:noinline
func count[K kernel.Key](x []K, b kernel.Bounds[K]) {
	var counts []uint32
	switch span := b.Span(); {
	case span < MostCounted/16:
		counts = new([MostCounted / 16]uint32)[:]
	case span < MostCounted/4:
		counts = new([MostCounted / 4]uint32)[:]
	default:
		counts = new([MostCounted]uint32)[:]
	}
	kernel.Tally(x, counts, b)
	kernel.Expand(x, counts, b.Lo, K(1)<<b.Shift)
}

// leastTagged is the shortest range of many that is worth a look by taggable.
const leastTagged = 384

// taggable reports whether the tags of x, whose keys lie within b, promise to
// tell nearly all of them apart.
func taggable[K kernel.Key](set kernel.Set, x []K, b kernel.Bounds[K]) bool {
	shift, crowded := kernel.TagShift(len(x), b)&63, 0
	// Three keys are enough to turn down floats of both signs, and most skew.
	p, q, r := x[len(x)/6], x[len(x)/2], x[len(x)/6*5]
	middle := median(p, q, r)
	if min(kernel.Distance(min(p, q, r), middle), kernel.Distance(middle, max(p, q, r)))>>shift < uint64(8*len(x)) {
		return false
	}
	var sample [16]K
	Sample(sample[:], x)
	kernel.SmallWith(set, sample[:])
	// Neighbours in the sample have len(x)/16 keys between them, and should
	// have many times the tags. Equal keys need no telling apart, but if they are many,
	// partitions end early.
	for i, k := range sample[1:] {
		gap := kernel.Distance(sample[i], k)
		crowded += kernel.Bit(gap>>shift < uint64(2*len(x))) + 2*kernel.Bit(gap > 0)*kernel.Bit(gap>>shift < uint64(len(x)/4))
	}
	return crowded <= 2
}

// sortByTags sorts 64-bit keys within b as 32-bit tags, of which a vector holds
// twice as many, and then those keys whose tags tie. It reports whether those
// were few enough for the tags to pay.
func sortByTags[K kernel.Key](set kernel.Set, x []K, b kernel.Bounds[K]) (paid bool) {
	arrange(set, x, b)
	shift := kernel.TagShift(len(x), b) & 63
	top := func(i int) uint64 { return kernel.Distance(b.Lo, x[i]) >> shift }
	ties, sortedAgain := 0, 0
	for at := kernel.Ascending(x, kernel.Recoding[K]{}); at < len(x); at += kernel.Ascending(x[at:], kernel.Recoding[K]{}) {
		from := at - 1
		for from > 0 && top(from-1) == top(at) {
			from--
		}
		ties++
		if ties > 3+at/32 {
			// Where ties crowd, one network takes many.
			at = min(len(x)-1, max(at, from+kernel.NetworkSizeWith[K](set)*7/8))
		}
		for at++; at < len(x) && top(at) == top(at-1); {
			at++
		}
		switch n := at - from; {
		case n == 2:
			x[from], x[from+1] = x[from+1], x[from]
		case n <= kernel.NetworkSizeWith[K](set):
			kernel.NetworkWith(set, x, from, at, b.Lo, b.Hi)
		default:
			compare(set, x[from:at], kernel.Survey(x[from:at]), 2*bits.Len(uint(n)), true)
		}
		sortedAgain += at - from
		if at-from > kernel.NetworkSizeWith[K](set)/2 {
			ties += (at - from) / 32
		}
	}
	return sortedAgain < len(x)/3
}

// arrange puts x in the order of its tags.
//
//go:noinline
func arrange[K kernel.Key](set kernel.Set, x []K, b kernel.Bounds[K]) {
	var held []K
	switch {
	case len(x) <= kernel.MaxTagged/8:
		held = new([kernel.MaxTagged / 8]K)[:]
	case len(x) <= kernel.MaxTagged/2:
		held = new([kernel.MaxTagged / 2]K)[:]
	default:
		held = new([kernel.MaxTagged]K)[:]
	}
	Within(set, kernel.Tag(x, held, b), kernel.Bounds[int32]{Lo: kernel.Min[int32](), Hi: kernel.Max[int32]()})
	kernel.Untag(x, held[:1<<bits.Len(uint(len(x)-1))])
}
