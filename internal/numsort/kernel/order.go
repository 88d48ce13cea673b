package kernel

import "unsafe"

// end returns the address just past x. It must lie within x's array.
func end[K Key](x []K) *byte {
	return (*byte)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(x)), len(x)*Size[K]()))
}

// Mirror exchanges front and back, which are equally long, and reverses both.
func Mirror[K Key](front, back []K) {
	var p pacer
	// The last key goes first, so that the kernel's end lies inside back.
	for first := true; len(front) > 0; first = false {
		n := strides[K](len(front))
		switch {
		case first || n == 0:
			n, front[0], back[len(back)-1] = 1, back[len(back)-1], front[0]
		case Size[K]() == 4:
			mirror32(address(front), n*4, end(back))
		default:
			mirror64(address(front), n*8, end(back))
		}
		front, back = front[n:], back[:len(back)-n]
		p.after(n * Size[K]())
	}
}

// Sift copies an ascending subsequence of x to the front of out, which is as
// long, and the other keys to the back. It returns the length of the former,
// which is nearly the greatest possible if few keys are out of place. It leaves
// rubbish in x.
func Sift[K Key](out, x []K) int {
	if !vector {
		return dropDescents(out, x, x)
	}
	rest := strain(out, x)
	return dropDescents(out[:rest], out[:rest], x)
}

// strain copies to the back of out the keys of x that stand out from their
// neighbours, and the others to its front, in order. It returns the number of
// the latter.
func strain[K Key](out, x []K) int {
	const reach = 2 // the neighbours on each side
	spare := 2 * vectorBytes / Size[K]()
	if len(x) < 2*spare {
		return copy(out, x)
	}
	var p pacer
	// The last key of x is put aside, so that the kernel's back lies inside out.
	out[len(out)-1] = x[len(x)-1]
	front, back := copy(out, x[:reach]), len(out)-1
	rest := x[reach : len(x)-1]
	for n := strides[K](len(rest) - spare); n > 0; n = strides[K](len(rest) - spare) {
		var strays int
		if Size[K]() == 4 {
			strays = strain32(address(rest), n*4, address(out[front:]), end(out[:back])) >> 2
		} else {
			strays = strain64(address(rest), n*8, address(out[front:]), end(out[:back])) >> 3
		}
		rest, front, back = rest[n:], front+n-strays, back-strays
		p.after(n * Size[K]())
	}
	return front + copy(out[front:], rest)
}

// dropDescents is Sift by dropping both keys at each descent, which is at most
// twice as many as must go. x may be out, and room may be x.
func dropDescents[K Key](out, x, room []K) int {
	const calm = 12 // keys in order, after which a long run is likely
	kept, dropped := 0, 0
	for at := 0; at < len(x); {
		last := Min[K]()
		if kept > 0 {
			last = out[kept-1]
		}
		for until := at + calm; at < len(x) && (at < until || x[at] < last); at++ {
			k := x[at]
			if k >= last {
				out[kept], last = k, k
				kept++
				continue
			}
			room[dropped], room[dropped+1] = k, last
			kept, dropped, until = kept-1, dropped+2, at+calm
			if last = Min[K](); kept > 0 {
				last = out[kept-1]
			}
		}
		n := copy(out[kept:], x[at:at+Ascending(x[at:], Recoding[K]{})])
		kept, at = kept+n, at+n
	}
	copy(out[kept:], room[:dropped])
	return kept
}
