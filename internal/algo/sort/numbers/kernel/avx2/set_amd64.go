//go:build !purego

// Package avx2 holds the AVX2 kernels of the number sorts.
package avx2

import "github.com/attune/attune/internal/algo/sort/numbers/kernel/set"

// Set holds them all.
var Set = set.Set{
	Keys: [2]set.Keys{{
		Partition:        partition32,
		PartitionBlocks:  partitionBlocks32,
		PartitionRecoded: partitionRecoded32,
		Network:          network32,
		Padded:           padded32,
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
		Partition:        partition64,
		PartitionBlocks:  partitionBlocks64,
		PartitionRecoded: partitionRecoded64,
		Network:          network64,
		Padded:           padded64,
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
	NetworkFloat: networkFloat,
	Narrow:       narrow,
	Widen:        widen,
	Tag:          tag,
	Extend16:     extend16,
	Truncate16:   truncate16,
}

func network32(x *byte, rows int) { padded32(x, 0, rows, nil) }

func network64(x *byte, rows int) { padded64(x, 0, rows, nil) }
