package algo

import (
	"github.com/attune/attune/internal/algo/sort/numbers/kernel"
	"github.com/attune/attune/internal/run/parallel"
)

// partition is kernel.Partition on several workers.
func partition[K kernel.Key](set kernel.Set, workers int, x []K, pivot K) int {
	if workers == 1 || len(x) < 2*leastChunkKeys {
		return kernel.PartitionWith(set, x, pivot)
	}
	all := []sharedPartition[K]{{x: x, pivot: pivot}}
	partitionAll(workers, all)
	return all[0].boundary
}

// A sharedPartition is one that is cut into tasks. Each takes a stripe from either side
// of the expected boundary, and partitions the two as one. The keys that are then
// on the wrong side of the true boundary are swapped: few, if the two are close.
type sharedPartition[K kernel.Key] struct {
	x        []K
	pivot    K
	uniform  bool // a sample held only the pivot
	expected int
	boundary int // the result: how many keys do not exceed the pivot

	lows []int // the same for each stripe
	// early holds the high keys before the boundary, late the low ones after it.
	early, late [][]K
	misplaced   int
}

// partitionAll runs several partitions side by side, in two phases.
func partitionAll[K kernel.Key](workers int, all []sharedPartition[K]) {
	pairs := apportion(len(all), func(i int) int { return len(all[i].x) }, 4*workers, 8*workers)
	lows, parts := make([]int, 2*pairs[len(all)]), make([][]K, 2*pairs[len(all)])
	for i := range all {
		all[i].lows = carve(&lows, 2*pairs.of(i))
	}
	pairs.each(workers, func(i, pair int) { all[i].partitionPair(pair) })
	for i := range all {
		all[i].findMisplaced(carve(&parts, 2*pairs.of(i)))
	}
	swaps := apportion(len(all), func(i int) int { return all[i].misplaced }, 4*workers, 8*workers)
	swaps.each(workers, func(i, part int) { all[i].swap(parallel.Span(all[i].misplaced, swaps.of(i), part)) })
}

func (p *sharedPartition[K]) stripe(i int) (lo, hi int) {
	pairs := len(p.lows) / 2
	if i < pairs {
		return parallel.Span(p.expected, pairs, i)
	}
	lo, hi = parallel.Span(len(p.x)-p.expected, pairs, i-pairs)
	return p.expected + lo, p.expected + hi
}

func (p *sharedPartition[K]) partitionPair(front int) {
	back := front + len(p.lows)/2
	lo, frontEnd := p.stripe(front)
	backStart, hi := p.stripe(back)
	p.lows[front], p.lows[back] = kernel.PartitionPair(p.x[lo:hi], frontEnd-lo, backStart-lo, p.pivot, kernel.Recoding[K]{})
}

// findMisplaced is given room for a part of each stripe.
func (p *sharedPartition[K]) findMisplaced(parts [][]K) {
	for _, n := range p.lows {
		p.boundary += n
	}
	early := 0
	for i, n := range p.lows {
		lo, hi := p.stripe(i)
		if middle := lo + n; middle < p.boundary {
			parts[i] = p.x[middle:min(hi, p.boundary)]
			early++
		} else {
			parts[i] = p.x[max(lo, p.boundary):middle]
			p.misplaced += len(parts[i])
		}
	}
	p.early, p.late = parts[:early], parts[early:]
}

// swap exchanges the misplaced keys from number lo to hi.
func (p *sharedPartition[K]) swap(lo, hi int) {
	var pacer parallel.Pacer
	early, late := p.early, p.late
	for a, b, left := lo, lo, hi-lo; left > 0; {
		early, a = skip(early, a)
		late, b = skip(late, b)
		n := min(len(early[0])-a, len(late[0])-b, left, chunkKeys)
		kernel.Mirror(early[0][a:a+n], late[0][b:b+n])
		pacer.After(2 * n * kernel.Size[K]())
		a, b, left = a+n, b+n, left-n
	}
}

// skip drops the parts that lie before element i of all, and returns its index in the next.
func skip[K kernel.Key](parts [][]K, i int) ([][]K, int) {
	for ; i >= len(parts[0]); parts = parts[1:] {
		i -= len(parts[0])
	}
	return parts, i
}
