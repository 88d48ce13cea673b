package kernel

import "unsafe"

// A Recoding is a one-to-one map of bit patterns that can take unsigned
// integers and floats to keys in the same or the opposite order, and back.
// The zero value changes nothing. The kernels rely on the order of the fields.
type Recoding[K Key] struct {
	FlipBefore, AddBefore K
	FlipNegative          K // never includes the sign bit
	AddAfter, FlipAfter   K
}

// Of returns what r maps k to.
func (r *Recoding[K]) Of(k K) K {
	k = (k ^ r.FlipBefore) + r.AddBefore
	return ((k ^ k>>(unsafe.Sizeof(k)*8-1)&r.FlipNegative) + r.AddAfter) ^ r.FlipAfter
}

// Inverse returns the recoding that undoes r.
func (r Recoding[K]) Inverse() Recoding[K] {
	return Recoding[K]{r.FlipAfter, -r.AddAfter, r.FlipNegative, -r.AddBefore, r.FlipBefore}
}

// Reversed returns the recoding that gives the opposite order.
func (r Recoding[K]) Reversed() Recoding[K] {
	r.FlipAfter = ^r.FlipAfter
	return r
}

// Recode applies r to every element of x.
func Recode[K Key](x []K, r Recoding[K]) {
	var p pacer
	for n := strides[K](len(x)); n > 0; n = strides[K](len(x)) {
		if Size[K]() == 4 {
			recode32(address(x), n*4, (*byte)(unsafe.Pointer(&r)))
		} else {
			recode64(address(x), n*8, (*byte)(unsafe.Pointer(&r)))
		}
		x = x[n:]
		p.after(n * Size[K]())
	}
	for i, k := range x {
		x[i] = r.Of(k)
	}
}

// Ascending returns the length of the longest prefix of x that r would map to
// keys in order.
func Ascending[K Key](x []K, r Recoding[K]) int {
	if len(x) == 0 {
		return 0
	}
	i := 0
	var p pacer
	for n := strides[K](len(x) - 1); n > 0; n = strides[K](len(x) - 1 - i) {
		var done int
		if Size[K]() == 4 {
			done = ascending32(address(x[i:]), n*4, (*byte)(unsafe.Pointer(&r))) >> 2
		} else {
			done = ascending64(address(x[i:]), n*8, (*byte)(unsafe.Pointer(&r))) >> 3
		}
		if i += done; done < n {
			break
		}
		p.after(n * Size[K]())
	}
	return i + ascendingScalar(x[i:], r)
}

func ascendingScalar[K Key](x []K, r Recoding[K]) int {
	previous := Min[K]()
	if r.FlipBefore|r.AddBefore|r.FlipNegative|r.AddAfter == 0 { // integers
		for i, k := range x {
			if k ^= r.FlipAfter; k < previous {
				return i
			}
			previous = k
		}
		return len(x)
	}
	for i, k := range x {
		if k = r.Of(k); k < previous {
			return i
		}
		previous = k
	}
	return len(x)
}
