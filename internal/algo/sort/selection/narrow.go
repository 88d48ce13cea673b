package selection

import (
	"math"
	"math/bits"
	"runtime"
	"slices"
	"unsafe"

	"github.com/attune/attune/internal/run/noescape"
	"github.com/attune/attune/internal/run/parallel"
)

// patience is how many partitions may fail to shrink a range by a sixteenth before
// it is sorted, which bounds the time on any input.
const patience = 8

// An order holds the steps that depend on the type of the elements. Pivots are
// values that are equal only if their elements are.
type order[E comparable] interface {
	// Finish selects the ranks in x[from:to] and reports so, if that is short. It
	// sorts a range of any length if forced.
	Finish(x []E, from, to int, ranks []int, forced bool) bool
	// Quantile samples about size elements of x, and returns the pivot that has the
	// share of them before it that aim asks for.
	Quantile(x []E, size int, aim aim) quantile[E]
	// Partition moves the elements before pivot to the front, with its equals if
	// asked, and returns their number, which should be near the one expected.
	Partition(x []E, pivot E, equals bool, expected, workers int) int
}

// An aim is the share of a range that lies before a wanted rank, and a margin in
// standard deviations of the longest sample.
type aim struct{ share, margin float64 }

// early reports whether the rank is in the first half.
func (a aim) early() bool { return a.share < 0.5 }

// place returns the place in a sorted sample that lies the margin from the rank,
// towards the middle. The rank then very likely ends up in the shorter part.
func (a aim) place(size int) int {
	edge := min(a.share, 1-a.share)
	expected := edge * float64(size)
	// A margin costs less in a large sample, and small counts have a long upper tail.
	margin := a.margin * float64(bits.Len(uint(size))) / float64(bits.Len(longSample))
	place := min(int(expected+margin*math.Sqrt(expected*(1-edge))+margin*margin/3), size/2)
	if a.early() {
		return place
	}
	return size - 1 - place
}

// A quantile is a pivot, and how many of a sample lie before it and up to it.
type quantile[E any] struct {
	pivot              E
	before, upTo, size int
}

func quantileOf[E comparable](sorted []E, a aim) quantile[E] {
	place := a.place(len(sorted))
	q := quantile[E]{sorted[place], place, place + 1, len(sorted)}
	for q.before > 0 && sorted[q.before-1] == q.pivot {
		q.before--
	}
	for q.upTo < len(sorted) && sorted[q.upTo] == q.pivot {
		q.upTo++
	}
	return q
}

// A part is a range that has been partitioned off, and the ranks in it.
type part[E comparable] struct {
	from, to int
	// first and last are the pivots that bound the range and may lie in it.
	first, last bound[E]
	misses      int // partitions that hardly shrank it
}

type bound[E comparable] struct {
	pivot E
	known bool
}

// A narrower selects as Floyd and Rivest do. It partitions at pivots from samples
// that lie just beside a rank, so a median takes one and a half passes.
type narrower[E comparable, O order[E]] struct {
	x     []E
	order O
	task
	// perWork is the elements in a unit of work: see [sortplan.Call].
	perWork int
}

// selectIn selects ranks that ascend.
func selectIn[E comparable, O order[E]](x []E, ranks []int, o O, t task, perWork int) {
	onStack := unsafe.Slice(noescape.Pointer(&ranks[0]), len(ranks)) // workers get copies
	narrower[E, O]{x, o, t, perWork}.narrow(part[E]{to: len(x)}, onStack)
	runtime.KeepAlive(ranks)
}

// narrow selects the ranks, which ascend and lie in p.
func (n narrower[E, O]) narrow(p part[E], ranks []int) {
	for len(ranks) > 0 && !n.order.Finish(n.x, p.from, p.to, ranks, p.misses > patience) {
		left, right := n.split(p, ranks)
		inLeft, _ := slices.BinarySearch(ranks, left.to)
		inRight, _ := slices.BinarySearch(ranks, right.from)
		switch {
		case inRight == len(ranks):
			p, ranks = left, ranks[:inLeft]
			continue
		case n.workers > 1 && inLeft > 2 && len(ranks)-inRight > 2 && 3*min(left.to-left.from, right.to-right.from) > p.to-p.from:
			n.narrowBoth([2]part[E]{left, right}, ranks[:inLeft], ranks[inRight:])
			return
		case inLeft > 0:
			n.narrow(left, ranks[:inLeft])
		}
		p, ranks = right, ranks[inRight:]
	}
}

// split partitions p. A part whose elements are all equal comes back empty.
func (n narrower[E, O]) split(p part[E], ranks []int) (left, right part[E]) {
	x := n.x[p.from:p.to]
	a := aim{(float64(nearest(ranks, p.from+len(x)/2)-p.from) + 0.5) / float64(len(x)), float64(n.Margin) / 10}
	q := n.order.Quantile(x, int(math.Sqrt(float64(len(x))))*n.Sample/100, a)

	// The pivot's equals go with the rank, unless that leaves nothing on the other side.
	pivot := bound[E]{q.pivot, true}
	equals := a.early() && q.upTo < q.size || q.before == 0
	if pivot == p.first || pivot == p.last {
		equals = pivot == p.first
	}
	expected := q.before
	if equals {
		expected = q.upTo
	}
	workers := 1
	if n.workers > 1 {
		// Helpers that are awake are worth half of the work.
		workers = max(1, min(n.workers, 2*(len(x)/n.perWork)/n.Grain))
	}
	middle := p.from + n.order.Partition(x, q.pivot, equals, int(float64(expected)/float64(q.size)*float64(len(x))), workers)

	left, right = p, p
	left.to, right.from = middle, middle
	if equals {
		left.last, right.first = pivot, bound[E]{}
	} else {
		left.last, right.first = bound[E]{}, pivot
	}
	if left.last.known && left.last == left.first {
		left.to = left.from
	}
	if right.first.known && right.first == right.last {
		right.from = right.to
	}
	if most := len(x) - len(x)/16; left.to-left.from >= most {
		left.misses++
	} else if right.to-right.from >= most {
		right.misses++
	}
	return left, right
}

// nearest returns the rank that is nearest to a place.
func nearest(ranks []int, place int) int {
	if len(ranks) == 1 {
		return ranks[0]
	}
	i, _ := slices.BinarySearch(ranks, place)
	if i == len(ranks) || i > 0 && place-ranks[i-1] < ranks[i]-place {
		i--
	}
	return ranks[i]
}

// narrowBoth divides the workers between two parts.
func (n narrower[E, O]) narrowBoth(parts [2]part[E], inLeft, inRight []int) {
	ranks := [2][]int{slices.Clone(inLeft), slices.Clone(inRight)}
	parallel.For(2, 2, func(_, i int) {
		half := n
		half.workers = (n.workers + i) / 2
		half.narrow(parts[i], ranks[i])
	})
}
