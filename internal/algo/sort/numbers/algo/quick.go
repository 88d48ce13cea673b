package algo

import (
	"math/bits"
	"sort"

	"github.com/attune/attune/internal/algo/sort/numbers/kernel"
	"github.com/attune/attune/internal/algo/sort/numbers/quick"
	"github.com/attune/attune/internal/run/machine"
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
	pieces := splitTogether(x, max(2*fair-fair/j.Workers, 4*leastChunkKeys), j)
	small := max(fair/16, min(fair/3, chunkKeys/8), leastSharedKeys)
	parallel.Recurse(j.Workers, pieces, func(q *parallel.Queue[piece[K]], worker int, p piece[K]) {
		for len(p.keys) > small && p.depthLeft > 0 {
			var high piece[K]
			p, high = p.split(j.Kernels)
			q.Push(high)
		}
		quickAlone(p.keys, room.of(worker), j)
	})
}

// splitTogether has all workers split x into pieces of at most so many keys, a level at a time.
func splitTogether[K kernel.Key](x []K, most int, j Job) (done []piece[K]) {
	for level := []piece[K]{whole(x)}; ; {
		var large []piece[K]
		keys := 0
		for _, p := range level {
			if len(p.keys) > most && p.depthLeft > 0 {
				large, keys = append(large, p), keys+len(p.keys)
			} else if len(p.keys) > 1 {
				done = append(done, p)
			}
		}
		if large == nil {
			return done
		}
		level = splitAll(j.Streaming(keys).Workers, large, keys/j.Workers > machine.L2()/kernel.Size[K]())
	}
}

// splitAll returns the two parts of each piece. It pairs stripes only if the keys
// are too many for the caches: others stay with the worker that has them.
func splitAll[K kernel.Key](workers int, pieces []piece[K], pairing bool) []piece[K] {
	const perWorker = 16 // the samples that are worth a phase
	all := make([]sharedPartition[K], len(pieces))
	parallel.For(min(workers, 1+len(pieces)/perWorker), len(pieces), func(_, i int) {
		var buffer [pivotSample]K
		sample, p := pieces[i].sample(&buffer), &all[i]
		greatest := sample[len(sample)-1]
		p.x, p.pivot, p.uniform = pieces[i].keys, pivotOf(sample, greatest), sample[0] == greatest
		if p.uniform {
			p.pivot = greatest
		} else if pairing {
			p.expected = len(p.x) / len(sample) * sort.Search(len(sample), func(i int) bool { return sample[i] > p.pivot })
		}
	})
	for i := range all {
		if p := &all[i]; p.uniform {
			b := Survey(workers, p.x)
			p.pivot = pivotOf([]K{p.pivot}, b.Hi)
			if b.Lo == b.Hi {
				p.x = nil
			}
		}
	}
	partitionAll(workers, all)
	parts := make([]piece[K], 0, 2*len(all))
	for i, p := range all {
		left := pieces[i].depthLeft - 1
		parts = append(parts, piece[K]{p.x[:p.boundary], left}, piece[K]{p.x[p.boundary:], left})
	}
	return parts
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
		low, p = p.split(j.Kernels)
		low.sortDownTo(limit, tmp, j)
		if len(low.keys) > 4*leastChunkKeys {
			pacer.Pace()
		}
	}
	recurse(p.keys, tmp, j)
}

// pivotSample is the most keys that are looked at for a pivot.
const pivotSample = 128

func (p piece[K]) sample(buffer *[pivotSample]K) []K {
	return sortedSample(buffer[:min(pivotSample, len(p.keys)/64+1)], p.keys)
}

// pivotOf returns the median of a sorted sample, or less if no key is known to exceed that.
func pivotOf[K kernel.Key](sample []K, greatest K) K {
	pivot := sample[len(sample)/2]
	if pivot == greatest {
		pivot--
	}
	return pivot
}

// split partitions the piece. Both results are empty if all its keys are equal.
func (p piece[K]) split(set kernel.Set) (low, high piece[K]) {
	var buffer [pivotSample]K
	return p.splitBy(set, p.sample(&buffer))
}

// splitBy is split at the median of a sorted sample.
func (p piece[K]) splitBy(set kernel.Set, sample []K) (low, high piece[K]) {
	x, greatest := p.keys, sample[len(sample)-1]
	if sample[0] == greatest {
		b := kernel.Survey(x)
		if b.Lo == b.Hi {
			return low, high
		}
		greatest = b.Hi
	}
	n := kernel.PartitionWith(set, x, pivotOf(sample, greatest))
	return piece[K]{x[:n], p.depthLeft - 1}, piece[K]{x[n:], p.depthLeft - 1}
}
