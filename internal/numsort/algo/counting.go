package algo

import (
	"math"
	"sort"

	"github.com/attune/attune/internal/cache"
	"github.com/attune/attune/internal/numsort/kernel"
	"github.com/attune/attune/internal/parallel"
	"github.com/attune/attune/internal/scratch"
)

// countingSort counts how often each value occurs, and writes the values out.
// Where the keys span more values than it has counters, it counts the densest
// window and leaves those outside to quicksort, which suits heavy tails.
func countingSort[K kernel.Key](x []K, j Job) {
	limit := uint64(counters(len(x)))
	b := survey(j.Workers, x)
	if uint64(len(x)) > math.MaxUint32 { // a counter could overflow
		quickSort(x, j)
		return
	}
	if b.Span() >= limit {
		window := densest(x, b, limit)
		end := len(x)
		if window.Hi < b.Hi {
			end = partition(j.Workers, x, window.Hi)
			quickSort(x[end:], j)
		}
		start := 0
		if window.Lo > b.Lo {
			start = partition(j.Workers, x[:end], window.Lo-1)
			quickSort(x[:start], j)
		}
		x, b = x[start:end], window
	}
	if b.Lo == b.Hi {
		return
	}
	values, step := int(b.Span())+1, K(1)<<b.Shift
	countInto(j.Workers, len(x), values,
		func(lo, hi int, counts []uint32) { tally(x[lo:hi], counts, b) },
		func(lo, hi, first int, counts []uint32) { expand(x[lo:hi], counts, b.Lo+K(first)*step, step) })
}

// counters returns the most values that are counted for n keys.
func counters(n int) int { return min(2*n, cache.L2()/2) }

func countingNeed(n, _ int, j Job) int { return countNeed(j.Workers, counters(n)) }

// densest returns the bounds of fewer than limit values that hold the most of
// a sample of x, whose keys lie within b.
func densest[K kernel.Key](x []K, b kernel.Bounds[K], limit uint64) kernel.Bounds[K] {
	var buffer [256]K
	sample := sortedSample(buffer[:min(len(buffer), len(x)/16+1)], x)
	first, held := 0, 1
	for i := 0; i+held < len(sample); {
		if kernel.Distance(sample[i], sample[i+held])>>b.Shift < limit {
			first, held = i, held+1
		} else {
			i++
		}
	}
	return kernel.Bounds[K]{Lo: sample[first], Hi: sample[first+held-1], Shift: b.Shift}
}

// counterPad keeps different workers' counters out of one cache line.
const counterPad = 16

// countNeed returns the scratch of countInto.
func countNeed(workers, values int) int {
	return scratch.Footprint(4 * workers * (values + counterPad))
}

// countInto is counting sort for n < 2³² elements of any type. tally adds the
// elements from lo to hi to counts, which has a place for each value. expand
// overwrites them with each value from first on as often as counts says, and
// stops at hi.
func countInto(workers, n, values int, tally func(lo, hi int, counts []uint32), expand func(lo, hi, first int, counts []uint32)) {
	stride := values + counterPad
	table := scratch.Get[uint32](workers * stride)
	defer table.Release()
	Spread(workers, len(table.S), func(lo, hi int) { clear(table.S[lo:hi]) })
	parts := chunks(workers, n)
	parallel.For(workers, parts, func(worker, i int) {
		lo, hi := parallel.Span(n, parts, i)
		tally(lo, hi, table.S[worker*stride:][:values])
	})

	// Add up the workers' counts, noting where each group of values ends.
	counts := table.S[:values]
	groups := min(values, 8*workers)
	ends := make([]int, groups+1)
	parallel.For(workers, groups, func(_, g int) {
		lo, hi := parallel.Span(values, groups, g)
		for other := stride; other < len(table.S); other += stride {
			for i, c := range table.S[other+lo : other+hi] {
				counts[lo+i] += c
			}
		}
		sum := 0
		for _, c := range counts[lo:hi] {
			sum += int(c)
		}
		ends[g+1] = sum
	})
	for g := range groups {
		ends[g+1] += ends[g]
	}

	// Share out the output, not the values, one of which may be most of it.
	parts = min(parts, 8*workers)
	parallel.For(workers, parts, func(_, i int) {
		lo, hi := parallel.Span(n, parts, i)
		g := sort.SearchInts(ends, lo+1) - 1
		value, _ := parallel.Span(values, groups, g)
		end := ends[g] + int(counts[value])
		for ; end <= lo; end += int(counts[value]) {
			value++
		}
		end = min(end, hi)
		expand(lo, end, value, counts[value:value+1])
		expand(end, hi, value+1, counts[value+1:])
	})
}

// expand fills x with counts[i] copies of first + i·step, for rising i.
func expand[E kernel.Key | uint8 | uint16](x []E, counts []uint32, first, step E) {
	at := 0
	for _, c := range counts {
		if c <= 4 && at+4 <= len(x) {
			// Writing too many is quicker than a loop that ends at random.
			four := x[at : at+4 : at+4]
			four[0], four[1], four[2], four[3] = first, first, first, first
			at += int(c)
		} else {
			n := int(min(uint(c), uint(len(x)-at)))
			fill(x[at:at+n], first)
			if at += n; at == len(x) {
				return
			}
		}
		first += step
	}
}

func fill[E any](x []E, v E) {
	const seed, most = 32, 2048
	for i := range x[:min(len(x), seed)] {
		x[i] = v
	}
	for n := seed; n < len(x); {
		n += copy(x[n:], x[:min(n, most)])
	}
}
