package packed

import (
	funcsort "github.com/attune/attune/internal/algo/sort/records"
	"github.com/attune/attune/internal/run/parallel"
	"github.com/attune/attune/internal/run/scratch"
)

// Release gives the order's memory back.
func (o Order) Release() { o.words.Release() }

// Indices writes the index of the element that belongs at each place.
func (o Order) Indices(indices []int, workers int) {
	parallel.Chunks(workers, len(indices), 8*chunk, func(lo, hi int) {
		for i, word := range o.words.S[lo:hi] {
			indices[lo+i] = int(word & o.mask)
		}
	})
}

// Apply puts x in the order, which it spoils. It goes through a copy of x if
// that fits in the spare bytes, and otherwise works in place on one worker.
func Apply[E any](x []E, o Order, workers, spare int) {
	w, mask := o.words.S, o.mask
	if bytes := len(x) * funcsort.SizeOf[E](); scratch.Footprint(bytes) > spare || !scratch.Affordable(bytes) {
		followCycles(x, w, mask)
		return
	}
	buf := scratch.Get[E](len(x))
	defer buf.ReleaseOn(workers)
	funcsort.Copy(buf.S, x, workers)
	if workers == 1 {
		gather(x, buf.S, w, mask)
		return
	}
	parallel.Chunks(workers, len(x), 2*chunk, func(lo, hi int) { gather(x[lo:hi], buf.S, w[lo:hi], mask) })
}

func gather[E any](dst, src []E, w []int64, mask int64) {
	for i, word := range w[:len(dst)] {
		dst[i] = src[word&mask]
	}
}

func followCycles[E any](x []E, w []int64, mask int64) {
	for start := range x {
		if int(w[start]&mask) == start {
			continue
		}
		first := x[start]
		for i := start; ; {
			from := int(w[i] & mask)
			w[i] = int64(i)
			if from == start {
				x[i] = first
				break
			}
			x[i], i = x[from], from
		}
	}
}
