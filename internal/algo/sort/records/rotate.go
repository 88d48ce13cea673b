package records

import (
	"math/bits"

	"github.com/attune/attune/internal/run/parallel"
	"github.com/attune/attune/internal/run/scratch"
)

// A rotator merges in place: it halves a merge by a rotation until a side fits
// in a small buffer. That takes O(n) comparisons and O(n log n) moves.
type rotator[E any] struct {
	sorter[E]
	workers int
	buffers scratch.Buffer[E]
}

// newRotator borrows buffers that suit n elements and the cap, but at least a
// kilobyte for each worker. The caller releases them.
func (s sorter[E]) newRotator(n, workers, maxScratch int) rotator[E] {
	bytes := max(1<<10, min(maxScratch/workers/2, 128<<10))
	if !scratch.Affordable(bytes * workers) {
		bytes = 1 << 10
	}
	each := min(bytes/max(SizeOf[E](), 1), n)
	return rotator[E]{s, workers, scratch.Get[E](each * workers)}
}

func (r rotator[E]) buffer(worker int) []E {
	lo, hi := parallel.Span(len(r.buffers.S), r.workers, worker)
	return r.buffers.S[lo:hi]
}

// rotateSort is a stable merge sort that makes do with any amount of scratch.
func (s sorter[E]) rotateSort(x []E, workers, maxScratch int) {
	r := s.newRotator(len(x), workers, maxScratch)
	defer r.buffers.Release()
	runs := 1 << bits.Len(uint(max((len(x)-1)/mergeChunk, 4*workers-1)))
	edge := func(i int) int {
		lo, _ := parallel.Span(len(x), runs, i)
		return lo
	}
	parallel.For(workers, runs, func(worker, i int) { r.sort(x[edge(i):edge(i+1)], r.buffer(worker)) })
	for width := 1; width < runs; width *= 2 {
		merges := runs / (2 * width)
		pair := func(i int) (y []E, mid int) {
			lo := edge(2 * i * width)
			return x[lo:edge((2*i+2)*width)], edge((2*i+1)*width) - lo
		}
		if width <= 8 && merges >= workers {
			parallel.For(workers, merges, func(worker, i int) {
				y, mid := pair(i)
				r.merge(y, mid, r.buffer(worker))
			})
			continue
		}
		for i := range merges {
			r.mergeTogether(pair(i))
		}
	}
}

func (r rotator[E]) sort(x, buf []E) {
	switch {
	case len(x) <= r.Run:
		insertionSort(x, r.cmp)
	case len(x) <= len(buf):
		r.mergeChunkSort(x, buf[:len(x)])
	default:
		r.sort(x[:len(x)/2], buf)
		r.sort(x[len(x)/2:], buf)
		r.merge(x, len(x)/2, buf)
	}
}

// A pair is two neighbouring runs: x[:mid] and x[mid:].
type pair[E any] struct {
	x   []E
	mid int
}

// trim drops the elements that a merge would leave where they are. If that is
// all of them, so is the result empty.
func (r rotator[E]) trim(x []E, mid int) pair[E] {
	if mid == 0 || mid == len(x) || r.cmp(x[mid-1], x[mid]) <= 0 {
		return pair[E]{}
	}
	lo := Search(x[:mid-1], x[mid], 1, r.cmp)
	hi := mid + 1 + Search(x[mid+1:], x[mid-1], 0, r.cmp)
	return pair[E]{x[lo:hi], mid - lo}
}

// split turns a merge into two of half the length.
func (r rotator[E]) split(p pair[E], buf []E, workers int) (left, right pair[E]) {
	if rest := len(p.x) - p.mid; p.mid == 1 || rest == 1 { // trimmed, so one rotation does it
		Rotate(p.x, p.mid, buf, workers)
		return left, right
	}
	i, j := halve(p.x[:p.mid], p.x[p.mid:], r.cmp)
	Rotate(p.x[i:p.mid+j], p.mid-i, buf, workers)
	return r.trim(p.x[:i+j], i), r.trim(p.x[i+j:], p.mid-i)
}

// merge merges x[:mid] and x[mid:] on one worker.
func (r rotator[E]) merge(x []E, mid int, buf []E) { r.mergePair(r.trim(x, mid), buf) }

func (r rotator[E]) mergePair(p pair[E], buf []E) {
	for p.mid > len(buf) {
		var left pair[E]
		left, p = r.split(p, buf, 1)
		r.mergePair(left, buf)
	}
	if p.mid == 0 {
		return
	}
	a := buf[:copy(buf, p.x[:p.mid])]
	var i, j int
	defer func() { copy(p.x[i+j:], a[i:]) }()
	mergeUntilOneEnds(p.x, a, p.x[p.mid:], &i, &j, r.Streak, r.cmp)
}

// mergeTogether merges x[:mid] and x[mid:] on all workers.
func (r rotator[E]) mergeTogether(x []E, mid int) {
	if r.workers == 1 {
		r.merge(x, mid, r.buffer(0))
		return
	}
	var roots []pair[E]
	for large := []pair[E]{r.trim(x, mid)}; len(large) > 0; large = large[1:] {
		if p := large[0]; len(p.x) <= max(moveChunk, len(x)/r.workers+1) {
			roots = append(roots, p)
		} else {
			left, right := r.split(p, r.buffer(0), r.workers)
			large = append(large, left, right)
		}
	}
	leaf := max(256, min(len(x)/(4*r.workers), moveChunk))
	parallel.Recurse(r.workers, roots, func(q *parallel.Queue[pair[E]], worker int, p pair[E]) {
		if len(p.x) <= leaf {
			r.mergePair(p, r.buffer(worker))
			return
		}
		left, right := r.split(p, r.buffer(worker), 1)
		q.Push(left)
		q.Push(right)
	})
}
