package kernel

import (
	"math"
	"unsafe"
)

// skip checks the partial sorts' kernels on the two halves of the keys.
func (c kernelCase[K]) skip() {
	const line = 64
	half, step := len(c.x)/2*Size[K]()/line*line, line<<c.r.IntN(2)
	if !Vector() || half == 0 || half%step != 0 {
		return
	}
	asFloat := func(k K) float64 {
		if Size[K]() == 4 {
			return float64(math.Float32frombits(uint32(k)))
		}
		return math.Float64frombits(uint64(k))
	}
	word := func(k K) uint64 { return *(*uint64)(unsafe.Pointer(&[2]K{k, k})) }
	second := len(c.x) - keysIn[K](half)
	for _, float := range []bool{false, true} {
		flip, bound := K(c.r.Uint64()), c.keys[0]
		wanted := func(k K) bool {
			if float {
				return !(asFloat(k^flip) >= asFloat(bound^flip))
			}
			return k^flip < bound^flip
		}
		// Most keys tie with the bound, so that the kernel gets far.
		Fill(c.x, bound)
		for range 2 {
			c.x[c.r.IntN(len(c.x))] = K(c.r.Uint64()) | []K{0, Max[K]() &^ (Max[K]() >> 11)}[c.r.IntN(2)] ^ flip // often a NaN
		}
		want := half
		for i := keysIn[K](half) - 1; i >= 0; i-- {
			if at := i * Size[K](); at%step < line && (wanted(c.x[i]) || wanted(c.x[second+i])) {
				want = at / step * step
			}
		}
		got := Skip(uintptr(Size[K]()), float)(address(c.x), address(c.x[second:]), half, step, word(flip), word(bound))
		if got != want {
			c.Fatalf("Skip of floats: %v, stops at %d of %d bytes, want %d", float, got, half, want)
		}
	}
}
