package kernel

import "unsafe"

// A Recoding is a one-to-one map of bit patterns that can take unsigned
// integers and floats to keys in the same or the opposite order, and back.
// The zero value changes nothing. The steps, and the kernels, follow the order
// of the fields.
type Recoding[K Key] struct {
	AddBefore    K
	FlipNegative K // never includes the sign bit
	Flip         K
	AddAfter     K
}

// Of returns what r maps k to.
func (r Recoding[K]) Of(k K) K {
	k += r.AddBefore
	return (k ^ k>>(unsafe.Sizeof(k)*8-1)&r.FlipNegative ^ r.Flip) + r.AddAfter
}

// onlyFlips reports whether r is as simple as those of integers.
func (r Recoding[K]) onlyFlips() bool { return r.AddBefore|r.FlipNegative|r.AddAfter == 0 }

// Inverse returns the recoding that undoes r.
func (r Recoding[K]) Inverse() Recoding[K] {
	return Recoding[K]{-r.AddAfter, r.FlipNegative, Recoding[K]{FlipNegative: r.FlipNegative}.Of(r.Flip), -r.AddBefore}
}

// Reversed returns the recoding that gives the opposite order.
func (r Recoding[K]) Reversed() Recoding[K] {
	return Recoding[K]{r.AddBefore, r.FlipNegative, ^r.Flip, -r.AddAfter}
}

// Recode applies r to every element of x.
func Recode[K Key](x []K, r Recoding[K]) {
	var p pacer
	for n := strides[K](len(x)); n > 0; n = strides[K](len(x)) {
		kernels[K]().Recode(address(x), n*Size[K](), bytesOf(&r))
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
		ascending := kernels[K]().Ascending
		if r.onlyFlips() {
			ascending = kernels[K]().AscendingInt
		}
		done := keysIn[K](ascending(address(x[i:]), n*Size[K](), bytesOf(&r)))
		i += done
		if done < n {
			break
		}
		p.after(n * Size[K]())
		// More than a few keys are quicker as a last stride, which overlaps.
		if stride, left := keysIn[K](strideBytes), len(x)-1-i; left < stride && (left == 0 || left > 4 && ascending(address(x[len(x)-1-stride:]), strideBytes, bytesOf(&r)) > 0) {
			return len(x)
		}
	}
	return i + ascendingScalar(x[i:], r)
}

func ascendingScalar[K Key](x []K, r Recoding[K]) int {
	previous := Min[K]()
	if r.onlyFlips() {
		for i, k := range x {
			k ^= r.Flip
			if k < previous {
				return i
			}
			previous = k
		}
		return len(x)
	}
	for i, k := range x {
		k = r.Of(k)
		if k < previous {
			return i
		}
		previous = k
	}
	return len(x)
}
