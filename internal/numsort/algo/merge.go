package algo

import (
	"github.com/attune/attune/internal/numsort/kernel"
	"github.com/attune/attune/internal/parallel"
	"github.com/attune/attune/internal/scratch"
)

// MaxWays is the most parts that merge sort cuts its keys into on one worker.
const MaxWays = 16

// mergeSort is k-way merge sort: it sorts k equal parts, at least one for each
// worker, and merges them through a tree of two-way merges.
func mergeSort[K kernel.Key](x []K, j Job) {
	tmp := scratch.Get[K](len(x))
	defer tmp.Release()
	if j.Workers == 1 {
		mergeParts(x, tmp.S, j)
		return
	}
	starts := evenStarts(make([]int, (j.Ways+j.Workers-1)/j.Workers*j.Workers+1), len(x))
	parallel.For(j.Workers, len(starts)-1, func(_, i int) {
		recurse(x[starts[i]:starts[i+1]], tmp.S[starts[i]:starts[i+1]], j)
	})
	mergeRuns(j.Workers, x, tmp.S, starts, false)
}

// mergeParts is mergeSort on one worker.
func mergeParts[K kernel.Key](x, tmp []K, j Job) {
	var buffer [MaxWays + 1]int
	starts := evenStarts(buffer[:min(j.Ways, len(x))+1], len(x))
	for i, end := range starts[1:] {
		recurse(x[starts[i]:end], tmp, j)
	}
	mergeRuns(1, x, tmp, starts, false)
}

func evenStarts(starts []int, n int) []int {
	for i := range len(starts) - 1 {
		starts[i], starts[i+1] = parallel.Span(n, len(starts)-1, i)
	}
	return starts
}

// mergeRuns merges the sorted runs of x between consecutive starts, into tmp or
// into x. It divides them nearest the middle key, so long runs move least.
func mergeRuns[K kernel.Key](workers int, x, tmp []K, starts []int, intoTmp bool) {
	last := len(starts) - 1
	lo, hi := starts[0], starts[last]
	if last == 1 {
		if intoTmp {
			move(workers, tmp[lo:hi], x[lo:hi])
		}
		return
	}
	half := lo + (hi-lo)/2
	cut := 1
	for cut+1 < last && starts[cut+1]-half <= half-starts[cut] {
		cut++
	}
	mergeRuns(workers, x, tmp, starts[:cut+1], !intoTmp)
	mergeRuns(workers, x, tmp, starts[cut:], !intoTmp)
	to, from := x, tmp
	if intoTmp {
		to, from = tmp, x
	}
	merge(workers, to[lo:hi], from[lo:starts[cut]], from[starts[cut]:hi])
}

// merge is kernel.Merge on several workers, each writing a range of out.
func merge[K kernel.Key](workers int, out, a, b []K) {
	if workers == 1 {
		kernel.Merge(out, a, b)
		return
	}
	Spread(workers, len(out), func(lo, hi int) {
		first, end := kernel.MergeSplit(a, b, lo), kernel.MergeSplit(a, b, hi)
		kernel.Merge(out[lo:hi], a[first:end], b[lo-first:hi-end])
	})
}
