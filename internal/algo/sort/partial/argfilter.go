package partial

import (
	"cmp"
	"math"

	"github.com/attune/attune/internal/algo/sort/numbers/quick"
	"github.com/attune/attune/internal/algo/sort/records"
	"github.com/attune/attune/internal/algo/sort/selection"
	"github.com/attune/attune/internal/algo/sort/sortplan"
	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/internal/run/parallel"
	"github.com/attune/attune/internal/run/scratch"
)

// scanBytes is what one task of a filter reads.
const scanBytes = 128 << 10

// A shortlist holds the ascending indices of the elements that may be among the
// first k. When it is full it keeps the first k, and the last of those is its bound.
type shortlist[E cmp.Ordered] struct {
	job     *ArgJob[E]
	indices scratch.Buffer[int]
	values  scratch.Buffer[E] // room to select in
	n       int
	// Only what comes before the bound is added, once there is one.
	bound   E
	bounded bool
	_       [64]byte // keeps the workers' lists in different cache lines
}

// room returns the length of a shortlist.
func (j *ArgJob[E]) room() int { return min(len(j.x), 3*j.k+32) + strideBytes }

// filter finds the indices in one pass that skips all past a sampled bound. It takes
// a second if the sample misled it. The time is linear on any input.
func (j *ArgJob[E]) filter(workers int) []int {
	lists := make([]shortlist[E], workers)
	for i := range lists {
		l := &lists[i]
		l.job, l.indices, l.values = j, scratch.Get[int](j.room()), scratch.Get[E](j.room())
	}
	defer func() {
		for i := range lists {
			lists[i].indices.Release()
			lists[i].values.Release()
		}
	}()
	bound, bounded := lists[0].sampleBound()
	if j.scan(lists, bound, bounded) < j.k {
		j.scan(lists, bound, false)
	}
	l := &lists[0]
	for i := 1; i < workers; i++ {
		l.join(&lists[i])
	}
	l.trim()
	order := j.argSort(l.gather(), workers)
	for i, place := range order {
		order[i] = l.indices.S[place]
	}
	return order
}

// scan fills the lists from all of x, and returns how many they hold.
func (j *ArgJob[E]) scan(lists []shortlist[E], bound E, bounded bool) (n int) {
	for i := range lists {
		lists[i].n, lists[i].bound, lists[i].bounded = 0, bound, bounded
	}
	parts := max(len(j.x)/(scanBytes/records.SizeOf[E]()), 4*len(lists)-3)
	// Tasks start in rising order, so the indices of each list ascend.
	parallel.For(len(lists), parts, func(worker, i int) { lists[worker].add(parallel.Span(len(j.x), parts, i)) })
	for i := range lists {
		n += lists[i].n
	}
	return n
}

// sampleBound returns an element that very likely has k others before it, if the
// sample shows one.
func (l *shortlist[E]) sampleBound() (bound E, found bool) {
	j, o := l.job, &l.job.order
	n, k := float64(len(j.x)), float64(j.k)
	// At this size, a larger sample costs about what its lesser error saves.
	size := min(int(math.Cbrt(n*k))*j.plan.Sample/25, len(j.x)/8)
	expected := k / n * float64(size)
	rank := int(expected+float64(j.plan.Margin)/10*math.Sqrt(expected)) + 1
	if rank+1 >= size || !sortplan.Fits(2*scratch.Footprint(size*records.SizeOf[E]()), &j.options) {
		return bound, false
	}
	buffer := scratch.Get[E](size)
	defer buffer.Release()
	sample := buffer.S
	quick.Sample(sample, j.x)
	selection.At(sample, rank, o.descending, 1)
	// The bound is the next value, since its own equals are left out.
	last := sample[rank]
	for _, e := range sample[rank+1:] {
		if (!found || o.Compare(e, bound) < 0) && o.Compare(last, e) < 0 {
			bound, found = e, true
		}
	}
	return bound, found
}

// add offers the elements from lo to hi.
func (l *shortlist[E]) add(lo, hi int) {
	x, o, indices := l.job.x[:hi], &l.job.order, l.indices.S
	stride := strideBytes / records.SizeOf[E]()
	for i := lo; i < hi; {
		if l.n > len(indices)-strideBytes {
			l.trim()
		}
		n, bound := l.n, l.bound
		if l.bounded {
			i += o.skip(x[i:], bound)
		}
		switch end := min(i+stride, hi); {
		case !l.bounded:
			for ; i < end; i, n = i+1, n+1 {
				indices[n] = i
			}
		case o.descending:
			for ; i < end; i++ {
				indices[n] = i
				n += records.Bit(cmp.Less(bound, x[i]))
			}
		default:
			for ; i < end; i++ {
				indices[n] = i
				n += records.Bit(cmp.Less(x[i], bound))
			}
		}
		l.n = n
	}
}

// gather returns a copy of the listed elements.
func (l *shortlist[E]) gather() []E {
	x, values := l.job.x, l.values.S[:l.n]
	for i, index := range l.indices.S[:l.n] {
		values[i] = x[index]
	}
	return values
}

// trim keeps the first k of the list.
func (l *shortlist[E]) trim() {
	x, k, o := l.job.x, l.job.k, &l.job.order
	if l.n <= k {
		return
	}
	values := l.gather()
	selection.At(values, k-1, o.descending, 1)
	bound, equals := values[k-1], 0
	for _, e := range values[:k] {
		equals += records.Bit(o.Compare(e, bound) == 0)
	}
	indices, n := l.indices.S[:l.n], 0
	for _, index := range indices {
		e := x[index]
		indices[n] = index
		if e == bound || e != e && bound != bound {
			n += records.Bit(equals > 0)
			equals--
		} else {
			n += records.Bit(cmp.Less(e, bound) != o.descending)
		}
	}
	l.n, l.bound, l.bounded = n, bound, true
}

// join adds what may be among the first k of another list.
func (l *shortlist[E]) join(other *shortlist[E]) {
	if l.n+other.n > len(l.indices.S) {
		l.trim()
		other.trim()
	}
	l.n += copy(l.indices.S[l.n:], other.indices.S[:other.n])
	selection.SortAll(l.indices.S[:l.n], call.Options{Workers: 1})
}
