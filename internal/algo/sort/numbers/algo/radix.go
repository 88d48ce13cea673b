package algo

import (
	"math"
	"math/bits"
	"slices"

	"github.com/attune/attune/internal/algo/sort/numbers/kernel"
	"github.com/attune/attune/internal/algo/sort/numbers/quick"
	"github.com/attune/attune/internal/run/machine"
	"github.com/attune/attune/internal/run/parallel"
	"github.com/attune/attune/internal/run/scratch"
)

// MaxBits is the widest digit: its counters fill a quarter of a small L1 cache.
const MaxBits = 11

// rulerOversampling is the keys sampled for each of a ruler's buckets.
const rulerOversampling = 16

// Up to leastRadixKeys, or what one network holds, all keys form one bucket.
const leastRadixKeys = 48

// Up to mostUnguarded keys, a look for skew costs more than a wasted pass.
const mostUnguarded = 512

type byRadix struct{}

func (byRadix) sort32(x []int32, j Job) { radixSort(x, j) }
func (byRadix) sort64(x []int64, j Job) { radixSort(x, j) }

// radixSort splits the keys once on their top bits, in parallel, into buckets
// that fit the cache, and sorts those by further digits.
func radixSort[K kernel.Key](x []K, j Job) {
	if len(x) <= max(leastRadixKeys, kernel.NetworkSizeWith[K](j.Kernels)) {
		quick.SortWith(j.Kernels, x)
		return
	}
	j = j.splitting(len(x))
	tmp := scratch.Get[K](len(x))
	defer tmp.Release()
	if buckets := radixBuckets(len(x), kernel.Size[K](), j); buckets > 1 {
		radixSplit(x, tmp.S, buckets, j)
		return
	}
	var buffer [evenSample]K
	if b := kernel.Survey(x); len(x) <= mostUnguarded || !j.avoidsSkew() || radixSuits(len(x), sortedSample(buffer[:min(evenSample, len(x)/8)], x), b, j) {
		radixInCache(x, tmp.S, b, j)
	} else {
		quickAlone(x, tmp.S, j)
	}
}

// splitting returns the job for radix sort of n keys. Workers can only share them after a
// sample and a pass that one worker does without, so each needs several grains.
func (j Job) splitting(n int) Job { return j.on(n / 8) }

func radixBuckets(n, size int, j Job) int {
	if n < 2*leastChunkKeys || j.Workers == 1 && n*size <= 2*machine.L2() {
		return 1
	}
	return min(1<<j.Bits, n/256, max(32*j.Workers, n*size/(machine.L2()/4)))
}

func (byRadix) need(n, size int, j Job) int {
	j = j.splitting(n)
	need := scratch.Footprint(n * size)
	if buckets := radixBuckets(n, size, j); buckets > 1 {
		need += scratch.Footprint(2*rulerCells(n)) + distributeNeed(n, buckets, j)
	}
	return need
}

func radixSplit[K kernel.Key](x, tmp []K, buckets int, j Job) {
	cells := scratch.Get[uint16](rulerCells(len(x)))
	defer cells.Release()
	sample := sharedSample(j.Workers, tmp[:buckets*rulerOversampling], x)
	r, crowd := newRuler(sample, buckets, cells.S)
	if j.avoidsSkew() && crowd > len(sample)/2 { // the pass would leave most keys together
		quickWith(x, workspace[K]{scratch.Buffer[K]{S: tmp}, min(len(x)/j.Workers, machine.L2()/kernel.Size[K]())}, j)
		return
	}
	distribute(x, tmp, buckets, j, func(lo, hi int, sizes []int) {
		var found [batchKeys]uint16
		for keys := range slices.Chunk(x[lo:hi], batchKeys) {
			measure(&r, keys, found[:])
			tallyBuckets(found[:len(keys)], sizes)
		}
	}, func(lo, hi int, next []int) {
		var found [batchKeys]uint16
		for keys := range slices.Chunk(x[lo:hi], batchKeys) {
			measure(&r, keys, found[:])
			scatterBuckets(tmp, keys, found[:], next)
		}
	})
}

// radixInCache sorts x, whose keys lie within b, on the bits that differ. tmp
// is as long as x.
func radixInCache[K kernel.Key](x, tmp []K, b kernel.Bounds[K], j Job) {
	switch span := b.Span(); {
	case span == 0:
	case uint64(len(x)) > math.MaxUint32: // the counters would overflow
		quick.Within(j.Kernels, x, b)
	case span < uint64(len(x)):
		counts := kernel.View[uint32](tmp)[:span+1]
		clear(counts)
		kernel.Tally(x, counts, b)
		kernel.Expand(x, counts, b.Lo, K(1)<<b.Shift)
	case kernel.Narrows(len(x), b):
		packed, bounds := kernel.Narrow(x, b)
		radixInCache(packed, kernel.View[int32](x)[len(x):], bounds, j)
		kernel.Widen(x, b)
	case j.LeastFirst:
		radixLeastFirst(x, tmp, b, j)
	default:
		radixMostFirst(x, tmp, b, j)
	}
}

// radixMostFirst makes one pass on just enough top bits for a sorting network
// to hold the average bucket with room to spare.
func radixMostFirst[K kernel.Key](x, tmp []K, b kernel.Bounds[K], j Job) {
	network := kernel.NetworkSizeWith[K](j.Kernels)
	differing := bits.Len64(b.Span())
	width := min(differing, j.Bits, max(2, bits.Len(uint(len(x)*3/2/network))))
	if width < min(differing, j.Bits) && b.Span()>>(differing-width) < uint64(len(x)*3/2/network) {
		width++ // the keys leave many of the digits unused
	}
	var ends digitEnds
	copy(tmp, x)
	digitPass(x, tmp, b.Lo, int(b.Shift)+differing-width, width, &ends)
	if j.Selector.Small != Quick && j.Selector.Small != Bitonic {
		network = 1
	}
	var pacer parallel.Pacer
	lo := 0
	for i, end := range ends[:1<<width] {
		if hi := int(end); hi-lo <= network {
			kernel.NetworkWith(j.Kernels, x, lo, hi, b.Lo, b.Hi)
		} else {
			recurse(x[lo:hi], tmp, j)
		}
		lo = int(end)
		if i%128 == 127 {
			pacer.Pace()
		}
	}
}

// radixLeastFirst makes stable passes from the least digit up, over just enough
// top bits to tell most keys apart. Keys that those leave tied are sorted last.
func radixLeastFirst[K kernel.Key](x, tmp []K, b kernel.Bounds[K], j Job) {
	differing := bits.Len64(b.Span())
	passes := leastFirstPasses(len(x), differing, j)
	width := min(j.Bits, (differing+passes-1)/passes, bits.Len(uint(len(x)))+3)
	ignored := max(0, differing-passes*width)
	low := int(b.Shift) + ignored
	from, to := x, tmp
	for shift := low; shift < int(b.Shift)+differing; shift += width {
		var ends digitEnds
		digitPass(to, from, b.Lo, shift, width, &ends)
		from, to = to, from
	}
	if &from[0] != &x[0] {
		copy(x, from)
	}
	if ignored == 0 {
		return
	}
	prefix := func(i int) uint64 { return kernel.Distance(b.Lo, x[i]) >> low }
	for i := 1; i < len(x); i++ {
		if x[i-1] <= x[i] {
			continue
		}
		lo, tied := i-1, prefix(i)
		for lo > 0 && prefix(lo-1) == tied {
			lo--
		}
		for i < len(x) && prefix(i) == tied {
			i++
		}
		if i-lo <= 4 {
			insert(x[lo:i], 0, 8)
		} else {
			recurse(x[lo:i], tmp, j)
		}
	}
}

// leastFirstPasses returns the passes that tell most of n keys apart, which differ in so many bits.
func leastFirstPasses(n, differing int, j Job) int {
	return (min(differing, bits.Len(uint(n))+3) + j.Bits - 1) / j.Bits
}
