package partial

import "github.com/attune/attune/internal/parallel"

// heapPick moves the first k > 0 elements of the order to x[:k], as a heap with
// the last of them on top.
func heapPick[E any](x []E, k int, o order[E]) {
	for i := k/2 - 1; i >= 0; i-- {
		siftDown(x[:k], i, o)
	}
	offer(x[:k], x[k:], o)
}

// heapPickOn gives each worker a part of x and a heap, and then joins the heaps.
func heapPickOn[E any](x []E, k int, o order[E], workers int) {
	parts := max(1, min(workers, len(x)/(4*k)))
	parallel.For(workers, parts, func(_, i int) {
		lo, hi := parallel.Span(len(x), parts, i)
		heapPick(x[lo:hi], k, o)
	})
	for i := 1; i < parts; i++ {
		lo, _ := parallel.Span(len(x), parts, i)
		offer(x[:k], x[lo:lo+k], o)
	}
}

// offer exchanges each element of rest that comes before the heap's top for it.
func offer[E any](heap, rest []E, o order[E]) {
	for i := o.Next(rest, heap[0]); i < len(rest); i = o.Next(rest, heap[0]) {
		heap[0], rest[i] = rest[i], heap[0]
		siftDown(heap, 0, o)
		rest = rest[i+1:]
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
