package records

import (
	"unsafe"

	"github.com/attune/attune/internal/run/parallel"
)

// Partition moves the elements that compare to pivot as less than limit to the
// front, and returns their number. A limit of 0 takes the smaller ones, and 1
// the equal ones too.
//
// It branches on each comparison. Avoiding that costs a twentieth with a typical
// cmp, which has just mispredicted the same branch.
func Partition[E any](x []E, pivot E, limit int, cmp func(a, b E) int) int {
	if len(x) == 0 {
		return 0
	}
	// A call spills every register, and two pointers are the least to reload.
	front, back := &x[0], &x[len(x)-1]
	for {
		for cmp(*front, pivot) < limit {
			if front == back {
				return indexOf(x, front) + 1
			}
			front = step(front, 1)
		}
		for {
			if front == back {
				return indexOf(x, front)
			}
			if cmp(*back, pivot) < limit {
				break
			}
			back = step(back, -1)
		}
		*front, *back = *back, *front
		front = step(front, 1)
		if front == back {
			return indexOf(x, front)
		}
		back = step(back, -1)
	}
}

func step[E any](p *E, by int) *E {
	return (*E)(unsafe.Add(unsafe.Pointer(p), by*int(unsafe.Sizeof(*p))))
}

func indexOf[E any](x []E, p *E) int {
	return int((uintptr(unsafe.Pointer(p)) - uintptr(unsafe.Pointer(&x[0]))) / max(unsafe.Sizeof(*p), 1))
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
	span := func(i int) (lo, hi int) { return parallel.Span(len(x), pieces, i) }
	return JoinPartitions(x, counts, span, workers, func(a, b []E) {
		for k := range a {
			a[k], b[k] = b[k], a[k]
		}
	})
}

// JoinPartitions completes a partition of x, and returns its boundary. The spans
// tile x, and in span i the first counts[i] elements belong before the boundary.
// swap exchanges the elements of two ranges of one length.
func JoinPartitions[E any](x []E, counts []int, span func(i int) (lo, hi int), workers int, swap func(a, b []E)) int {
	boundary, pieces := 0, len(counts)
	for _, c := range counts {
		boundary += c
	}
	late, early := make([][]E, 0, pieces), make([][]E, 0, pieces)
	for i, c := range counts {
		lo, hi := span(i)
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
	parallel.For(min(workers, 1+moved/2048), len(swaps), func(_, i int) { swap(swaps[i][0], swaps[i][1]) })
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
