package keys

import (
	"hash/maphash"
	"math"
)

var seed = maphash.MakeSeed()

// Fingerprint returns a hash of the elements of x that ignores their order.
func Fingerprint[E comparable](x []E) (sum uint64) {
	switch x := any(x).(type) { // the large inputs, at a nanosecond a key
	case []int32:
		return sumIntegers(x)
	case []int64:
		return sumIntegers(x)
	case []float64:
		for _, key := range x {
			sum += mix(math.Float64bits(key))
		}
		return sum
	}
	for _, element := range x {
		sum += maphash.Comparable(seed, element)
	}
	return sum
}

func sumIntegers[E int32 | int64](x []E) (sum uint64) {
	for _, key := range x {
		sum += mix(uint64(key))
	}
	return sum
}

func mix(v uint64) uint64 {
	const odd = 0x9e3779b97f4a7c15
	v = (v ^ v>>32 + 1) * odd
	v = (v ^ v>>29) * odd
	return v ^ v>>32
}
