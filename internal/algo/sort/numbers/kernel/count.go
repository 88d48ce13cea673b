package kernel

import "unsafe"

// Count returns how many keys of x equal a, and how many equal b.
func Count[K Key](x []K, a, b K) (as, bs int) {
	var p pacer
	for n := strides[K](len(x)); n > 0; n = strides[K](len(x)) {
		i, j := kernels[K]().Count(address(x), n*Size[K](), int64(a), int64(b))
		as, bs = as+int(i)*4/Size[K](), bs+int(j)*4/Size[K]()
		x = x[n:]
		p.after(n * Size[K]())
	}
	for _, k := range x {
		as, bs = as+Bit(k == a), bs+Bit(k == b)
	}
	return as, bs
}

// Fill sets every key of x to k.
func Fill[K Key](x []K, k K) {
	var p pacer
	for rest := x; len(rest) > 0; {
		n := strides[K](len(rest))
		if n == 0 {
			rest, n = lastStride(x)
			if n == 0 {
				for i := range x {
					x[i] = k
				}
				return
			}
		}
		kernels[K]().Fill(address(rest), n*Size[K](), int64(k))
		rest = rest[n:]
		p.after(n * Size[K]())
	}
}

// Tally counts the keys of x, which lie within b, from counts[0] for b.Lo up.
func Tally[K Key](x []K, counts []uint32, b Bounds[K]) {
	whole := len(x) &^ 3
	if b.Shift == 0 {
		tallyDense(x[:whole], counts, b.Lo)
	} else {
		tallySpaced(x[:whole], counts, b.Lo, b.Shift)
	}
	for _, k := range x[whole:] {
		counts[Distance(b.Lo, k)>>b.Shift]++
	}
}

// These take a key from each quarter of x at a time: neighbours are often equal,
// and each would wait for the count of the last. They need all the registers.

//go:noinline
func tallyDense[K Key](x []K, counts []uint32, lo K) {
	n := len(x) / 4
	first, second, third, fourth := x[:n], x[n:][:n], x[2*n:][:n], x[3*n:][:n]
	for i, k := range first {
		p, q, r, s := uint32(k-lo), uint32(second[i]-lo), uint32(third[i]-lo), uint32(fourth[i]-lo)
		counts[p]++
		counts[q]++
		counts[r]++
		counts[s]++
	}
}

//go:noinline
func tallySpaced[K Key](x []K, counts []uint32, lo K, shift uint8) {
	n := len(x) / 4
	first, second, third, fourth := x[:n], x[n:][:n], x[2*n:][:n], x[3*n:][:n]
	// Keys share their low bits, so each can be shifted before it is offset.
	shift &= 8*uint8(unsafe.Sizeof(lo)) - 1
	lo >>= shift
	for i, k := range first {
		p, q := uint32(k>>shift-lo), uint32(second[i]>>shift-lo)
		counts[p]++
		counts[q]++
		p, q = uint32(third[i]>>shift-lo), uint32(fourth[i]>>shift-lo)
		counts[p]++
		counts[q]++
	}
}

// Expand fills x with counts[i] copies of first + i·step, for rising i. The
// counts must add up to len(x) or more.
func Expand[K Key](x []K, counts []uint32, first, step K) {
	if !vector[K]() {
		ExpandPlain(x, counts, first, step)
		return
	}
	const spare = 8 // keys and counts that the kernel needs beyond its own
	var p pacer
	for len(x) > spare && len(counts) > spare {
		size, values := min(len(x), maxCallBytes/Size[K]())*Size[K](), min(len(counts)-spare, maxCallBytes/4)
		bytes, done := kernels[K]().Expand(address(x), size, address(counts), values, int64(first), int64(step))
		n := keysIn[K](bytes)
		if done == 0 {
			n, done = int(min(uint(counts[0]), uint(len(x)))), 1
			Fill(x[:n], first)
		}
		x, counts, first = x[n:], counts[done:], first+K(done)*step
		if len(x) > maxCallBytes/Size[K]() {
			p.Pace()
		}
	}
	for i := 0; len(x) > 0; i++ {
		if n := int(min(uint(counts[i]), uint(len(x)))); n > 0 {
			Fill(x[:n], first+K(i)*step)
			x = x[n:]
		}
	}
}

// ExpandPlain is Expand in plain Go, and for narrow elements too.
func ExpandPlain[E Key | uint8 | uint16](x []E, counts []uint32, first, step E) {
	at := 0
	for _, c := range counts {
		if c <= 4 && at+4 <= len(x) {
			// Writing too many is quicker than a loop that ends at random.
			four := x[at : at+4 : at+4]
			four[0], four[1], four[2], four[3] = first, first, first, first
			at += int(c)
		} else {
			n := int(min(uint(c), uint(len(x)-at)))
			Repeat(x[at:at+n], first)
			at += n
			if at == len(x) {
				return
			}
		}
		first += step
	}
}

// Repeat is Fill in plain Go, for any type.
func Repeat[E any](x []E, v E) {
	const seed, most = 32, 2048
	for i := range x[:min(len(x), seed)] {
		x[i] = v
	}
	for n := seed; n < len(x); {
		n += copy(x[n:], x[:min(n, most)])
	}
}
