package probe

import (
	"unsafe"

	"github.com/attune/attune/internal/algo/sort/numbers/kernel"
)

// An Element is the bits of a number.
type Element interface{ int8 | int16 | int32 | int64 }

// Keys reads an input as signed keys that ascend in the order wanted. The zero
// value takes elements for their own keys.
type Keys[E Element] struct {
	X []E
	// These are the steps of a [kernel.Recoding].
	flipNegative, flip, add E
}

// Read makes a zero k the keys of an input whose elements have the size of E.
func (k *Keys[E]) Read(in *Input) {
	k.X = Bits[E](in)
	sign := E(-1) << (unsafe.Sizeof(k.flip)*8 - 1)
	switch {
	case in.Type == Float32:
		k.flipNegative, k.add = ^sign, E(fraction[int32]())
	case in.Type == Float64:
		k.flipNegative, k.add = ^sign, E(fraction[int64]())
	case in.unsigned:
		k.flip = sign
	}
	k.Turn(in.descending)
}

// Turn makes the keys ascend in the opposite order, if told to.
func (k *Keys[E]) Turn(round bool) {
	all := -E(kernel.Bit(round))
	k.flip, k.add = k.flip^all, k.add^all-all
}

// Of returns the key of an element.
func (k *Keys[E]) Of(e E) E { return (e ^ e>>(unsafe.Sizeof(e)*8-1)&k.flipNegative ^ k.flip) + k.add }

// At returns the key of element i.
func (k *Keys[E]) At(i int) E { return k.Of(k.X[i]) }

// Follows reports whether element i is in order with the one before.
func (k *Keys[E]) Follows(i int) bool {
	a, b := k.X[i-1], k.X[i]
	switch {
	case k.Of(a) <= k.Of(b):
		return true
	case k.flipNegative == 0:
		return false
	case unsafe.Sizeof(a) == 4:
		return tied(int32(a), int32(b))
	}
	return tied(int64(a), int64(b))
}

// Uniform reports whether the elements from lo to hi, at least one, have the same bits.
func (k *Keys[E]) Uniform(lo, hi int) bool {
	x := k.X[lo:hi]
	size := int(unsafe.Sizeof(x[0]))
	raw := unsafe.String((*byte)(unsafe.Pointer(&x[0])), len(x)*size)
	return x[0] == x[len(x)-1] && raw[size:] == raw[:len(raw)-size]
}

// Descent returns the first element after lo that belongs before its
// predecessor, or hi if there is none before that.
func (k *Keys[E]) Descent(lo, hi int) int {
	switch x := k.X[lo:hi]; {
	case len(x) < 2 || x[0] == x[len(x)-1] && k.Uniform(lo, hi):
		return hi
	case unsafe.Sizeof(x[0]) == 8:
		return lo + inOrder(kernel.View[int64](x), kernel.Recoding[int64]{FlipNegative: int64(k.flipNegative), Flip: int64(k.flip), AddAfter: int64(k.add)})
	case unsafe.Sizeof(x[0]) == 4:
		return lo + inOrder(kernel.View[int32](x), kernel.Recoding[int32]{FlipNegative: int32(k.flipNegative), Flip: int32(k.flip), AddAfter: int32(k.add)})
	default:
		previous := x[0] ^ k.flip
		for i, e := range x {
			if e^k.flip < previous {
				return lo + i
			}
			previous = e ^ k.flip
		}
		return hi
	}
}

// inOrder is kernel.Ascending, but for the floats that are equal with different keys.
func inOrder[K kernel.Key](x []K, r kernel.Recoding[K]) int {
	if r.FlipNegative == 0 {
		return kernel.Ascending(x, r)
	}
	const block = 1 << 10
	for n := 0; ; {
		// A flip alone orders floats of one sign, and is quicker.
		y := x[n:min(n+block+1, len(x))]
		first, last := y[0], y[len(y)-1]
		flip := kernel.Recoding[K]{Flip: r.Of(first) - r.AddAfter ^ first}
		ordered := len(y)
		if first^last < 0 || r.Of(first) > r.Of(last) || kernel.Ascending(y, flip) < len(y) {
			ordered = kernel.Ascending(y, r)
		}
		switch end := n + ordered; {
		case end == len(x):
			return end
		case ordered == len(y):
			n = end - 1
		case !tied(x[end-1], x[end]):
			return end
		default:
			n = end
			for n+1 < len(x) && tied(x[n], x[n+1]) {
				n++
			}
		}
	}
}

// tied reports whether two floats' bits are both zeros or both NaNs.
func tied[K kernel.Key](a, b K) bool {
	a, b = a&kernel.Max[K](), b&kernel.Max[K]()
	return a|b == 0 || min(a, b) > Infinity[K]()
}

// Infinity returns the bits of +Inf. Those of the positive NaNs are greater.
func Infinity[K kernel.Key]() K { return kernel.Max[K]() - fraction[K]() }
