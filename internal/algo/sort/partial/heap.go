package partial

import (
	"math"
	"math/bits"
	"sync/atomic"

	"github.com/attune/attune/internal/run/parallel"
)

// spareReplacements covers the spread of their number in random input.
const spareReplacements = 16

// allowedReplacements is far more than the k ln(seen/k) that a heap takes of random input.
func allowedReplacements(seen, k int) int {
	return int(1.5*float64(k)*math.Log(float64(seen)/float64(k))) + spareReplacements
}

// heapPick moves the first k > 0 elements of the order to x[:k], as a heap with
// the last of them on top.
func heapPick[E any](x []E, k int, o order[E]) {
	heapify(x[:k], o)
	offer(x[:k], x[k:], math.MaxInt, o)
}

// tryHeapPick is heapPick, but gives up, and reports false, once the heap has
// taken more replacements than are allowed.
func tryHeapPick[E any](x []E, k int, o order[E]) bool {
	heapify(x[:k], o)
	for seen, replaced := k, 0; seen < len(x); {
		allowed := allowedReplacements(seen, k)
		if allowed <= replaced {
			return false
		}
		seen += offer(x[:k], x[seen:], allowed-replaced, o)
		replaced = allowed
	}
	return true
}

// heapIsCheap reports whether, in random input, a heap's replacements cost less
// than what selection spends beside its one pass, taken at so many percent.
func heapIsCheap(n, k int, vector bool, percent int) bool {
	if k > n/16 {
		return false
	}
	log2 := func(v int) int { return bits.Len(uint(v)) }
	// Both sides count comparisons.
	replacing := float64(k) * float64(log2(n/k)*(2+log2(k))*100) / float64(percent)
	if vector {
		return replacing < float64(100+min(n/16, 1000))
	}
	return replacing < float64(6*k+4<<(log2(n)/2)+n/16)
}

// heapPickOn gives each worker a part of x and a heap, and then joins the heaps.
// It hands input that is hard on a heap over to selectPick, and returns what
// that does: the length of a prefix that holds the first k elements.
func heapPickOn[E any](x []E, k int, o order[E], limit limits, workers int) int {
	var gaveUp atomic.Bool
	parts := max(1, min(workers, len(x)/k/4))
	parallel.For(workers, parts, func(_, i int) {
		lo, hi := parallel.Span(len(x), parts, i)
		if !tryHeapPick(x[lo:hi], k, o) {
			gaveUp.Store(true)
		}
	})
	if gaveUp.Load() {
		return selectPick(x, k, o, limit, workers)
	}
	for i := 1; i < parts; i++ {
		lo, _ := parallel.Span(len(x), parts, i)
		offer(x[:k], x[lo:lo+k], k, o)
	}
	return k
}

// offer exchanges each element of rest that comes before the heap's top for it.
// It stops after the given number of exchanges, and returns how far it got.
func offer[E any](heap, rest []E, exchanges int, o order[E]) (seen int) {
	for range exchanges {
		seen += o.Next(rest[seen:], heap[0])
		if seen == len(rest) {
			break
		}
		heap[0], rest[seen] = rest[seen], heap[0]
		siftDown(heap, 0, o)
		seen++
	}
	return seen
}

func heapify[E any](heap []E, o order[E]) {
	for i := len(heap)/2 - 1; i >= 0; i-- {
		siftDown(heap, i, o)
	}
}

func siftDown[E any](heap []E, i int, o order[E]) {
	for child := 2*i + 1; child < len(heap); i, child = child, 2*child+1 {
		if child+1 < len(heap) && o.Compare(heap[child], heap[child+1]) < 0 {
			child++
		}
		if o.Compare(heap[i], heap[child]) >= 0 {
			return
		}
		heap[i], heap[child] = heap[child], heap[i]
	}
}
