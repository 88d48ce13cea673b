package algo

import (
	"math/bits"

	"github.com/attune/attune/internal/algo/sort/numbers/kernel"
	"github.com/attune/attune/internal/algo/sort/numbers/quick"
	"github.com/attune/attune/internal/run/parallel"
)

// evenSample is the most keys that are looked at before a pass of radix sort.
const evenSample = 32

// avoidsSkew reports whether skewed keys are partitioned before radix sort takes them.
// In plain Go a partition costs as much as a pass, and passes from the least digit
// up tell apart keys that crowd into a thousandth of their range.
func (j Job) avoidsSkew() bool { return kernel.Vector() || !j.LeastFirst }

// sortEvenly is radix sort as a recursive call. A pass gains little on skewed keys,
// so it partitions the piece until that fits tmp and its keys are evenly spread.
func (p piece[K]) sortEvenly(tmp []K, j Job) {
	var pacer parallel.Pacer
	for j.Selector.pick(len(p.keys)) == Radix {
		x := p.keys
		if len(x) <= leastRadixKeys || p.depthLeft == 0 {
			quick.SortWith(j.Kernels, x)
			return
		}
		if len(x) <= len(tmp) && !j.avoidsSkew() {
			radixInCache(x, tmp[:len(x)], kernel.Survey(x), j)
			return
		}
		var buffer [evenSample]K
		sample := sortedSample(buffer[:min(evenSample, len(x)/8)], x)
		seen := kernel.SurveyFew(sample)
		if leftToQuicksort(len(x), len(tmp), sample, seen, j) {
			quick.SortWith(j.Kernels, x)
			return
		}
		if len(x) <= len(tmp) && radixSuits(len(x), sample, seen, j) {
			if b := kernel.Survey(x); radixSuits(len(x), sample, b, j) {
				radixInCache(x, tmp[:len(x)], b, j)
				return
			}
		}
		var low piece[K]
		low, p = p.splitBy(j.Kernels, sample)
		low.sortEvenly(tmp, j)
		if len(x) > leastChunkKeys {
			pacer.Pace()
		}
	}
	recurse(p.keys, tmp, j)
}

// leftToQuicksort reports whether n keys with this sorted sample, whose bounds are
// given, are ones that quicksort narrows, or on which it ends early.
func leftToQuicksort[K kernel.Key](n, room int, sample []K, seen kernel.Bounds[K], j Job) bool {
	if !j.LeastFirst && clumped(sample) {
		return true
	}
	// Dense keys are counted, here in larger parts than quicksort has counters for.
	counted := seen.Span() < uint64(n/2) && seen.Span()/uint64(n/room+1) > quick.MostCounted
	return !counted && bits.Len64(seen.Span()) <= j.Compared
}

// clumped reports whether many neighbours in a sorted sample are equal, or as good as.
func clumped[K kernel.Key](sample []K) bool {
	n, bucket := 0, kernel.Distance(sample[0], sample[len(sample)-1])>>20
	for i, k := range sample[1:] {
		n += kernel.Bit(kernel.Distance(sample[i], k) <= bucket)
	}
	return n > 2
}

// radixSuits reports whether radixInCache makes headway on n keys within b with this
// sorted sample: it finishes them whatever their skew, or no quarter of them is crowded.
func radixSuits[K kernel.Key](n int, sample []K, b kernel.Bounds[K], j Job) bool {
	if b.Span() < uint64(n) || j.LeastFirst && bits.Len64(b.Span()) <= leastFirstPasses(n, 64, j)*j.Bits {
		return true
	}
	for i, k := range sample[(len(sample)+3)/4:] {
		if kernel.Distance(sample[i], k) < kernel.Distance(b.Lo, b.Hi)/uint64(j.Crowding) {
			return false
		}
	}
	return true
}
