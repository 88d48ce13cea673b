//go:build !purego

// Package avx512 holds the AVX-512 kernels of the number sorts.
package avx512

import (
	"github.com/attune/attune/internal/algo/sort/numbers/kernel/avx2"
	"github.com/attune/attune/internal/algo/sort/numbers/kernel/set"
)

// Set holds them all.
var Set = set.Set{
	Keys: [2]set.Keys{{
		Partition:        partitionAny32,
		PartitionBlocks:  partitionBlocks32,
		PartitionRecoded: partitionRecoded32,
		Masked:           masked32,
		Merge:            merge32,
		MergeFew:         mergeFew32,
		Survey:           survey32,
		Recode:           recode32,
		Ascending:        ascending32,
		AscendingInt:     ascendingInt32,
		Count:            count32,
		Fill:             fill32,
		Strain:           strain32,
		Mirror:           mirror32,
		Expand:           expand32,
		SkipInt:          skipInt32,
		SkipFloat:        skipFloat32,
	}, {
		Partition:        partitionAny64,
		PartitionBlocks:  partitionBlocks64,
		PartitionRecoded: partitionRecoded64,
		Masked:           masked64,
		Merge:            merge64,
		MergeFew:         mergeFew64,
		Survey:           survey64,
		Recode:           recode64,
		Ascending:        ascending64,
		AscendingInt:     ascendingInt64,
		Count:            count64,
		Fill:             fill64,
		Strain:           strain64,
		Mirror:           mirror64,
		Expand:           expand64,
		SkipInt:          skipInt64,
		SkipFloat:        skipFloat64,
	}},
	Narrow:     narrow,
	Widen:      widen,
	Tag:        tag,
	Extend16:   extend16,
	Truncate16: truncate16,
}

// leastPartition is the bytes that a partition here sets aside. Fewer are left to AVX2.
const leastPartition = 4 * set.BlockBytes

func partitionAny32(x *byte, size int, pivot int64) int {
	if size < leastPartition {
		return avx2.Set.Keys[0].Partition(x, size, pivot)
	}
	return partition32(x, size, pivot)
}

func partitionAny64(x *byte, size int, pivot int64) int {
	if size < leastPartition {
		return avx2.Set.Keys[1].Partition(x, size, pivot)
	}
	return partition64(x, size, pivot)
}
