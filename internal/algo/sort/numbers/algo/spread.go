package algo

import (
	"sync"
	"unsafe"

	"github.com/attune/attune/internal/algo/sort/numbers/kernel"
	"github.com/attune/attune/internal/algo/sort/numbers/quick"
	"github.com/attune/attune/internal/run/parallel"
)

// A streaming pass is cut into chunks of about chunkKeys, and into none
// smaller than leastChunkKeys.
const (
	chunkKeys      = 64 << 10
	leastChunkKeys = 2 << 10
)

// chunks returns into how many parts to cut a streaming pass over n keys.
func chunks(workers, n int) int {
	return max(1, n/chunkKeys, min(6*workers, n/leastChunkKeys))
}

// Spread calls body on chunks that make up [0, n), in parallel.
func Spread(workers, n int, body func(lo, hi int)) {
	parts := chunks(workers, n)
	parallel.Near(workers, parts, func(_, i int) { body(parallel.Span(n, parts, i)) })
}

// Reverse reverses x, which holds no pointers.
func Reverse[E any](workers int, x []E) {
	half := len(x) / 2
	if workers == 1 {
		Mirror(x[:half], x[len(x)-half:])
		return
	}
	Spread(workers, half, func(lo, hi int) { Mirror(x[lo:hi], x[len(x)-hi:len(x)-lo]) })
}

// Mirror is kernel.Mirror for numbers of any width.
func Mirror[E any](front, back []E) {
	switch unsafe.Sizeof(front[0]) {
	case 8:
		kernel.Mirror(kernel.View[int64](front), kernel.View[int64](back))
	case 4:
		kernel.Mirror(kernel.View[int32](front), kernel.View[int32](back))
	default:
		kernel.MirrorPlain(front, back)
	}
}

// Recode applies r to every element of x.
func Recode[K kernel.Key](workers int, x []K, r kernel.Recoding[K]) {
	if workers == 1 {
		kernel.Recode(x, r)
		return
	}
	Spread(workers, len(x), func(lo, hi int) { kernel.Recode(x[lo:hi], r) })
}

func move[K kernel.Key](workers int, to, from []K) {
	if workers == 1 {
		copy(to, from)
		return
	}
	Spread(workers, len(from), func(lo, hi int) { copy(to[lo:hi], from[lo:hi]) })
}

// Survey is kernel.Survey in parallel.
func Survey[K kernel.Key](workers int, x []K) kernel.Bounds[K] {
	if workers == 1 {
		return kernel.Survey(x)
	}
	var mu sync.Mutex
	all := kernel.Survey(x[:1])
	Spread(workers, len(x), func(lo, hi int) {
		b := kernel.Survey(x[lo:hi])
		mu.Lock()
		defer mu.Unlock()
		all = all.Union(b)
	})
	return all
}

// sortedSample fills sample from x, which is no shorter, and sorts it.
func sortedSample[K kernel.Key](sample, x []K) []K {
	quick.Sample(sample, x)
	quick.Sort(sample)
	return sample
}

// sharedSample is sortedSample for one so large that its cache misses are worth sharing.
func sharedSample[K kernel.Key](workers int, sample, x []K) []K {
	stride := len(x) / len(sample)
	parallel.Chunks(workers, len(sample), 1<<10, func(lo, hi int) {
		end := hi * stride
		if hi == len(sample) {
			end = len(x)
		}
		quick.Sample(sample[lo:hi], x[lo*stride:end])
	})
	quick.Sort(sample)
	return sample
}
