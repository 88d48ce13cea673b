package records

import "github.com/attune/attune/internal/run/parallel"

// Partition moves the elements that compare to pivot as less than limit to the
// front, and returns their number. A limit of 0 takes the smaller ones, and 1
// the equal ones too.
//
// It branches on each comparison. Avoiding that gains nothing, since a typical
// cmp has just mispredicted the same branch.
func Partition[E any](x []E, pivot E, limit int, cmp func(a, b E) int) int {
	for i, j := 0, len(x)-1; ; i, j = i+1, j-1 {
		for i <= j && cmp(x[i], pivot) < limit {
			i++
		}
		for i < j && cmp(x[j], pivot) >= limit {
			j--
		}
		if i >= j {
			return i
		}
		x[i], x[j] = x[j], x[i]
	}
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
	ranges[0] = ranges[0][n:]
	if len(ranges[0]) == 0 {
		return ranges[1:]
	}
	return ranges
}
