package algo

import (
	"github.com/attune/attune/internal/algo/sort/numbers/kernel"
	"github.com/attune/attune/internal/run/parallel"
	"github.com/attune/attune/internal/run/scratch"
)

// distributeStripes returns the parts in which n keys are distributed.
func distributeStripes(workers, n int) int {
	return max(1, min(n/leastChunkKeys, max(2*workers, min(n/chunkKeys, 8*workers))))
}

func distributeNeed(n, buckets int, j Job) int {
	return scratch.Footprint(((distributeStripes(j.Workers, n)+1)*buckets + 1) * intBytes)
}

// distribute is one parallel pass of counting sort from x to tmp, after which
// it sorts the buckets back into x. For the keys x[lo:hi], tally adds up the
// sizes of their buckets, and scatter writes each to tmp[next[bucket]++].
func distribute[K kernel.Key](x, tmp []K, buckets int, j Job, tally, scatter func(lo, hi int, next []int)) {
	stripes := distributeStripes(j.Workers, len(x))
	table := scratch.Get[int]((stripes+1)*buckets + 1)
	defer table.Release()
	starts := table.S[stripes*buckets:]
	clear(table.S)
	pass := func(body func(lo, hi int, next []int)) {
		parallel.For(j.Workers, stripes, func(_, i int) {
			var pacer parallel.Pacer
			for lo, hi := parallel.Span(len(x), stripes, i); lo < hi; lo += chunkKeys {
				body(lo, min(lo+chunkKeys, hi), table.S[i*buckets:][:buckets])
				pacer.Pace()
			}
		})
	}
	pass(tally)
	sum := 0
	for b := range buckets {
		for i := b; i < stripes*buckets; i += buckets {
			table.S[i], sum = sum, sum+table.S[i]
		}
		starts[b+1] = sum
	}
	pass(scatter)
	sortBuckets(starts, j, func(lo, hi int) {
		move(j.Workers, x[lo:hi], tmp[lo:hi])
		quickWith(x[lo:hi], workspace[K]{scratch.Buffer[K]{S: tmp[lo:hi]}, (hi - lo) / j.Workers}, j)
	}, func(_, lo, hi int) {
		copy(x[lo:hi], tmp[lo:hi])
		recurse(x[lo:hi], tmp[lo:hi], j)
	})
}

// sortBuckets finishes a distribution. A bucket so large that one worker would
// keep the others waiting goes to together, and every other one to singly.
func sortBuckets(starts []int, j Job, together func(lo, hi int), singly func(worker, lo, hi int)) {
	buckets := len(starts) - 1
	n := starts[buckets]
	large := n
	if j.Workers > 1 {
		large = max(n/j.Workers/2, n/buckets*3/2)
	}
	for b := range buckets {
		if starts[b+1]-starts[b] > large {
			together(starts[b], starts[b+1])
		}
	}
	parallel.For(j.Workers, buckets, func(worker, b int) {
		if lo, hi := starts[b], starts[b+1]; lo < hi && hi-lo <= large {
			singly(worker, lo, hi)
		}
	})
}
