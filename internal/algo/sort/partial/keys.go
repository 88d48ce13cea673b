package partial

import (
	"cmp"
	"unsafe"

	"github.com/attune/attune/internal/algo/sort/numbers/kernel"
	"github.com/attune/attune/internal/algo/sort/numbers/probe"
	"github.com/attune/attune/internal/algo/sort/numbers/quick"
)

// This file lends the kernels of the full sort to 32- and 64-bit numbers. Their
// keys order zeros by sign and NaNs by payload, which only settles ties.

// mostKeySample is the largest sample that is sorted on the stack.
const mostKeySample = 128

func partitionKeys[E cmp.Ordered](x []E, pivot E, equals, descending bool) int {
	var in probe.Input
	probe.Describe(&in, x, descending)
	if unsafe.Sizeof(pivot) == 4 {
		return partitionAs(&in, *(*int32)(unsafe.Pointer(&pivot)), equals)
	}
	return partitionAs(&in, *(*int64)(unsafe.Pointer(&pivot)), equals)
}

func partitionAs[K kernel.Key](in *probe.Input, pivot K, equals bool) int {
	x, r := probe.Bits[K](in), probe.Recoding[K](in)
	pivot = r.Of(pivot)
	if !equals {
		if pivot == kernel.Min[K]() {
			return 0
		}
		pivot--
	}
	return kernel.PartitionRecoded(x, pivot, r)
}

func quantileOfKeys[E cmp.Ordered](x []E, size, rank int, descending bool) (e E, before int) {
	var in probe.Input
	probe.Describe(&in, x, descending)
	if unsafe.Sizeof(e) == 4 {
		*(*int32)(unsafe.Pointer(&e)), before = quantileAs[int32](&in, size, rank)
	} else {
		*(*int64)(unsafe.Pointer(&e)), before = quantileAs[int64](&in, size, rank)
	}
	return e, before
}

func quantileAs[K kernel.Key](in *probe.Input, size, rank int) (k K, before int) {
	var buffer [mostKeySample]K
	sample, r := buffer[:size], probe.Recoding[K](in)
	quick.Sample(sample, probe.Bits[K](in))
	if r != (kernel.Recoding[K]{}) {
		kernel.Recode(sample, r)
	}
	quick.Sort(sample)
	for before = rank - 1; before > 0 && sample[before-1] == sample[rank-1]; {
		before--
	}
	return r.Inverse().Of(sample[rank-1]), before
}
