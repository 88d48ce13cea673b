package selection

import (
	"math/bits"

	"github.com/attune/attune/internal/algo/sort/numbers/algo"
	"github.com/attune/attune/internal/algo/sort/numbers/kernel"
	"github.com/attune/attune/internal/algo/sort/numbers/probe"
	"github.com/attune/attune/internal/algo/sort/numbers/quick"
	"github.com/attune/attune/internal/algo/sort/records"
	"github.com/attune/attune/internal/algo/sort/sortplan"
	"github.com/attune/attune/internal/run/parallel"
	"github.com/attune/attune/internal/run/scratch"
)

const (
	// bytesPerWork is the numbers whose selection takes as long as one element of a
	// full sort of records.
	bytesPerWork = 256
	// recodedBytes is the longest range that is recoded once for all its partitions.
	recodedBytes = 16 << 10
	// pairBytes is the most that one task partitions.
	pairBytes = 768 << 10
	// The samples on the stack.
	shortSample, longSample = 64, 512
)

// These are not generic, or every package that selects would compile the algorithm.

//go:noinline
func select16(in *probe.Input, ranks []int, t task) {
	x, flip, workers := probe.Bits[uint16](in), in.Flip(), t.workers
	wide := scratch.Get[int32](len(x))
	defer wide.Release()
	algo.Spread(workers, len(x), func(lo, hi int) { kernel.Extend(wide.S[lo:hi], x[lo:hi], flip) })
	selectKeys(wide.S, ranks, kernel.Recoding[int32]{}, t)
	algo.Spread(workers, len(x), func(lo, hi int) { kernel.Truncate(wide.S[lo:hi], x[lo:hi], flip) })
}

//go:noinline
func select32(in *probe.Input, ranks []int, t task) {
	selectKeys(probe.Bits[int32](in), ranks, probe.Recoding[int32](in), t)
}

//go:noinline
func select64(in *probe.Input, ranks []int, t task) {
	selectKeys(probe.Bits[int64](in), ranks, probe.Recoding[int64](in), t)
}

// selectKeys selects in the order of what r maps x to.
func selectKeys[K kernel.Key](x []K, ranks []int, r kernel.Recoding[K], t task) {
	o := keyOrder[K]{r, t.Plan}
	switch {
	case sortMonotone(x, r, t.workers):
	case kernel.Vector() || r == kernel.Recoding[K]{}:
		selectIn(x, ranks, o, t, bytesPerWork/kernel.Size[K]())
	default:
		algo.Recode(t.workers, x, r)
		selectKeys(x, ranks, kernel.Recoding[K]{}, t)
		algo.Recode(t.workers, x, r.Inverse())
	}
}

// sortMonotone sorts x if it ascends or descends, and reports whether it did.
func sortMonotone[K kernel.Key](x []K, r kernel.Recoding[K], workers int) bool {
	last := len(x) - 1
	a, b, c, d := r.Of(x[0]), r.Of(x[last/3]), r.Of(x[last-last/3]), r.Of(x[last])
	if kernel.Bit(a <= b)&kernel.Bit(b <= c)&kernel.Bit(c <= d) != 0 {
		return kernel.Ascending(x, r) == len(x)
	}
	if kernel.Bit(a >= b)&kernel.Bit(b >= c)&kernel.Bit(c >= d) == 0 || kernel.Ascending(x, r.Reversed()) < len(x) {
		return false
	}
	algo.Reverse(workers, x)
	return true
}

// A keyOrder is that of the keys that a recoding maps the elements to. Its pivots are keys.
type keyOrder[K kernel.Key] struct {
	recoding kernel.Recoding[K]
	plan     *sortplan.Plan
}

func (o keyOrder[K]) Finish(x []K, from, to int, ranks []int, forced bool) bool {
	y, plain := x[from:to], o.recoding == kernel.Recoding[K]{}
	leaf := len(y) <= kernel.NetworkSize[K]()
	switch {
	case plain && (leaf || forced):
		quick.Sort(y)
	case !plain && (forced || len(y) <= recodedBytes/kernel.Size[K]()):
		kernel.Recode(y, o.recoding)
		if leaf || forced {
			quick.Sort(y)
		} else {
			narrower[K, keyOrder[K]]{x: x, order: keyOrder[K]{}, task: task{o.plan, 1}}.narrow(part[K]{from: from, to: to}, ranks)
		}
		kernel.Recode(y, o.recoding.Inverse())
	default:
		return false
	}
	return true
}

func (o keyOrder[K]) Quantile(x []K, size int, a aim) quantile[K] {
	// Powers of two fill the networks.
	size = min(1<<bits.Len(uint(max(size*3/4, 8))), len(x))
	if size > shortSample {
		return o.quantileOfMany(x, size, a)
	}
	var sample [shortSample]K
	return o.quantileIn(sample[:size], x, a)
}

// quantileOfMany is a function of its own, since its array has to be cleared.
//
//go:noinline
func (o keyOrder[K]) quantileOfMany(x []K, size int, a aim) quantile[K] {
	var sample [longSample]K
	return o.quantileIn(sample[:min(size, longSample)], x, a)
}

func (o keyOrder[K]) quantileIn(sample, x []K, a aim) quantile[K] {
	quick.Sample(sample, x)
	if o.recoding != (kernel.Recoding[K]{}) {
		kernel.Recode(sample, o.recoding)
	}
	quick.Sort(sample)
	return quantileOf(sample, a)
}

func (o keyOrder[K]) Partition(x []K, pivot K, equals bool, expected, workers int) int {
	if !equals {
		if pivot == kernel.Min[K]() {
			return 0
		}
		pivot--
	}
	if workers == 1 {
		return kernel.PartitionRecoded(x, pivot, o.recoding)
	}
	return partitionPairs(x, pivot, o.recoding, expected, workers)
}

// partitionPairs gives each task a stripe from each side of the expected boundary,
// to partition as one. Few keys are then left on the wrong side of the true one.
func partitionPairs[K kernel.Key](x []K, pivot K, r kernel.Recoding[K], expected, workers int) int {
	pairs := max(4*workers, len(x)/(pairBytes/kernel.Size[K]()))
	stripe := func(i int) (lo, hi int) {
		if i < pairs {
			return parallel.Span(expected, pairs, i)
		}
		lo, hi = parallel.Span(len(x)-expected, pairs, i-pairs)
		return expected + lo, expected + hi
	}
	counts := make([]int, 2*pairs)
	parallel.Near(workers, pairs, func(_, front int) {
		back := 2*pairs - 1 - front
		lo, frontEnd := stripe(front)
		backStart, hi := stripe(back)
		counts[front], counts[back] = kernel.PartitionPair(x[lo:hi], frontEnd-lo, backStart-lo, pivot, r)
	})
	return records.JoinPartitions(x, counts, stripe, workers, kernel.Mirror[K])
}
