package funcsort

import (
	"slices"

	"github.com/attune/attune/internal/parallel"
)

// Partition moves the elements that compare to pivot as less than limit to the
// front, and returns their number. A limit of 0 takes the smaller ones, and 1
// the equal ones too.
//
// It notes the misplaced elements of a block at each end, and then swaps them
// in pairs, so that no branch depends on a comparison.
func Partition[E any](x []E, pivot E, limit int, cmp func(a, b E) int) int {
	const block = 64
	var (
		left, right         [block]uint8 // offsets of the misplaced, from each end
		l, lEnd, r, rEnd    int          // the parts of those that are still to swap
		leftSize, rightSize int          // the lengths of the blocks in hand
	)
	lo, hi := 0, len(x) // the blocks in hand are the two ends of x[lo:hi]
	for {
		if l == lEnd {
			lo, leftSize = lo+leftSize, 0
		}
		if r == rEnd {
			hi, rightSize = hi-rightSize, 0
		}
		unseen := hi - lo - leftSize - rightSize
		if unseen == 0 {
			break
		}
		if leftSize == 0 {
			leftSize = min(block, unseen>>bit(rightSize == 0))
			unseen -= leftSize
			l, lEnd = 0, noteLate(&left, x[lo:lo+leftSize], pivot, limit, cmp)
		}
		if rightSize == 0 {
			rightSize = min(block, unseen)
			r, rEnd = 0, noteEarly(&right, x[hi-rightSize:hi], pivot, limit, cmp)
		}
		for ; l < lEnd && r < rEnd; l, r = l+1, r+1 {
			a, b := &x[lo+int(left[l])], &x[hi-1-int(right[r])]
			*a, *b = *b, *a
		}
	}
	// At most one block is left. Its misplaced elements go to its inner end.
	if l < lEnd {
		for _, offset := range slices.Backward(left[l:lEnd]) {
			hi--
			x[lo+int(offset)], x[hi] = x[hi], x[lo+int(offset)]
		}
		return hi
	}
	for _, offset := range slices.Backward(right[r:rEnd]) {
		x[hi-1-int(offset)], x[lo] = x[lo], x[hi-1-int(offset)]
		lo++
	}
	return lo
}

// noteLate lists the offsets of the elements that belong after the pivot.
func noteLate[E any](offsets *[64]uint8, x []E, pivot E, limit int, cmp func(a, b E) int) (n int) {
	for i := range x {
		offsets[n&63] = uint8(i)
		n += bit(cmp(x[i], pivot) >= limit)
	}
	return n
}

// noteEarly lists the offsets, from the end, of those that belong before it.
func noteEarly[E any](offsets *[64]uint8, x []E, pivot E, limit int, cmp func(a, b E) int) (n int) {
	for i := range x {
		offsets[n&63] = uint8(i)
		n += bit(cmp(x[len(x)-1-i], pivot) < limit)
	}
	return n
}

// PartitionOn partitions x in parallel: local partitions each of some pieces,
// and the elements on the wrong side of the overall boundary are then swapped.
func PartitionOn[E any](x []E, workers int, local func(piece []E) int) int {
	if workers == 1 {
		return local(x)
	}
	pieces := workers * max(2, min(len(x)/(workers*moveChunk), 256))
	counts := make([]int, pieces)
	parallel.For(workers, pieces, func(_, i int) {
		lo, hi := parallel.Span(len(x), pieces, i)
		counts[i] = local(x[lo:hi])
	})
	boundary := 0
	for _, c := range counts {
		boundary += c
	}
	late, early := make([][]E, 0, pieces), make([][]E, 0, pieces)
	for i, c := range counts {
		lo, hi := parallel.Span(len(x), pieces, i)
		if end := min(hi, boundary); lo+c < end {
			late = append(late, x[lo+c:end])
		}
		if start := max(lo, boundary); start < lo+c {
			early = append(early, x[start:lo+c])
		}
	}
	swaps, moved := make([][2][]E, 0, pieces), 0
	for len(late) > 0 {
		n := min(len(late[0]), len(early[0]))
		swaps, moved = append(swaps, [2][]E{late[0][:n], early[0][:n]}), moved+n
		late, early = advance(late, n), advance(early, n)
	}
	parallel.For(min(workers, 1+moved/2048), len(swaps), func(_, i int) {
		a, b := swaps[i][0], swaps[i][1]
		for k := range a {
			a[k], b[k] = b[k], a[k]
		}
	})
	return boundary
}

// advance drops n elements from the first of the ranges, which has that many.
func advance[E any](ranges [][]E, n int) [][]E {
	if ranges[0] = ranges[0][n:]; len(ranges[0]) == 0 {
		return ranges[1:]
	}
	return ranges
}
