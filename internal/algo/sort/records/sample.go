package records

import (
	"math/bits"
	"slices"

	"github.com/attune/attune/internal/algo/sort/sortplan"
	"github.com/attune/attune/internal/run/parallel"
	"github.com/attune/attune/internal/run/scratch"
)

const (
	// Each of up to 127 splitters has a bucket below it and one for its
	// equals, so that a bucket's number fits in a byte.
	maxSplitterBits = 7
	buckets         = 2 << maxSplitterBits
	oversampling    = 8
)

// sampleStripes returns the number of tasks that classify n elements.
func sampleStripes(n int) int { return max(1, min(n/1024, 16), min(n/mergeChunk, 1024)) }

// sampleBytes returns the scratch that sampleSort needs beside a copy of x.
func sampleBytes[E any](n int) int {
	return scratch.Footprint(n) + scratch.Footprint(sampleStripes(n)*buckets*SizeOf[int]())
}

// sampleSort deals the elements into buckets, in order, and sorts each bucket.
func (s sorter[E]) sampleSort(x []E, stable bool, workers int) {
	buf := scratch.Get[E](len(x))
	defer buf.ReleaseOn(workers)
	finish := func(lo, hi, workers int) {
		if stable {
			s.mergeSort(x[lo:hi], buf.S[lo:hi], workers)
		} else {
			s.quickSort(x[lo:hi], workers)
		}
	}
	if len(x) < 4*oversampling {
		finish(0, len(x), 1)
		return
	}
	edges := distribute(x, buf.S, chooseSplitters(x, buf.S, s.cmp), s.cmp, workers)
	Copy(x, buf.S, workers)

	// Odd buckets hold equal elements, and are done.
	large := max(len(x)/(2*workers), mergeChunk)
	parallel.For(workers, buckets/2, func(_, i int) {
		if lo, hi := edges[2*i], edges[2*i+1]; hi-lo <= large {
			finish(lo, hi, 1)
		}
	})
	for b := 0; b < buckets; b += 2 {
		if lo, hi := edges[b], edges[b+1]; hi-lo > large {
			finish(lo, hi, workers)
		}
	}
}

// splitters are one less than a power of two elements, in order.
type splitters[E any] struct {
	sorted []E
	// repeats says that some are equal, so that equal elements are frequent
	// enough to deserve a further comparison each.
	repeats bool
}

// chooseSplitters leaves its result in buf.
func chooseSplitters[E any](x, buf []E, cmp func(a, b E) int) splitters[E] {
	ways := 1 << max(1, min(bits.Len(uint(len(x)/256)), maxSplitterBits))
	sample := buf[:ways*oversampling]
	for i := range sample {
		sample[i] = x[sortplan.Place(len(x), len(sample), i)]
	}
	slices.SortFunc(sample, cmp)
	s := splitters[E]{sorted: buf[:ways-1]}
	for i := range s.sorted {
		at := (i + 1) * oversampling
		s.repeats = s.repeats || cmp(sample[at-oversampling/2], sample[at]) == 0
		s.sorted[i] = sample[at]
	}
	return s
}

// distribute writes x to buf bucket by bucket, and returns the buckets' edges.
// It notes each element's bucket, and so compares nothing while it moves them.
func distribute[E any](x, buf []E, s splitters[E], cmp func(a, b E) int, workers int) (edges [buckets + 1]int) {
	stripes := sampleStripes(len(x))
	labels, counts := scratch.Get[uint8](len(x)), scratch.Get[[buckets]int](stripes)
	defer labels.Release()
	defer counts.Release()
	parallel.For(workers, stripes, func(_, stripe int) {
		lo, hi := parallel.Span(len(x), stripes, stripe)
		counts.S[stripe] = s.classify(x[lo:hi], labels.S[lo:hi], cmp)
	})
	for b := range buckets {
		next := edges[b]
		for stripe := range counts.S {
			count := &counts.S[stripe][b]
			*count, next = next, next+*count
		}
		edges[b+1] = next
	}
	parallel.For(workers, stripes, func(_, stripe int) {
		lo, hi := parallel.Span(len(x), stripes, stripe)
		next := &counts.S[stripe]
		for i, b := range labels.S[lo:hi] {
			buf[next[b]] = x[lo+i]
			next[b]++
		}
	})
	return edges
}

// classify searches the splitters for a batch of elements level by level, so
// that successive comparisons do not wait for each other.
func (s splitters[E]) classify(x []E, labels []uint8, cmp func(a, b E) int) (counts [buckets]int) {
	clear(labels)
	for len(x) > 0 {
		n := min(len(x), 64)
		batch, below := x[:n], labels[:n]
		for step := (len(s.sorted) + 1) / 2; step > 0; step /= 2 {
			for i, b := range below {
				below[i] = b + uint8(step&-Bit(cmp(s.sorted[int(b)+step-1], batch[i]) < 0))
			}
		}
		for i, b := range below {
			below[i] = 2*b + uint8(Bit(s.repeats && int(b) < len(s.sorted) && cmp(s.sorted[b], batch[i]) == 0))
			counts[below[i]]++
		}
		x, labels = x[n:], labels[n:]
	}
	return counts
}
