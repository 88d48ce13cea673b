package partial

import (
	"math"
	"math/bits"

	"github.com/attune/attune/internal/algo/sort/records"
	"github.com/attune/attune/internal/algo/sort/sortplan"
)

// leastPiece is the least number of elements worth a worker.
const leastPiece = 8192

// limits are where selection changes its ways, for a kind of order.
type limits struct {
	// slack is how many elements too many are cheaper to sort than to drop.
	slack int
	// rare is the spacing of wanted elements from which skipping to the next
	// beats moving every element.
	rare int
	// heap is the most elements that are quicker to pick by a heap, once few
	// others are left.
	heap int
	// sample, margin and dense are those of [sortplan.Plan].
	sample, margin, dense int
}

func limitsOf[E any](o order[E], p *sortplan.Plan) limits {
	l := limits{slack: 12, rare: 24, heap: 12, sample: p.Sample, margin: p.Margin, dense: p.Dense}
	if o.Vector() {
		l.slack, l.rare, l.heap = 80, 100, 0
	}
	l.slack, l.rare = l.slack*p.Slack/100, l.rare*p.Rare/100
	return l
}

// selectPick moves the first k elements of the order into a prefix of x that is
// not much longer, and returns its length. Like Floyd and Rivest's selection,
// it takes from a sample a pivot that should lie just past the k-th element, so
// that one pass drops nearly everything else, whatever order x is in.
func selectPick[E any](x []E, k int, o order[E], limit limits, workers int) int {
	// All of x[:lo] is wanted, and none of x[hi:].
	lo, hi := 0, len(x)
	if k >= len(x)/limit.dense && len(x) > k+k/16+limit.slack && o.Select(x, k, workers) {
		return k
	}
	for patience, first := 4, true; patience > 0 && lo < k && hi > k+k/5+limit.slack; first = false {
		y := x[lo:hi]
		if k-lo <= limit.heap && len(y) <= 16*limit.heap {
			heapPick(y, k-lo, o)
			return k
		}
		pivot, spacing := samplePivot(y, k-lo, o, limit)
		on := max(1, min(workers, len(y)/leastPiece))
		if first && k < len(x)/8 && leads(y[:k], pivot, o) {
			if picked, ok := pickNearFront(y, k, pivot, o, on); ok {
				hi = picked
				continue
			}
		}
		if first && spacing < limit.rare && k > len(x)/limit.rare && o.Select(x, k, workers) {
			return k
		}
		if first && spacing >= 24 && len(y)/spacing > 4*k+256 {
			pivot, spacing = sharpen(y, k, pivot, spacing, o)
		}
		before := takeBefore(y, pivot, spacing >= limit.rare, o, on)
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

// leads reports whether most of x seems to come no later than pivot.
func leads[E any](x []E, pivot E, o order[E]) bool {
	n := 0
	for _, i := range [...]int{len(x) / 4, len(x) / 2, len(x) - 1} {
		n += records.Bit(o.Compare(x[i], pivot) <= 0)
	}
	return n >= 2
}

// pickNearFront is for input that starts with its first elements, as nearly
// sorted input does. It takes a pivot from there, and is one step of selectPick
// if that comes no later than the given one.
func pickNearFront[E any](x []E, k int, pivot E, o order[E], workers int) (picked int, ok bool) {
	front := x[:min(len(x), k+k/2+4)]
	// The front is sorted by the end, so its order is kept.
	last, passed := pivot, 0
	for i, e := range front {
		if o.Compare(e, pivot) > 0 {
			continue
		}
		if passed == 0 || o.Compare(e, last) > 0 {
			last = e
		}
		front[i], front[passed] = front[passed], e
		passed++
		if passed == k {
			return k + takeBefore(x[k:], last, true, o, workers), true
		}
	}
	return 0, false
}

// takeBefore moves the elements that come before pivot to the front, and returns
// their number.
func takeBefore[E any](x []E, pivot E, rare bool, o order[E], workers int) int {
	switch {
	case workers > 1:
		return records.PartitionOn(x, workers, func(piece []E) int { return takeBefore(piece, pivot, rare, o, 1) })
	case rare:
		return o.Collect(x, pivot)
	}
	return o.Partition(x, pivot, false)
}

// takeEquals moves the copies of pivot, which nothing in x comes before, to the
// front, and returns how many it found. It may stop when it has enough.
func takeEquals[E any](x []E, enough int, pivot E, o order[E], workers int) int {
	for size := 4*enough + 64; size <= leastPiece; size *= 4 {
		head := x[:min(len(x), size)]
		if n := o.Partition(head, pivot, true); n >= enough || len(head) == len(x) {
			return n
		}
	}
	return records.PartitionOn(x, workers, func(piece []E) int { return o.Partition(piece, pivot, true) })
}

// samplePivot returns an element that very likely has k others before it, and
// the expected distance between elements that come before it.
func samplePivot[E any](x []E, k int, o order[E], limit limits) (pivot E, spacing int) {
	n := float64(len(x))
	size := max(8, int(math.Sqrt(n))*limit.sample/100)
	if o.Vector() {
		// Sizes that fill a network.
		size = max(size/2, min(mostKeySample, 1<<bits.Len(uint(size*3/4))))
	}
	size = min(size, len(x))
	expected := float64(k) / n * float64(size)
	// A margin costs less in a large sample, and a miss more.
	margin := float64(limit.margin*max(1, bits.Len(uint(size))-6)) / 10
	rank := min(size, int(expected+margin*math.Sqrt(expected*(1-float64(k)/n)))+2)
	pivot, before := o.Quantile(x, size, rank)
	return pivot, size * 3 / (3*before + 2)
}

// sharpen returns a pivot that lies closer past the k-th element than one that
// only rare elements come before. Skipping from one of those to the next is so
// cheap that it can sample a good share of x, in blocks. It also returns
// the new spacing.
func sharpen[E any](x []E, k int, pivot E, spacing int, o order[E]) (E, int) {
	const block = 128
	// The sample costs len(x)/share, and its error lets some shares too many pass.
	share, found := max(32, int(math.Sqrt(float64(len(x)))/12)), 0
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
	expected := float64(k) / float64(share)
	rank := int(expected+3*math.Sqrt(expected)) + 3
	if found < rank {
		return pivot, max(spacing, len(x)/share/(found+1))
	}
	heapPick(x[:found], rank, o)
	return x[0], len(x) / share / rank
}
