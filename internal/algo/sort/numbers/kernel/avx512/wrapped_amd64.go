//go:build !purego

package avx512

import (
	"github.com/attune/attune/internal/algo/sort/numbers/kernel/avx2"
	"github.com/attune/attune/internal/algo/sort/numbers/kernel/set"
)

// leastPartition is the bytes that a partition here sets aside. Fewer are left to AVX2.
const leastPartition = 4 * set.BlockBytes

func wrappedPartition32(x *byte, size int, pivot int64) int {
	if size < leastPartition {
		return avx2.Set.Keys[0].Partition(x, size, pivot)
	}
	return partition32(x, size, pivot)
}

func wrappedPartition64(x *byte, size int, pivot int64) int {
	if size < leastPartition {
		return avx2.Set.Keys[1].Partition(x, size, pivot)
	}
	return partition64(x, size, pivot)
}
