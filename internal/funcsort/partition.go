package funcsort

import (
	"math/bits"

	"github.com/attune/attune/internal/parallel"
)

// Partition moves the elements that compare to pivot as less than limit to the
// front, and returns their number. A limit of 0 takes the smaller ones, and 1
// the equal ones too.
//
// It marks the misplaced elements of a block at each end in a word, and then
// swaps them in pairs, so that no branch or address depends on a comparison.
func Partition[E any](x []E, pivot E, limit int, cmp func(a, b E) int) int {
	const block = 64
	var (
		late, early         uint64 // bit i marks x[lo+i] and x[hi-rightSize+i]
		leftSize, rightSize int    // the lengths of the blocks in hand
	)
	lo, hi := 0, len(x) // the blocks in hand are the two ends of x[lo:hi]
	for {
		if late == 0 {
			lo, leftSize = lo+leftSize, 0
		}
		if early == 0 {
			hi, rightSize = hi-rightSize, 0
		}
		unseen := hi - lo - leftSize - rightSize
		if unseen == 0 {
			break
		}
		if leftSize == 0 {
			leftSize = min(block, unseen>>bit(rightSize == 0))
			unseen -= leftSize
			late = ^markEarly(x[lo:lo+leftSize], pivot, limit, cmp) & (1<<leftSize - 1)
		}
		if rightSize == 0 {
			rightSize = min(block, unseen)
			early = markEarly(x[hi-rightSize:hi], pivot, limit, cmp)
		}
		for ; late != 0 && early != 0; late, early = late&(late-1), early&(early-1) {
			a, b := &x[lo+bits.TrailingZeros64(late)], &x[hi-rightSize+bits.TrailingZeros64(early)]
			*a, *b = *b, *a
		}
	}
	// At most one block is left, and it is all of x[lo:hi].
	if late != 0 {
		early = ^late & (1<<leftSize - 1)
	}
	for start := lo; early != 0; early, lo = early&(early-1), lo+1 {
		a, b := &x[lo], &x[start+bits.TrailingZeros64(early)]
		*a, *b = *b, *a
	}
	return lo
}

// markEarly sets bit i if x[i] belongs in front.
func markEarly[E any](x []E, pivot E, limit int, cmp func(a, b E) int) (marks uint64) {
	for i := len(x) - 1; i >= 0; i-- {
		marks = 2*marks + uint64(bit(cmp(x[i], pivot) < limit))
	}
	return marks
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
