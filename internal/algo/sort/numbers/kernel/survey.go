package kernel

import (
	"math"
	"math/bits"
)

// Bounds says which keys a slice may hold: those from Lo to Hi that agree with
// both in their lowest Shift bits.
type Bounds[K Key] struct {
	Lo, Hi K
	Shift  uint8
}

// Span returns the number of possible keys, less one.
func (b Bounds[K]) Span() uint64 { return uint64(int64(b.Hi)-int64(b.Lo)) >> (b.Shift & 63) }

// Union returns bounds that hold the keys of both.
func (b Bounds[K]) Union(c Bounds[K]) Bounds[K] {
	return Bounds[K]{min(b.Lo, c.Lo), max(b.Hi, c.Hi), min(b.Shift, c.Shift, commonBits(b.Lo^c.Lo))}
}

func commonBits[K Key](differ K) uint8 { return uint8(bits.TrailingZeros64(uint64(differ | Min[K]()))) }

// Survey returns the tightest bounds of x, which must not be empty.
func Survey[K Key](x []K) Bounds[K] {
	first := x[0]
	lo, hi, differ := first, first, K(0)
	var p pacer
	for rest := x; len(rest) > 0; {
		n := strides[K](len(rest))
		if n == 0 {
			rest, n = lastStride(x)
			if n == 0 {
				return SurveyFew(x)
			}
		}
		l, h, d := kernels[K]().Survey(address(rest), n*Size[K]())
		lo, hi, differ = min(lo, K(l)), max(hi, K(h)), differ|K(d)|(first^rest[0])
		rest = rest[n:]
		p.after(n * Size[K]())
	}
	return Bounds[K]{lo, hi, commonBits(differ)}
}

// SurveyFew is the plain Go form of Survey, and the quicker one on a few keys
// that have just been written.
func SurveyFew[K Key](x []K) Bounds[K] {
	first := x[0]
	lo, hi, differ := first, first, K(0)
	for _, k := range x {
		lo, hi, differ = min(lo, k), max(hi, k), differ|(first^k)
	}
	return Bounds[K]{lo, hi, commonBits(differ)}
}

// Narrows reports whether n keys within b can be sorted as 32-bit ones, and
// are worth it: a vector holds twice as many of those.
func Narrows[K Key](n int, b Bounds[K]) bool {
	return Size[K]() == 8 && vector[K]() && n > 64 && b.Span()-1 < math.MaxUint32
}

// Narrow rewrites 64-bit keys whose bounds span less than 2³² as 32-bit keys in the
// same order, in the first half of x. It returns those and their bounds.
func Narrow[K Key](keys []K, b Bounds[K]) ([]int32, Bounds[int32]) {
	x := View[int64](keys)
	packed := View[int32](x)[:len(x)]
	base, shift := narrowing(b)
	var p pacer
	i := 0
	for n := strides[int64](len(x)); n > 0; n = strides[int64](len(x) - i) {
		sets[preferred].Narrow(address(x[i:]), address(packed[i:]), n, base, shift)
		i += n
		p.after(n * 8)
	}
	for ; i < len(x); i++ {
		packed[i] = int32((x[i] - base) >> (shift & 63))
	}
	return packed, Bounds[int32]{-1 << 31, int32((int64(b.Hi) - base) >> shift), b.Shift - uint8(shift)}
}

// Widen undoes Narrow, which was given the same bounds.
func Widen[K Key](keys []K, b Bounds[K]) {
	x := View[int64](keys)
	packed := View[int32](x)[:len(x)]
	base, shift := narrowing(b)
	var p pacer
	i := len(x)
	for n := strides[int64](i); n > 0; n = strides[int64](i) {
		i -= n
		sets[preferred].Widen(address(x[i:]), address(packed[i:]), n, base, shift)
		p.after(n * 8)
	}
	for i--; i >= 0; i-- {
		x[i] = int64(packed[i])<<(shift&63) + base
	}
}

// narrowing returns the key that narrows to zero and the low bits to drop: at
// most 32, so that the sign of a narrowed key is a bit of the wide one.
func narrowing[K Key](b Bounds[K]) (base, shift int64) {
	shift = int64(min(b.Shift, 32))
	return int64(b.Lo) + 1<<31<<shift, shift
}
