package kernel

import (
	"github.com/attune/attune/internal/run/parallel"
)

// Mirror exchanges front and back, which are equally long, and reverses both.
func Mirror[K Key](front, back []K) {
	var p pacer
	for n := strides[K](len(front)); n > 0; n = strides[K](len(front)) {
		kernels[K]().Mirror(address(front), n*Size[K](), address(back[len(back)-1:]))
		front, back = front[n:], back[:len(back)-n]
		p.after(n * Size[K]())
	}
	MirrorPlain(front, back)
}

// MirrorPlain is Mirror in plain Go, for any type.
func MirrorPlain[E any](front, back []E) {
	back = back[:len(front)]
	for i, j := 0, len(back)-1; i < len(front) && j >= 0; i, j = i+1, j-1 {
		front[i], back[j] = back[j], front[i]
	}
}

// MaxRuns is the most runs that are looked for.
const MaxRuns = 256

// LeastRun returns the length from which a run among n keys counts as one.
func LeastRun(n int) int { return max(32, n/MaxRuns+1) }

// Sift copies an ascending subsequence of x to the front of out, which is as
// long, and the other keys to the back. It returns the length of the former,
// which is nearly the greatest possible if few keys are out of place. It leaves
// rubbish in x.
func Sift[K Key](out, x []K) int {
	// What strain leaves of a block is still in the cache for the second step.
	const siftBytes = 32 << 10
	var pacer parallel.Pacer
	kept, back := 0, len(out)
	for lo, blocks := 0, 1; lo < len(x); blocks++ {
		hi := min(lo+siftBytes/Size[K](), len(x))
		rest := x[lo:hi]
		if vector[K]() {
			rest = out[kept:][:strain(out[kept:back], rest)]
			back -= hi - lo - len(rest)
		}
		var dropped int
		kept, dropped = dropDescents(out, kept, rest, x)
		back -= copy(out[back-dropped:back], x[:dropped])
		lo = hi
		if blocks%16 == 0 {
			pacer.Pace()
		}
	}
	return kept
}

// strain copies to the back of out, which is no shorter, the keys of x that stand out from their
// neighbours, and the others to its front, in order. It returns the number of
// the latter.
func strain[K Key](out, x []K) int {
	const reach = 2 // the neighbours on each side
	spare := 4 * vectorBytes / Size[K]()
	if len(x) < 2*spare {
		return copy(out, x)
	}
	front, back := copy(out, x[:reach]), len(out)
	rest := x[reach:]
	for n := strides[K](len(rest) - spare); n > 0; n = strides[K](len(rest) - spare) {
		strays := keysIn[K](kernels[K]().Strain(address(rest), n*Size[K](), address(out[front:]), address(out[back-1:])))
		rest, front, back = rest[n:], front+n-strays, back-strays
	}
	return front + copy(out[front:], rest)
}

// dropDescents appends x to the keys kept in out, but drops both keys at each
// descent into room, which is at most twice as many as must go. It returns the
// numbers kept in all, and dropped. x may start at out[kept]. It may lie in room,
// after as many places as keys are kept.
func dropDescents[K Key](out []K, kept int, x, room []K) (_, dropped int) {
	const streak = 12 // keys in order, after which a long run is likely
	for at := 0; at < len(x); {
		last := Min[K]()
		if kept > 0 {
			last = out[kept-1]
		}
		for until := at + streak; at < len(x) && (at < until || x[at] < last); at++ {
			k := x[at]
			if k >= last {
				out[kept], last = k, k
				kept++
				continue
			}
			room[dropped], room[dropped+1] = k, last
			kept, dropped, until = kept-1, dropped+2, at+streak
			last = Min[K]()
			if kept > 0 {
				last = out[kept-1]
			}
		}
		n := copy(out[kept:], x[at:at+Ascending(x[at:], Recoding[K]{})])
		kept, at = kept+n, at+n
	}
	return kept, dropped
}
