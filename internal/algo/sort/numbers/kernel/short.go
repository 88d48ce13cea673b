package kernel

import "unsafe"

// Short is the bits of an integer type narrower than a key. XOR with a flip
// puts them in unsigned order.
type Short interface{ uint8 | uint16 }

// Extend sets each key to its element of x, flipped.
func Extend[E Short](keys []int32, x []E, flip E) {
	for n := shortStrides(x); n > 0; n = shortStrides(x) {
		sets[preferred].Extend16(address(x), address(keys[:n]), n, int64(flip))
		keys, x = keys[n:], x[n:]
	}
	keys = keys[:len(x)]
	for i, e := range x {
		keys[i] = int32(e ^ flip)
	}
}

// Truncate undoes Extend.
func Truncate[E Short](keys []int32, x []E, flip E) {
	for n := shortStrides(x); n > 0; n = shortStrides(x) {
		sets[preferred].Truncate16(address(x), address(keys[:n]), n, int64(flip))
		keys, x = keys[n:], x[n:]
	}
	for i, k := range keys[:len(x)] {
		x[i] = E(k) ^ flip
	}
}

func shortStrides[E Short](x []E) int {
	if unsafe.Sizeof(x[0]) == 1 {
		return 0
	}
	return strides[int32](len(x))
}
