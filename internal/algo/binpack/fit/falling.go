package fit

import "math/bits"

// FirstFalling returns first fit for sizes in falling order.
//
// It fills one bin at a time, with the largest item that fits, again and again.
// That gives the same packing as placing one item at a time, but the search is
// among sorted items, and mostly ends at the next one.
func FirstFalling(t Task) Rule { return newFalling(t) }

type falling struct {
	progress
	left indexSet // the items that are in no bin
	// Each bin leaves much the same room as the one before, so its first,
	// second and later searches start where those of that bin ended.
	fingers [3]int
}

func newFalling(t Task) *falling {
	return &falling{progress: progress{Task: t}, left: newIndexSet(len(t.Sizes))}
}

func (r *falling) Place(end int) {
	for {
		r.placed = r.left.next(r.placed)
		if r.placed >= end {
			return
		}
		r.fill(r.open(), r.Capacity)
	}
}

// put moves item i into a bin, and returns its size.
func (r *falling) put(i, bin int) int64 {
	r.left.remove(i)
	r.Bin[i] = bin
	return r.Sizes[i]
}

// fill adds to a bin with the given room until no item fits.
func (r *falling) fill(bin int, room int64) {
	sizes := r.Sizes
	for i, search := r.placed, 0; ; {
		if !r.left.has(i) {
			i = r.left.next(i)
		}
		switch {
		case i < len(sizes) && sizes[i] <= room:
			room -= r.put(i, bin)
			i++
		case i == len(sizes) || room < r.Smallest:
			return
		default:
			i = firstWithin(sizes, room, r.fingers[search])
			r.fingers[search], search = i, min(search+1, len(r.fingers)-1)
		}
	}
}

// firstWithin returns the first index of falling sizes that is at most room, or
// their length. It takes time logarithmic in the distance of that from near.
func firstWithin(sizes []int64, room int64, near int) int {
	lo, hi := near, near // all before lo are larger, and none from hi on
	for step := 4; lo > 0 && sizes[lo-1] <= room; step *= 4 {
		lo, hi = max(lo-step, 0), lo
	}
	for step := 4; hi < len(sizes) && sizes[hi] > room; step *= 4 {
		lo, hi = hi, min(hi+step, len(sizes))
	}
	for n := hi - lo; n > 0; n /= 2 {
		lo += (n + 1) / 2 & -below(room, sizes[lo+(n-1)/2])
	}
	return lo
}

// An indexSet holds indices up to n, and n itself for good. Indices only leave.
type indexSet struct {
	words []uint64
	// skip leads from each word to a later one, over empty words only.
	skip []int
}

func newIndexSet(n int) indexSet {
	s := indexSet{make([]uint64, n/64+1), make([]int, n/64+1)}
	for w := range s.words {
		s.words[w], s.skip[w] = ^uint64(0), w+1
	}
	return s
}

func (s *indexSet) remove(i int) { s.words[uint(i)/64] &^= 1 << (uint(i) % 64) }

func (s *indexSet) has(i int) bool { return s.words[uint(i)/64]>>(uint(i)%64)&1 != 0 }

// next returns the least member from i on.
func (s *indexSet) next(i int) int {
	w := int(uint(i) / 64)
	if rest := s.words[w] >> (uint(i) % 64); rest != 0 {
		return i + bits.TrailingZeros64(rest)
	}
	for s.words[s.skip[w]] == 0 { // halving the path on the way
		s.skip[w] = s.skip[s.skip[w]]
		if s.words[s.skip[w]] == 0 {
			w = s.skip[w]
		}
	}
	w = s.skip[w]
	return 64*w + bits.TrailingZeros64(s.words[w])
}
