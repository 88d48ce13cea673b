package partial

import (
	"math"

	"github.com/attune/attune/internal/funcsort"
	"github.com/attune/attune/internal/sortplan"
)

const (
	// slack is how many elements too many are cheaper to sort than to drop.
	slack = 32
	// rare is the spacing of wanted elements from which skipping to the next
	// beats moving every element.
	rare = 24
	// leastPiece is the least number of elements worth a worker.
	leastPiece = 8192
)

// selectPick moves the first k elements of the order into a prefix of x that is
// not much longer, and returns its length. Like Floyd and Rivest's selection,
// it takes from a sample a pivot that should lie just past the k-th element, so
// that one pass drops nearly everything else, whatever order x is in.
func selectPick[E any](x []E, k int, o order[E], workers int) int {
	// All of x[:lo] is wanted, and none of x[hi:].
	lo, hi := 0, len(x)
	for patience, first := 4, true; patience > 0 && lo < k && hi > k+k/4+slack; first = false {
		y := x[lo:hi]
		pivot, spacing := samplePivot(y, k-lo, o)
		if first && spacing >= rare && len(y)/spacing > 4*k+256 {
			pivot = sharpen(y, k, pivot, o)
		}
		on := max(1, min(workers, len(y)/leastPiece))
		before := funcsort.PartitionOn(y, on, func(piece []E) int {
			if spacing >= rare {
				return collect(piece, pivot, o)
			}
			return o.Partition(piece, pivot, false)
		})
		if lo+before >= k {
			hi = lo + before
		} else {
			lo += before + takeEquals(y[before:], k-lo-before, pivot, o, on)
		}
		if hi-lo > len(y)-len(y)/16 && lo < k {
			patience--
		}
	}
	if lo >= k {
		return k
	}
	return hi
}

// takeEquals moves the copies of pivot, which nothing in x comes before, to the
// front, and returns how many it found. It may stop when it has enough.
func takeEquals[E any](x []E, enough int, pivot E, o order[E], workers int) int {
	head := x[:min(len(x), 64*enough, leastPiece)]
	if n := o.Partition(head, pivot, true); n >= enough || len(head) == len(x) {
		return n
	}
	return funcsort.PartitionOn(x, workers, func(piece []E) int { return o.Partition(piece, pivot, true) })
}

// samplePivot returns an element that very likely has k others before it, and
// the expected distance between elements that come before it.
func samplePivot[E any](x []E, k int, o order[E]) (pivot E, spacing int) {
	n := float64(len(x))
	size := max(8, int(math.Sqrt(n)/2))
	for i := range size {
		place := sortplan.Place(len(x), size, i)
		x[i], x[place] = x[place], x[i]
	}
	expected := float64(k) / n * float64(size)
	rank := min(size, int(expected+2*math.Sqrt(expected*(1-float64(k)/n)))+2)
	heapPick(x[:size], rank, o)
	return x[0], size / rank
}

// sharpen returns a pivot that lies closer past the k-th element than one that
// only rare elements come before. Skipping from one of those to the next is so
// cheap that it can sample a fixed share of x, in blocks.
func sharpen[E any](x []E, k int, pivot E, o order[E]) E {
	const block, share = 128, 32
	found := 0
	for lo := block * share / 2; lo+block <= len(x); lo += block * share {
		for rest := x[lo : lo+block]; ; {
			i := o.Next(rest, pivot)
			if i == len(rest) {
				break
			}
			x[found], rest[i] = rest[i], x[found]
			found, rest = found+1, rest[i+1:]
		}
	}
	expected := float64(k) / share
	rank := int(expected+3*math.Sqrt(expected)) + 3
	if found < rank {
		return pivot
	}
	heapPick(x[:found], rank, o)
	return x[0]
}

// collect is a partition for a pivot that few elements come before.
func collect[E any](x []E, pivot E, o order[E]) (n int) {
	for i := o.Next(x, pivot); i < len(x); i += 1 + o.Next(x[i+1:], pivot) {
		x[n], x[i] = x[i], x[n]
		n++
	}
	return n
}
