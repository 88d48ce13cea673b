package algo

import (
	"math"
	"slices"
	"sort"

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
	mergeTree(j.Kernels, x, tmp, starts, false)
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
	if workers == 1 {
		mergeTree(set, x, tmp, starts, intoTmp)
		return
	}
	root := subtree{starts, intoTmp, 0}
	var order mergeOrder
	if len(starts) > 2*workers {
		order.small = min(root.keys()/(2*workers), workers*chunkKeys)
	}
	order.add(root)
	whole, shared := order.whole, order.shared
	parallel.Near(workers, len(whole), func(_, i int) { mergeTree(set, x, tmp, whole[i].starts, whole[i].intoTmp) })
	// Depth first is kinder to the cache, but takes a phase for each merge. With
	// more workers, a phase both costs more and is sooner over.
	if root.keys()/workers/workers < chunkKeys {
		slices.SortFunc(shared, func(a, b subtree) int { return b.depth - a.depth })
	}
	for len(shared) > 0 {
		n := 1
		for n < len(shared) && shared[n].depth == shared[0].depth {
			n++
		}
		mergeRoots(set, workers, x, tmp, shared[:n])
		shared = shared[n:]
	}
}

// A mergeOrder lists the largest subtrees of up to small keys, and the others depth first.
type mergeOrder struct {
	small         int
	whole, shared []subtree
}

func (o *mergeOrder) add(t subtree) {
	switch {
	case t.keys() <= o.small:
		o.whole = append(o.whole, t)
	case len(t.starts) > 2:
		cut := middleCut(t.starts)
		o.add(subtree{t.starts[:cut+1], !t.intoTmp, t.depth + 1})
		o.add(subtree{t.starts[cut:], !t.intoTmp, t.depth + 1})
		o.shared = append(o.shared, t)
	case t.intoTmp:
		o.shared = append(o.shared, t)
	}
}

// mergeRoots does the last merge of each of some subtrees. It only moves one of a single run.
func mergeRoots[K kernel.Key](set kernel.Set, workers int, x, tmp []K, trees []subtree) {
	parts := apportion(len(trees), func(i int) int { return trees[i].keys() }, 6*workers, math.MaxInt)
	parts.each(workers, func(i, part int) {
		t, to, from := trees[i], x, tmp
		if t.intoTmp {
			to, from = tmp, x
		}
		start, middle, end := t.starts[0], t.starts[middleCut(t.starts)], t.starts[len(t.starts)-1]
		lo, hi := parallel.Span(end-start, parts.of(i), part)
		mergeRange(set, to[start:end], from[start:middle], from[middle:end], lo, hi)
	})
}

// A subtree is some runs, and where their merge is to end up.
type subtree struct {
	starts  []int
	intoTmp bool
	depth   int
}

func (t subtree) keys() int { return t.starts[len(t.starts)-1] - t.starts[0] }

// middleCut divides two or more runs nearest their middle key, so that long runs
// move least.
func middleCut(starts []int) int {
	last := len(starts) - 1
	half := starts[0] + (starts[last]-starts[0])/2
	cut := sort.SearchInts(starts[:last], half)
	if cut > 1 && (cut == last || starts[cut]-half > half-starts[cut-1]) {
		cut--
	}
	return max(cut, 1)
}

// mergeTree is mergeRuns on one worker.
func mergeTree[K kernel.Key](set kernel.Set, x, tmp []K, starts []int, intoTmp bool) {
	last := len(starts) - 1
	lo, hi := starts[0], starts[last]
	if last == 1 {
		if intoTmp {
			copy(tmp[lo:hi], x[lo:hi])
		}
		return
	}
	cut := middleCut(starts)
	mergeTree(set, x, tmp, starts[:cut+1], !intoTmp)
	mergeTree(set, x, tmp, starts[cut:], !intoTmp)
	to, from := x, tmp
	if intoTmp {
		to, from = tmp, x
	}
	kernel.MergeWith(set, to[lo:hi], from[lo:starts[cut]], from[starts[cut]:hi])
}

// mergeRange writes out[lo:hi] of the merge of a and b.
func mergeRange[K kernel.Key](set kernel.Set, out, a, b []K, lo, hi int) {
	first, end := kernel.MergeSplit(a, b, lo), kernel.MergeSplit(a, b, hi)
	kernel.MergeWith(set, out[lo:hi], a[first:end], b[lo-first:hi-end])
}

// MergeInto merges the sorted runs of x between consecutive starts into out, which
// is as long. There must be at least one run. It leaves x in disorder.
func MergeInto[K kernel.Key](workers int, out, x []K, starts []int) {
	mergeRuns(0, workers, x, out, starts, true)
}
