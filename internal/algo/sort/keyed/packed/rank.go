package packed

import (
	"cmp"
	"math"
	"reflect"
	"unsafe"
)

// IsString reports whether K is a string type.
func IsString[K cmp.Ordered]() bool { return reflect.TypeFor[K]().Kind() == reflect.String }

// Strings returns keys, for which IsString holds, as plain strings.
func Strings[K cmp.Ordered](keys []K) []string {
	return unsafe.Slice((*string)(unsafe.Pointer(unsafe.SliceData(keys))), len(keys))
}

// Rank maps numbers to as many integers that compare as they do under
// [cmp.Compare], or the other way round: all NaNs are equal and least, and both
// zeros are equal. The keys may lie at the start of the ranks' own memory.
func Rank[K cmp.Ordered](ranks []int64, keys []K, descending bool) {
	rank(ranks[:len(keys)], unsafe.Pointer(unsafe.SliceData(keys)), reflect.TypeFor[K](), Flip(descending))
}

// Flip returns the bits to flip in a rank, to give it a direction.
func Flip(descending bool) int64 {
	if descending {
		return -1
	}
	return 0
}

func rank(ranks []int64, keys unsafe.Pointer, t reflect.Type, flip int64) {
	switch kind, size := t.Kind(), t.Size(); {
	case kind == reflect.Float32:
		rankFloats(ranks, keys, math.Float32bits(float32(math.Inf(1))), flip)
	case kind == reflect.Float64:
		rankFloats(ranks, keys, math.Float64bits(math.Inf(1)), flip)
	case size == 1:
		rankIntegers[uint8](ranks, keys, flip^signFlip(t))
	case size == 2:
		rankIntegers[uint16](ranks, keys, flip^signFlip(t))
	case size == 4:
		rankIntegers[uint32](ranks, keys, flip^signFlip(t))
	default:
		rankIntegers[uint64](ranks, keys, flip^signFlip(t)^math.MinInt64)
	}
}

// signFlip returns the bit to flip in an integer, for its bits to be in unsigned order.
func signFlip(t reflect.Type) int64 {
	if t.Kind() <= reflect.Int64 {
		return 1 << (8*t.Size() - 1)
	}
	return 0
}

// These loops go backwards, so that no rank overwrites a key that is still to be read.

func rankIntegers[U uint8 | uint16 | uint32 | uint64](ranks []int64, keys unsafe.Pointer, flip int64) {
	x := unsafe.Slice((*U)(keys), len(ranks))
	if unsafe.Sizeof(x[0]) == 8 && flip == 0 {
		copy(ranks, unsafe.Slice((*int64)(keys), len(ranks)))
		return
	}
	i := len(ranks) - 1
	for ; i >= 3; i -= 4 {
		ranks[i], ranks[i-1], ranks[i-2], ranks[i-3] = int64(x[i])^flip, int64(x[i-1])^flip, int64(x[i-2])^flip, int64(x[i-3])^flip
	}
	for ; i >= 0; i-- {
		ranks[i] = int64(x[i]) ^ flip
	}
}

func rankFloats[U uint32 | uint64](ranks []int64, keys unsafe.Pointer, infinity U, flip int64) {
	x := unsafe.Slice((*U)(keys), len(ranks))
	for i := len(ranks) - 1; i >= 0; i-- {
		magnitude, negative := int64(x[i]<<1>>1), -int64(x[i]>>(8*unsafe.Sizeof(infinity)-1))
		r := (magnitude ^ negative) - negative
		if magnitude > int64(infinity) {
			r = ^int64(infinity)
		}
		ranks[i] = r ^ flip
	}
}
