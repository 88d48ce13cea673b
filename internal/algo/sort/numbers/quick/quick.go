// Package quick is the sequential quicksort that the other number sorts finish with.
package quick

import (
	"math/bits"

	"github.com/attune/attune/internal/algo/sort/numbers/kernel"
	"github.com/attune/attune/internal/run/parallel"
)

// pacedKeys is the size above which a range is worth a look at the clock.
const pacedKeys = 8 << 10

// Sort sorts x in place, in O(n log n) time.
func Sort[K kernel.Key](x []K) { SortWith(0, x) }

// SortWith is Sort with the kernels of a set.
func SortWith[K kernel.Key](set kernel.Set, x []K) {
	if len(x) <= kernel.NetworkSizeWith[K](set) {
		kernel.SmallWith(set, x)
		return
	}
	// The bounds of 32-bit keys serve only to count them, and a few can rule that out.
	if kernel.Size[K]() == 4 {
		if few := kernel.SurveyFew(x[:8]); few.Shift == 0 && few.Span()/8 > uint64(len(x)) {
			Within(set, x, kernel.Bounds[K]{Lo: kernel.Min[K](), Hi: kernel.Max[K]()})
			return
		}
	}
	Within(set, x, kernel.Survey(x))
}

// Within sorts keys that are known to lie within b.
func Within[K kernel.Key](set kernel.Set, x []K, b kernel.Bounds[K]) {
	within(set, x, b, 2*bits.Len(uint(len(x))))
}

func within[K kernel.Key](set kernel.Set, x []K, b kernel.Bounds[K], depthLeft int) {
	if kernel.Narrows(len(x), b) && !countable(len(x), b) {
		packed, bounds := kernel.Narrow(x, b)
		within(set, packed, bounds, depthLeft)
		kernel.Widen(x, b)
		return
	}
	compare(set, x, b, depthLeft, false)
}

// compare sorts keys within b at their own width. If they are crowded, it tries no tags.
func compare[K kernel.Key](set kernel.Set, x []K, b kernel.Bounds[K], depthLeft int, crowded bool) {
	s := sorter[K]{x: x, set: set, bounds: b, crowded: crowded, loose: kernel.Loose(set, b.Lo, b.Hi)}
	s.sort(0, len(x), b.Lo, b.Hi, depthLeft)
}

// A sorter sorts ranges of x. It keeps the whole slice because a network
// reaches past the ends of its range.
type sorter[K kernel.Key] struct {
	x       []K
	set     kernel.Set
	bounds  kernel.Bounds[K]
	loose   bool // the bounds rule out the faster network
	crowded bool // tags have failed to tell the keys apart
	pacer   parallel.Pacer
}

// sort sorts x[from:to], whose keys lie in [lo, hi]. Every pivot tightens
// those bounds, which is how runs of equal keys are found to be done.
func (s *sorter[K]) sort(from, to int, lo, hi K, depthLeft int) {
	step := K(1) << (s.bounds.Shift & 63)
	for lo != hi {
		x, b := s.x[from:to], kernel.Bounds[K]{Lo: lo, Hi: hi, Shift: s.bounds.Shift}
		if len(x) <= kernel.NetworkSizeWith[K](s.set) {
			kernel.NetworkWith(s.set, s.x, from, to, s.bounds.Lo, s.bounds.Hi)
			return
		}
		if s.shortcut(x, b, depthLeft) {
			return
		}
		if len(x) > pacedKeys {
			s.pacer.Pace()
		}
		pivot, uniform := choosePivot(s.set, x)
		if uniform {
			b = kernel.Survey(x)
			if b.Lo == b.Hi {
				return
			}
			lo, hi = b.Lo, b.Hi
		}
		depthLeft--
		if depthLeft < 0 {
			// The samples mislead. Halving the bounds ends within a key's width.
			pivot = lo + K(kernel.Distance(lo, hi)/2)&-step
		}
		if pivot == hi {
			pivot -= step
		}
		middle := from + kernel.PartitionWith(s.set, x, pivot)
		s.sort(from, middle, lo, pivot, depthLeft)
		from, lo = middle, pivot+step
	}
}

// shortcut sorts a range whose keys lie within b, and reports so, if those allow
// something quicker than partitioning it as it is.
func (s *sorter[K]) shortcut(x []K, b kernel.Bounds[K], depthLeft int) bool {
	switch {
	case countable(len(x), b):
		count(x, b)
	case kernel.Size[K]() == 4:
		return false
	case kernel.Narrows(len(x), b):
		within(s.set, x, b, depthLeft)
	case kernel.Tags(s.set) && !s.crowded && len(x) <= kernel.MaxTagged && len(x) >= min(leastTagged, len(s.x)):
		if taggable(s.set, x, b) {
			s.crowded = !sortByTags(s.set, x, b)
		} else {
			compare(s.set, x, b, depthLeft, true) // a look at each of its parts would cost more than it finds
		}
	case s.loose && kernel.Tight(b.Lo, b.Hi):
		compare(s.set, x, b, depthLeft, s.crowded)
	default:
		return false
	}
	return true
}

// choosePivot returns a key near the median of x, which holds more than nine, and
// whether the keys that it looked at suggest that all are equal.
func choosePivot[K kernel.Key](set kernel.Set, x []K) (pivot K, uniform bool) {
	if len(x) < 32*kernel.NetworkSizeWith[K](set) {
		d := len(x) / 9
		y := x[d/2:]
		a, b, c := median(y[0], y[3*d], y[6*d]), median(y[d], y[4*d], y[7*d]), median(y[2*d], y[5*d], y[8*d])
		return median(a, b, c), (a^b)|(a^c) == 0
	}
	var buffer [64]K
	sample := buffer[:min(len(buffer), kernel.NetworkSizeWith[K](set))]
	Sample(sample, x)
	kernel.SmallWith(set, sample)
	return sample[len(sample)/2], sample[0] == sample[len(sample)-1]
}

func median[K kernel.Key](a, b, c K) K { return max(min(a, b), min(max(a, b), c)) }

// Sample fills sample with one key from each of as many equal parts of x,
// which is no shorter. The places depend only on the lengths.
func Sample[E any](sample, x []E) {
	stride, random := len(x)/len(sample), uint64(len(x))
	for i := range sample {
		random = random*6364136223846793005 + 1442695040888963407
		offset, _ := bits.Mul64(random, uint64(stride))
		sample[i] = x[i*stride+int(offset)]
	}
}
