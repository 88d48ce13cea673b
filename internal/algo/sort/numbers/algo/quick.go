package algo

import (
	"math/bits"

	"github.com/attune/attune/internal/algo/sort/numbers/kernel"
	"github.com/attune/attune/internal/algo/sort/numbers/quick"
	"github.com/attune/attune/internal/run/parallel"
)

// leastSharedKeys is the smallest range that is divided among workers.
const leastSharedKeys = 1 << 10

type byQuick struct{ noScratch }

func (byQuick) sort32(x []int32, j Job) { quickSort(x, j) }
func (byQuick) sort64(x []int64, j Job) { quickSort(x, j) }

// quickSort is quicksort, in place. All workers share each of the first
// partitions, and take whole ranges once there are enough.
func quickSort[K kernel.Key](x []K, j Job) {
	if j.Workers == 1 && j.Selector.Small == Quick && j.Selector.pick(len(x)) == Quick {
		quick.SortWith(j.Kernels, x)
		return
	}
	room := newWorkspace[K](len(x), j)
	defer room.Release()
	quickWith(x, room, j)
}

// A piece is a range that quicksort has yet to sort, and the partitions that
// may still be spent on it before its samples are no longer trusted.
type piece[K kernel.Key] struct {
	keys      []K
	depthLeft int
}

func whole[K kernel.Key](x []K) piece[K] { return piece[K]{x, 2 * bits.Len(uint(len(x)))} }

func quickWith[K kernel.Key](x []K, room workspace[K], j Job) {
	if j.Workers == 1 {
		quickAlone(x, room.of(0), j)
		return
	}
	parallel.Summon(j.Workers)
	fair := len(x) / j.Workers
	pieces := []piece[K]{whole(x)}
	for i := 0; i < len(pieces); {
		if p := pieces[i]; len(p.keys) > max(fair+fair/2, 4*leastChunkKeys) && p.depthLeft > 0 {
			low, high := p.split(j.Kernels, j.Streaming(len(p.keys)).Workers)
			pieces[i] = low
			pieces = append(pieces, high)
		} else {
			i++
		}
	}
	small := max(fair/16, min(fair/3, chunkKeys/8), leastSharedKeys)
	parallel.Recurse(j.Workers, pieces, func(q *parallel.Queue[piece[K]], worker int, p piece[K]) {
		for len(p.keys) > small && p.depthLeft > 0 {
			var high piece[K]
			p, high = p.split(j.Kernels, 1)
			q.Push(high)
		}
		quickAlone(p.keys, room.of(worker), j)
	})
}

// quickAlone partitions x until the selector names another algorithm.
func quickAlone[K kernel.Key](x, tmp []K, j Job) {
	if j.Selector.pick(len(x)) == Radix && len(tmp) > 0 {
		whole(x).sortEvenly(tmp, j)
	} else if limit := j.Selector.handOver(len(tmp)); limit > 0 {
		whole(x).sortDownTo(limit, tmp, j)
	} else {
		quick.SortWith(j.Kernels, x)
	}
}

func (p piece[K]) sortDownTo(limit int, tmp []K, j Job) {
	var pacer parallel.Pacer
	for len(p.keys) > limit {
		if p.depthLeft == 0 {
			quick.SortWith(j.Kernels, p.keys)
			return
		}
		var low piece[K]
		low, p = p.split(j.Kernels, 1)
		low.sortDownTo(limit, tmp, j)
		if len(low.keys) > 4*leastChunkKeys {
			pacer.Pace()
		}
	}
	recurse(p.keys, tmp, j)
}

// split partitions the piece. Both results are empty if all its keys are equal.
func (p piece[K]) split(set kernel.Set, workers int) (low, high piece[K]) {
	var buffer [128]K
	return p.splitBy(set, workers, sortedSample(buffer[:min(len(buffer), len(p.keys)/64+1)], p.keys))
}

// splitBy is split at the median of a sorted sample.
func (p piece[K]) splitBy(set kernel.Set, workers int, sample []K) (low, high piece[K]) {
	x := p.keys
	pivot, greatest := sample[len(sample)/2], sample[len(sample)-1]
	if sample[0] == greatest {
		b := survey(workers, x)
		if b.Lo == b.Hi {
			return low, high
		}
		greatest = b.Hi
	}
	if pivot == greatest {
		pivot--
	}
	n := partition(set, workers, x, pivot)
	return piece[K]{x[:n], p.depthLeft - 1}, piece[K]{x[n:], p.depthLeft - 1}
}
