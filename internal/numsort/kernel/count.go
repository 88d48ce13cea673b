package kernel

// Count returns how many keys of x equal a, and how many equal b.
func Count[K Key](x []K, a, b K) (as, bs int) {
	var p pacer
	for n := strides[K](len(x)); n > 0; n = strides[K](len(x)) {
		if Size[K]() == 4 {
			i, j := count32(address(x), n*4, int64(a), int64(b))
			as, bs = as+int(i), bs+int(j)
		} else {
			i, j := count64(address(x), n*8, int64(a), int64(b))
			as, bs = as+int(i/2), bs+int(j/2)
		}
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
			if rest, n = lastStride(x); n == 0 {
				for i := range x {
					x[i] = k
				}
				return
			}
		}
		if Size[K]() == 4 {
			fill32(address(rest), n*4, int64(k))
		} else {
			fill64(address(rest), n*8, int64(k))
		}
		rest = rest[n:]
		p.after(n * Size[K]())
	}
}
