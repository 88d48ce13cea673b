package records

import (
	"math/bits"
	"slices"

	"github.com/attune/attune/internal/algo/sort/sortplan"
	"github.com/attune/attune/internal/run/parallel"
)

// A part is a range that quicksort has still to sort.
type part struct {
	lo, hi int
	// patience is how many more lopsided splits it may suffer.
	patience int
}

// quickSort works in place. While the parts are few or very long, all
// workers partition each part together; after that, each takes whole parts.
func (s sorter[E]) quickSort(x []E, workers int) {
	whole := part{0, len(x), bits.Len(uint(len(x)))}
	if workers == 1 {
		quickPart(x, whole, s.Leaf, s.cmp)
		return
	}
	task := max(64, min(len(x)/(8*workers), 4096))
	alone := max(4*task, min(len(x)/workers*3/2, 4*moveChunk*workers))
	var roots []part
	for large := []part{whole}; len(large) > 0; large = large[1:] {
		if p := large[0]; p.hi-p.lo <= alone || p.patience == 0 {
			roots = append(roots, p)
		} else {
			left, right := split(x, p, s.cmp, workers)
			large = append(large, left, right)
		}
	}
	parallel.Recurse(workers, roots, func(q *parallel.Queue[part], _ int, p part) {
		if p.hi-p.lo <= task || p.patience == 0 {
			quickPart(x, p, s.Leaf, s.cmp)
			return
		}
		left, right := split(x, p, s.cmp, 1)
		q.Push(left)
		q.Push(right)
	})
}

func quickPart[E any](x []E, p part, leaf int, cmp func(a, b E) int) {
	for p.hi-p.lo > leaf {
		if p.patience == 0 {
			slices.SortFunc(x[p.lo:p.hi], cmp) // ends in heapsort if it must
			return
		}
		left, right := split(x, p, cmp, 1)
		if left.hi-left.lo > right.hi-right.lo {
			left, right = right, left
		}
		quickPart(x, left, leaf, cmp)
		p = right
	}
	insertionSort(x[p.lo:p.hi], cmp)
}

// split partitions a part, and returns the two that remain to be sorted. The
// element before a part is in its final place; a pivot equal to it is the
// part's least value, and all its copies are done at once.
func split[E any](x []E, p part, cmp func(a, b E) int, workers int) (left, right part) {
	y := x[p.lo:p.hi]
	i, ordered := choosePivot(y, cmp)
	if ordered && workers == 1 && slices.IsSortedFunc(y, cmp) {
		return part{}, part{}
	}
	y[0], y[i] = y[i], y[0]
	limit := Bit(p.lo > 0 && cmp(x[p.lo-1], y[0]) >= 0)
	var m int
	if workers == 1 {
		m = Partition(y[1:], y[0], limit, cmp)
	} else {
		m = PartitionOn(y[1:], workers, func(piece []E) int { return Partition(piece, y[0], limit, cmp) })
	}
	y[0], y[m] = y[m], y[0]
	if m < len(y)/8 || limit == 0 && m > len(y)-len(y)/8 {
		p.patience--
	}
	if limit == 0 {
		left = part{p.lo, p.lo + m, p.patience}
	}
	return left, part{p.lo + m + 1, p.hi, p.patience}
}

// choosePivot returns the index of a recursive median of three, and whether all
// that it looked at was in order, or equal if x is short.
func choosePivot[E any](x []E, cmp func(a, b E) int) (index int, ordered bool) {
	n := len(x)
	if n < 64 {
		return medianOf3(x, n/4, n/2, n-n/4, cmp)
	}
	samples := 9
	for samples*samples*16 < n {
		samples *= 3
	}
	return median(x, samples, 0, samples, cmp)
}

// median works on count of the samples, a power of three, from the first on.
func median[E any](x []E, samples, first, count int, cmp func(a, b E) int) (index int, ordered bool) {
	var at [3]int
	ordered = true
	for i := range at {
		if count == 3 {
			at[i] = sortplan.Place(len(x), samples, first+i)
			continue
		}
		var ok bool
		at[i], ok = median(x, samples, first+i*count/3, count/3, cmp)
		ordered = ordered && ok
	}
	index, ok := medianOf3(x, at[0], at[1], at[2], cmp)
	return index, ordered && ok
}

func medianOf3[E any](x []E, a, b, c int, cmp func(a, b E) int) (index int, ordered bool) {
	first, second := cmp(x[a], x[b]), cmp(x[b], x[c])
	ab, bc := first <= 0, second <= 0
	switch {
	case ab == bc:
		return b, ab && (len(x) >= 64 || first|second == 0)
	case ab == (cmp(x[a], x[c]) <= 0):
		return c, false
	}
	return a, false
}
