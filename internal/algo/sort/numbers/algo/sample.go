package algo

import (
	"math/bits"

	"github.com/attune/attune/internal/algo/sort/numbers/kernel"
	"github.com/attune/attune/internal/run/scratch"
)

type bySample struct{}

func (bySample) sort32(x []int32, j Job) { sampleSort(x, j) }
func (bySample) sort64(x []int64, j Job) { sampleSort(x, j) }

// sampleSort picks splitters from a sorted sample, sends every key to the
// bucket between two of them, and sorts the buckets independently.
func sampleSort[K kernel.Key](x []K, j Job) {
	tmp, found := scratch.Get[K](len(x)), scratch.Get[uint8](len(x))
	defer tmp.Release()
	defer found.Release()
	buckets := sampleBuckets(len(x), j)
	sample := tmp.S[:min(buckets*j.Oversampling, len(x)/4+1)]
	splitters := newTree(sharedSample(j.Workers, sample, x), buckets)
	distribute(x, tmp.S, buckets, j, func(lo, hi int, sizes []int) {
		splitters.classify(x[lo:hi], found.S[lo:hi])
		tallyBuckets(found.S[lo:hi], sizes)
	}, func(lo, hi int, next []int) {
		scatterBuckets(tmp.S, x[lo:hi], found.S[lo:hi], next)
	})
}

func sampleBuckets(n int, j Job) int { return treeBuckets(min(j.Buckets*j.Workers, n/64)) }

// treeBuckets rounds up to a number of buckets that a tree can have.
func treeBuckets(wanted int) int { return 1 << bits.Len(uint(min(max(wanted, 2), maxTreeBuckets)-1)) }

func (bySample) need(n, size int, j Job) int {
	return scratch.Footprint(n*size) + scratch.Footprint(n) + distributeNeed(n, sampleBuckets(n, j), j)
}
