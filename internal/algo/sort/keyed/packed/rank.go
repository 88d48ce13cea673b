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

// Rank maps numbers to as many unsigned ones that compare as they do under
// [cmp.Compare]: all NaNs are equal and least, and both zeros are equal.
func Rank[K cmp.Ordered](ranks []uint64, keys []K) {
	rank(ranks[:len(keys)], unsafe.Pointer(unsafe.SliceData(keys)), reflect.TypeFor[K]())
}

func rank(ranks []uint64, keys unsafe.Pointer, t reflect.Type) {
	var sign uint64
	switch kind := t.Kind(); {
	case kind == reflect.Float32:
		rankFloats[uint32](ranks, keys, math.Float32bits(float32(math.Inf(1))))
		return
	case kind == reflect.Float64:
		rankFloats[uint64](ranks, keys, math.Float64bits(math.Inf(1)))
		return
	case kind <= reflect.Int64:
		sign = 1 << (8*t.Size() - 1)
	}
	switch t.Size() {
	case 1:
		rankIntegers[uint8](ranks, keys, sign)
	case 2:
		rankIntegers[uint16](ranks, keys, sign)
	case 4:
		rankIntegers[uint32](ranks, keys, sign)
	default:
		rankIntegers[uint64](ranks, keys, sign)
	}
}

func rankIntegers[U uint8 | uint16 | uint32 | uint64](ranks []uint64, keys unsafe.Pointer, sign uint64) {
	for i, u := range unsafe.Slice((*U)(keys), len(ranks)) {
		ranks[i] = uint64(u) ^ sign
	}
}

func rankFloats[U uint32 | uint64](ranks []uint64, keys unsafe.Pointer, infinity U) {
	top := 8*unsafe.Sizeof(infinity) - 1
	for i, u := range unsafe.Slice((*U)(keys), len(ranks)) {
		magnitude, negative := u<<1>>1, -(u >> top)
		r := 1<<top + (magnitude ^ negative) - negative
		if magnitude > infinity {
			r = 0
		}
		ranks[i] = uint64(r)
	}
}
