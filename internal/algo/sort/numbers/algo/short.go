package algo

import (
	"math"
	"unsafe"

	"github.com/attune/attune/internal/algo/sort/numbers/kernel"
	"github.com/attune/attune/internal/algo/sort/numbers/quick"
	"github.com/attune/attune/internal/run/scratch"
)

// stackKeys is the most short elements that are widened on the stack.
const stackKeys = 2048

// countsShort reports whether the job counts n elements of size bytes as they
// are, with a counter for every value of the type. Where there are several elements
// for each, no algorithm does anything else.
func (j Job) countsShort(n, size int) bool {
	values := 1 << (8 * size)
	return (n >= 6*values || j.Algorithm == Counting && n >= values/4) && uint64(n) <= math.MaxUint32
}

// NeedShort is Need for SortShort.
func (j Job) NeedShort(n, size int) int {
	switch {
	case j.Algorithm == Quick && j.Workers == 1:
		return 0
	case j.countsShort(n, size):
		return countNeed(j.Workers, 1<<(8*size))
	}
	return scratch.Footprint(4*n) + j.Need(n, 4)
}

// SortShort runs the job on 8- or 16-bit elements. They are counted as they are, or
// else sorted in a widened copy. Sequential quicksort takes no scratch that it
// cannot spare.
func SortShort[E kernel.Short](x []E, flip E, j Job) {
	size, light := int(unsafe.Sizeof(flip)), j.Streaming(len(x)).Workers
	if size == 1 && light == 1 {
		quickShort(j.Kernels, x, flip)
		return
	}
	if j.Algorithm == Quick && j.Workers == 1 {
		if len(x) <= stackKeys || len(x) > j.Spare/8 || !scratch.Affordable(4*len(x)) {
			quickShort(j.Kernels, x, flip)
			return
		}
		j.Spare -= scratch.Footprint(4 * len(x))
	}
	if j.countsShort(len(x), size) {
		countShort(light, x, flip)
		return
	}
	wide := scratch.Get[int32](len(x))
	defer wide.Release()
	if light > 1 || len(x) > chunkKeys {
		Spread(light, len(x), func(lo, hi int) { kernel.Extend(wide.S[lo:hi], x[lo:hi], flip) })
		Sort(wide.S, j)
		Spread(light, len(x), func(lo, hi int) { kernel.Truncate(wide.S[lo:hi], x[lo:hi], flip) })
		return
	}
	kernel.Extend(wide.S, x, flip)
	Sort(wide.S, j)
	kernel.Truncate(wide.S, x, flip)
}

func countShort[E kernel.Short](workers int, x []E, flip E) {
	countInto(workers, len(x), int(^E(0))+1,
		func(lo, hi int, counts []uint32) { tallyShort(x[lo:hi], counts, flip, 0) },
		func(lo, hi, first int, counts []uint32) { expandShort(x[lo:hi], counts, flip, first) })
}

func tallyShort[E kernel.Short](x []E, counts []uint32, flip E, first int) {
	// As in kernel.Tally, equal neighbours are kept apart.
	n := len(x) / 4
	a, b, c, d := x[:n], x[n:][:n], x[2*n:][:n], x[3*n:][:n]
	for i, e := range a {
		p, q, r, s := int(e^flip)-first, int(b[i]^flip)-first, int(c[i]^flip)-first, int(d[i]^flip)-first
		counts[p]++
		counts[q]++
		counts[r]++
		counts[s]++
	}
	for _, e := range x[4*n:] {
		counts[int(e^flip)-first]++
	}
}

// expandShort is expand for the values from first up, flipped. Flipping the top
// bit is an addition, and flipping the others turns the direction round.
func expandShort[E kernel.Short](x []E, counts []uint32, flip E, first int) {
	kernel.ExpandPlain(x, counts, E(first)^flip, (1^flip)-flip)
}

// quickShort sorts in place. It halves the range of values until the stack holds
// either the widened elements or a counter for each value.
func quickShort[E kernel.Short](set kernel.Set, x []E, flip E) {
	const counters = 256
	// In plain Go, comparing soon costs more than going through all counters.
	leastCounted := counters + 1
	if !kernel.Vector() {
		leastCounted = counters / 8
	}
	if len(x) <= 64 && len(x) < leastCounted {
		var wide [64]int32
		sortWidened(set, x, wide[:len(x)], flip)
		return
	}
	lo, hi := E(0), ^E(0)
	if len(x) > stackKeys && (int(hi) >= counters || uint64(len(x)) > math.MaxUint32) {
		lo, hi = hi, lo
		for _, e := range x {
			lo, hi = min(lo, e^flip), max(hi, e^flip)
		}
	}
	switch {
	case int(hi-lo) < counters && len(x) >= leastCounted && uint64(len(x)) <= math.MaxUint32:
		var counts [counters]uint32
		tallyShort(x, counts[:], flip, int(lo))
		expandShort(x, counts[:], flip, int(lo))
	case len(x) <= counters:
		var wide [counters]int32
		sortWidened(set, x, wide[:len(x)], flip)
	case len(x) <= stackKeys:
		var wide [stackKeys]int32
		sortWidened(set, x, wide[:len(x)], flip)
	case lo < hi:
		middle, low := lo+(hi-lo)/2, 0
		for i, e := range x {
			x[i] = x[low]
			x[low] = e
			low += kernel.Bit(e^flip <= middle)
		}
		quickShort(set, x[:low], flip)
		quickShort(set, x[low:], flip)
	}
}

func sortWidened[E kernel.Short](set kernel.Set, x []E, wide []int32, flip E) {
	kernel.Extend(wide, x, flip)
	quick.SortWith(set, wide)
	kernel.Truncate(wide, x, flip)
}
