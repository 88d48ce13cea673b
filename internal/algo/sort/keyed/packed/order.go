package packed

import (
	"math/bits"

	"github.com/attune/attune/internal/algo/sort/numbers/algo"
	"github.com/attune/attune/internal/algo/sort/records"
	"github.com/attune/attune/internal/run/parallel"
	"github.com/attune/attune/internal/run/scratch"
)

// An Order is a permutation, in borrowed memory. Its word for each place holds
// the index of the element that belongs there.
type Order struct {
	words scratch.Buffer[int64]
	mask  int64 // selects the index in a word
}

// Bytes returns the scratch that an Order of n elements holds.
func Bytes(n int) int { return scratch.Footprint(8 * n) }

// NewOrder borrows an order of n elements. The caller resets all of it before
// use, and releases it.
func NewOrder(n int) Order { return Order{scratch.Get[int64](n), 1<<bits.Len(uint(n)) - 1} }

// OrderIn is [NewOrder] in the caller's memory.
func OrderIn(words []int64) Order {
	return Order{scratch.Buffer[int64]{S: words}, 1<<bits.Len(uint(len(words))) - 1}
}

// Release gives the order's memory back.
func (o Order) Release() { o.words.Release() }

// Words returns the order's words. Until [Order.Sort] they are bare indices.
func (o Order) Words() []int64 { return o.words.S }

// Reset makes the places from lo to hi keep their elements.
func (o Order) Reset(lo, hi int) {
	w, at := o.words.S[lo:hi], int64(lo)
	for ; len(w) > 4; w, at = w[4:], at+4 {
		w[0], w[1], w[2], w[3] = at, at+1, at+2, at+3
	}
	for i := range w {
		w[i] = at + int64(i)
	}
}

// Index returns the index of the element that belongs at a place.
func (o Order) Index(place int) int { return int(o.words.S[place] & o.mask) }

// Indices writes the index of the element that belongs at each place.
func (o Order) Indices(indices []int, workers int) {
	algo.Spread(workers, len(indices), func(lo, hi int) {
		w, to, mask := o.words.S[lo:hi], indices[lo:hi], o.mask
		for i, word := range w {
			to[i] = int(word & mask)
		}
	})
}

func (o Order) movesNothing() bool {
	for i, word := range o.words.S {
		if word&o.mask != int64(i) {
			return false
		}
	}
	return true
}

// mostAside is the most bytes that [Apply] sets aside to work in place.
const mostAside = 128 << 10

// SpareBeforeApply returns how much of the spare bytes the steps before [Apply] may
// borrow. Apply cannot count on using their blocks again.
func SpareBeforeApply[E any](n, spare int) int {
	if bytes := scratch.Footprint(n * records.SizeOf[E]()); bytes <= spare {
		return spare - bytes
	}
	return max(0, spare-scratch.Footprint(min(spare/2, mostAside)))
}

// Apply puts x in the order, which it spoils. It goes through a copy of x if
// that fits in the spare bytes, and otherwise works in place.
func Apply[E any](x []E, o Order, workers, spare int) {
	if o.movesNothing() {
		return
	}
	bytes := len(x) * records.SizeOf[E]()
	if scratch.Footprint(bytes) > spare || !scratch.Affordable(bytes) {
		applyInPlace(x, o, workers, spare)
		return
	}
	buf := scratch.Get[E](len(x))
	defer buf.ReleaseOn(workers)
	records.Copy(buf.S, x, workers)
	Gather(x, buf.S, o, workers)
}

// Gather writes the elements of src to dst in the order.
func Gather[E any](dst, src []E, o Order, workers int) {
	w, mask := o.words.S, o.mask
	if workers == 1 {
		gather(dst, src, w, mask)
		return
	}
	parallel.Chunks(workers, len(dst), 2*chunk, func(lo, hi int) { gather(dst[lo:hi], src, w[lo:hi], mask) })
}

//go:noinline
func gather[E any](dst, src []E, w []int64, mask int64) {
	w = w[:len(dst)]
	i := 0
	for ; i < len(dst)-3; i += 4 {
		a, b, c, d := &src[w[i]&mask], &src[w[i+1]&mask], &src[w[i+2]&mask], &src[w[i+3]&mask]
		dst[i] = *a
		dst[i+1] = *b
		dst[i+2] = *c
		dst[i+3] = *d
	}
	for ; i < len(dst); i++ {
		dst[i] = src[w[i]&mask]
	}
}

// chainsInTask is how many chains a task follows by turns, so that their cache
// misses overlap.
const chainsInTask = 16

// applyInPlace sets aside the elements at evenly spaced places. That cuts the
// order's cycles into chains, each from one such place to another, which share
// no element and so can be followed by many workers. Cycles that miss all those
// places are left for the end.
func applyInPlace[E any](x []E, o Order, workers, spare int) {
	bytes := max(2<<10*workers, min(spare/2, mostAside))
	mostChains := max(1, bytes/records.SizeOf[E]())
	shift := max(6, bits.Len(uint((len(x)-1)/mostChains)))
	aside := scratch.Get[E]((len(x)-1)>>shift + 1)
	defer aside.Release()
	for i := range aside.S {
		aside.S[i] = x[i<<shift]
	}
	tasks := (len(aside.S)-1)/chainsInTask + 1
	parallel.For(workers, tasks, func(_, task int) {
		places := make([]int, 0, chainsInTask)
		for chain := task; chain < len(aside.S); chain += tasks {
			places = append(places, chain<<shift)
		}
		followChains(x, aside.S, o, places, shift)
	})
	FollowCycles(x, o)
}

// followChains fills each of the places, then the one whose element it took, and
// so on until it takes one of those aside, which came from multiples of 1<<shift.
func followChains[E any](x, aside []E, o Order, places []int, shift int) {
	w := o.words.S
	for len(places) > 0 {
		open := places[:0]
		for _, i := range places {
			from := int(w[i] & o.mask)
			w[i] = int64(i)
			if from&(1<<shift-1) == 0 {
				x[i] = aside[from>>shift]
			} else {
				x[i] = x[from]
				open = append(open, from)
			}
		}
		places = open
	}
}

// FollowCycles is [Apply] without scratch, on one worker.
func FollowCycles[E any](x []E, o Order) {
	w := o.words.S
	for start := range x {
		if int(w[start]&o.mask) == start {
			continue
		}
		first := x[start]
		for i := start; ; {
			from := int(w[i] & o.mask)
			w[i] = int64(i)
			if from == start {
				x[i] = first
				break
			}
			x[i], i = x[from], from
		}
	}
}
