package algo

import (
	"github.com/attune/attune/internal/algo/sort/numbers/kernel"
	"github.com/attune/attune/internal/run/parallel"
)

type byBitonic struct{ noScratch }

func (byBitonic) sort32(x []int32, j Job) { bitonicSort(x, j) }
func (byBitonic) sort64(x []int64, j Job) { bitonicSort(x, j) }

// bitonicSort is Batcher's bitonic sort, in place. Comparisons within a block
// are left to the sorting network. All comparisons point the same way, so the
// places after the last key can count as infinite, and any length will do.
func bitonicSort[K kernel.Key](x []K, j Job) {
	if len(x) <= kernel.NetworkSizeWith[K](j.Kernels) {
		kernel.SmallWith(j.Kernels, x)
		return
	}
	bitonicBlocks(j.Kernels, j.Workers, x)
}

func bitonicBlocks[K kernel.Key](set kernel.Set, workers int, x []K) {
	block := kernel.NetworkSizeWith[K](set)
	// stage calls body with the start of every block.
	var body func(at int)
	parts := chunks(workers, len(x))
	part := func(_, i int) {
		lo, hi := parallel.Span(len(x), parts, i)
		for at := (lo + block - 1) / block * block; at < hi; at += block {
			body(at)
		}
	}
	stage := func(each func(at int)) {
		body = each
		parallel.For(workers, parts, part)
	}
	var distance int
	sortBlock := func(at int) { kernel.SmallWith(set, x[at:min(at+block, len(x))]) }
	mirror := func(at int) {
		if at&distance != 0 {
			for i := at; i < min(at+block, len(x)); i++ {
				exchange(&x[i^(2*distance-1)], &x[i])
			}
		}
	}
	halve := func(at int) {
		if at&distance != 0 {
			low, high := x[at-distance:], x[at:min(at+block, len(x))]
			for i := range high {
				exchange(&low[i], &high[i])
			}
		}
	}
	stage(sortBlock)
	for sorted := block; sorted < len(x); sorted *= 2 {
		distance = sorted
		stage(mirror)
		for distance /= 2; distance >= block; distance /= 2 {
			stage(halve)
		}
		stage(sortBlock)
	}
}

func exchange[K kernel.Key](low, high *K) { *low, *high = min(*low, *high), max(*low, *high) }
