package algo

import (
	"github.com/attune/attune/internal/algo/sort/numbers/kernel"
	"github.com/attune/attune/internal/run/parallel"
	"github.com/attune/attune/internal/run/scratch"
)

// MaxWays is the most parts that merge sort cuts its keys into on one worker.
const MaxWays = 16

type byMerge struct{ oneCopy }

func (byMerge) sort32(x []int32, j Job) { mergeSort(x, j) }
func (byMerge) sort64(x []int64, j Job) { mergeSort(x, j) }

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
	mergeRuns(j.Kernels, j.Workers, x, tmp.S, starts, false)
}

// mergeParts is mergeSort on one worker.
func mergeParts[K kernel.Key](x, tmp []K, j Job) {
	var buffer [MaxWays + 1]int
	starts := evenStarts(buffer[:min(j.Ways, len(x))+1], len(x))
	for i, end := range starts[1:] {
		recurse(x[starts[i]:end], tmp, j)
	}
	mergeTree(j.Kernels, 1, x, tmp, starts, false, 0)
}

func evenStarts(starts []int, n int) []int {
	for i := range len(starts) - 1 {
		starts[i], starts[i+1] = parallel.Span(n, len(starts)-1, i)
	}
	return starts
}

// mergeRuns merges the sorted runs of x between consecutive starts, into tmp or
// into x. Workers take the small merges whole, and share the others.
func mergeRuns[K kernel.Key](set kernel.Set, workers int, x, tmp []K, starts []int, intoTmp bool) {
	small := 0
	if workers > 1 && len(starts) > 2*workers {
		small = min((starts[len(starts)-1]-starts[0])/(2*workers), 2*chunkKeys)
		trees := appendSubtrees(nil, subtree{starts, intoTmp}, small)
		parallel.Near(workers, len(trees), func(_, i int) { mergeTree(set, 1, x, tmp, trees[i].starts, trees[i].intoTmp, 0) })
	}
	mergeTree(set, workers, x, tmp, starts, intoTmp, small)
}

// A subtree is some runs, and where their merge is to end up.
type subtree struct {
	starts  []int
	intoTmp bool
}

// appendSubtrees appends the largest subtrees of t that hold at most so many keys.
func appendSubtrees(all []subtree, t subtree, keys int) []subtree {
	switch last := len(t.starts) - 1; {
	case t.starts[last]-t.starts[0] <= keys:
		return append(all, t)
	case last == 1:
		return all
	}
	cut := middleCut(t.starts)
	all = appendSubtrees(all, subtree{t.starts[:cut+1], !t.intoTmp}, keys)
	return appendSubtrees(all, subtree{t.starts[cut:], !t.intoTmp}, keys)
}

// middleCut divides two or more runs nearest their middle key, so that long runs
// move least.
func middleCut(starts []int) int {
	last := len(starts) - 1
	half, cut := starts[0]+(starts[last]-starts[0])/2, 1
	for cut+1 < last && starts[cut+1]-half <= half-starts[cut] {
		cut++
	}
	return cut
}

// mergeTree is mergeRuns where the subtrees of up to done keys are merged already.
func mergeTree[K kernel.Key](set kernel.Set, workers int, x, tmp []K, starts []int, intoTmp bool, done int) {
	last := len(starts) - 1
	lo, hi := starts[0], starts[last]
	if hi-lo <= done {
		return
	}
	if last == 1 {
		if intoTmp {
			move(workers, tmp[lo:hi], x[lo:hi])
		}
		return
	}
	cut := middleCut(starts)
	mergeTree(set, workers, x, tmp, starts[:cut+1], !intoTmp, done)
	mergeTree(set, workers, x, tmp, starts[cut:], !intoTmp, done)
	to, from := x, tmp
	if intoTmp {
		to, from = tmp, x
	}
	merge(set, workers, to[lo:hi], from[lo:starts[cut]], from[starts[cut]:hi])
}

// merge is kernel.Merge on several workers, each writing a range of out.
func merge[K kernel.Key](set kernel.Set, workers int, out, a, b []K) {
	if workers == 1 {
		kernel.MergeWith(set, out, a, b)
		return
	}
	Spread(workers, len(out), func(lo, hi int) {
		first, end := kernel.MergeSplit(a, b, lo), kernel.MergeSplit(a, b, hi)
		kernel.MergeWith(set, out[lo:hi], a[first:end], b[lo-first:hi-end])
	})
}

// MergeInto merges the sorted runs of x between consecutive starts into out, which
// is as long. There must be at least one run. It leaves x in disorder.
func MergeInto[K kernel.Key](workers int, out, x []K, starts []int) {
	mergeRuns(0, workers, x, out, starts, true)
}
