package algo

import (
	"math"
	"sort"

	"github.com/attune/attune/internal/algo/sort/numbers/kernel"
	"github.com/attune/attune/internal/run/machine"
	"github.com/attune/attune/internal/run/parallel"
	"github.com/attune/attune/internal/run/scratch"
)

type byCounting struct{}

func (byCounting) sort32(x []int32, j Job) { countingSort(x, j) }
func (byCounting) sort64(x []int64, j Job) { countingSort(x, j) }

// countingSort counts how often each value occurs, and writes the values out.
// Where the keys span more values than it has counters, it counts the densest
// window and leaves those outside to quicksort, which suits heavy tails.
// If no window holds most keys, it leaves them all.
func countingSort[K kernel.Key](x []K, j Job) {
	if uint64(len(x)) > math.MaxUint32 { // a counter could overflow
		quickSort(x, j)
		return
	}
	if plainlySparse(x) {
		giveUp(x, j)
		return
	}
	light := j.Streaming(len(x))
	b := Survey(light.Workers, x)
	if b.Span() >= min(uint64(len(x))*uint64(j.Counters)/100, uint64(counters(len(x)))) {
		var buffer [256]K
		sample := sortedSample(buffer[:min(len(buffer), len(x)/256+min(len(x), 8))], x)
		window, held := densest(sample, len(x), b.Shift)
		if held <= len(sample)/2 {
			giveUp(x, j)
			return
		}
		window = reach(window, b, counters(len(x)))
		end := len(x)
		if window.Hi < b.Hi {
			end = partition(j.Kernels, light.Workers, x, window.Hi)
			quickSort(x[end:], j.on(len(x)-end))
		}
		start := 0
		if window.Lo > b.Lo {
			start = partition(j.Kernels, light.Workers, x[:end], window.Lo-1)
			quickSort(x[:start], j.on(start))
		}
		x, b = x[start:end], window
	}
	countWithin(x, b, light)
}

// plainlySparse reports whether a few keys show that no window holds many. That spares
// a pass over them all.
func plainlySparse[K kernel.Key](x []K) bool {
	var buffer [16]K
	if len(x) < 4*leastChunkKeys {
		return false
	}
	sample := sortedSample(buffer[:], x)
	_, held := densest(sample, len(x), kernel.SurveyFew(sample).Shift)
	return held < len(sample)/4
}

// countWithin sorts x with a counter for each value within b.
func countWithin[K kernel.Key](x []K, b kernel.Bounds[K], j Job) {
	if b.Lo == b.Hi {
		return
	}
	values, step := int(b.Span())+1, K(1)<<b.Shift
	if j.Workers == 1 {
		table := scratch.Get[uint32](values)
		defer table.Release()
		clear(table.S)
		kernel.Tally(x, table.S, b)
		kernel.Expand(x, table.S, b.Lo, step)
		return
	}
	countInto(j.Workers, len(x), values,
		func(lo, hi int, counts []uint32) { kernel.Tally(x[lo:hi], counts, b) },
		func(lo, hi, first int, counts []uint32) { kernel.Expand(x[lo:hi], counts, b.Lo+K(first)*step, step) })
}

// counters returns the most values that are counted for n keys.
func counters(n int) int { return min(2*n, machine.L2()/2) }

func (byCounting) need(n, _ int, j Job) int { return countNeed(j.Workers, counters(n)) }

// densest returns the window of values in which counting n keys saves most, and
// how much of their sorted sample it holds. All keys share shift low bits.
func densest[K kernel.Key](sample []K, n int, shift uint8) (window kernel.Bounds[K], held int) {
	// A key that is counted saves what two values cost.
	saving, limit := uint64(2*n/len(sample)), uint64(counters(n))
	span := func(from, to int) uint64 { return kernel.Distance(sample[from], sample[to]) >> (shift & 63) }
	var best uint64
	first := 0
	for last := range sample {
		for span(first, last) >= limit {
			first++
		}
		if span(first, last) > uint64(last-first)*saving {
			first = last
		}
		if gain := uint64(last-first+1)*saving - span(first, last); gain >= best {
			best, window, held = gain, kernel.Bounds[K]{Lo: sample[first], Hi: sample[last], Shift: shift}, last-first+1
		}
	}
	return window, held
}

// reach widens a window to each end of all that is near, which saves a
// partition, if it then still spans less than limit.
func reach[K kernel.Key](window, all kernel.Bounds[K], limit int) kernel.Bounds[K] {
	near := func(wider kernel.Bounds[K]) bool {
		return wider.Span() < min(uint64(limit), window.Span()+uint64(limit)/8)
	}
	if wider := (kernel.Bounds[K]{Lo: all.Lo, Hi: window.Hi, Shift: all.Shift}); near(wider) {
		window = wider
	}
	if wider := (kernel.Bounds[K]{Lo: window.Lo, Hi: all.Hi, Shift: all.Shift}); near(wider) {
		window = wider
	}
	return window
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
	// A few counters are not worth a pass of all workers.
	few := max(1, min(workers, len(table.S)/(4*leastChunkKeys)))
	Spread(few, len(table.S), func(lo, hi int) { clear(table.S[lo:hi]) })
	parts := chunks(workers, n)
	parallel.Near(workers, parts, func(worker, i int) {
		lo, hi := parallel.Span(n, parts, i)
		tally(lo, hi, table.S[worker*stride:][:values])
	})

	// Add up the workers' counts, noting where each group of values ends.
	counts := table.S[:values]
	groups := min(values, 8*workers)
	ends := make([]int, groups+1)
	parallel.For(few, groups, func(_, g int) {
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
	parallel.Near(workers, parts, func(_, i int) {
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
