package algo

import (
	"github.com/attune/attune/internal/algo/sort/numbers/kernel"
	"github.com/attune/attune/internal/algo/sort/numbers/quick"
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
	row := func(stripe int) []int { return table.S[stripe*buckets:][:buckets] }
	pass := func(stripe int, body func(lo, hi int, next []int)) {
		var pacer parallel.Pacer
		for lo, hi := parallel.Span(len(x), stripes, stripe); lo < hi; lo += chunkKeys {
			body(lo, min(lo+chunkKeys, hi), row(stripe))
			pacer.Pace()
		}
	}
	parallel.For(j.Workers, stripes, func(_, stripe int) {
		clear(row(stripe))
		pass(stripe, tally)
	})
	// Each count becomes the keys of its bucket in the stripes before.
	clear(starts)
	parallel.Chunks(j.Workers, buckets, 8*leastChunkKeys/stripes+1, func(lo, hi int) {
		sizes := starts[1+lo : 1+hi]
		for stripe := range stripes {
			counts := row(stripe)[lo:hi]
			for b, n := range counts {
				counts[b], sizes[b] = sizes[b], sizes[b]+n
			}
		}
	})
	for b := range buckets {
		starts[b+1] += starts[b]
	}
	parallel.For(j.Workers, stripes, func(_, stripe int) {
		next := row(stripe)
		for b := range next {
			next[b] += starts[b]
		}
		pass(stripe, scatter)
	})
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
	var order []int64
	if buckets < 32*j.Workers && j.Workers > 2 { // so few that the last ones count
		order = largestFirst(starts)
	}
	parallel.For(j.Workers, buckets, func(worker, b int) {
		if order != nil {
			b = int(order[b] & (1<<MaxBits - 1))
		}
		if lo, hi := starts[b], starts[b+1]; lo < hi && hi-lo <= large {
			singly(worker, lo, hi)
		}
	})
}

// largestFirst orders the buckets by size. Their numbers are in the lowest MaxBits bits.
func largestFirst(starts []int) []int64 {
	order := make([]int64, len(starts)-1)
	for b := range order {
		order[b] = int64(starts[b]-starts[b+1])<<MaxBits | int64(b)
	}
	quick.Sort(order)
	return order
}
