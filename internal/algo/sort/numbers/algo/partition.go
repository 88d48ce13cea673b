package algo

import (
	"github.com/attune/attune/internal/algo/sort/numbers/kernel"
	"github.com/attune/attune/internal/run/parallel"
)

// partition is kernel.Partition on several workers. They partition a stripe
// each, and then swap the keys that lie on the wrong side of the boundary.
func partition[K kernel.Key](set kernel.Set, workers int, x []K, pivot K) int {
	if workers == 1 || len(x) < 2*leastChunkKeys {
		return kernel.PartitionWith(set, x, pivot)
	}
	return partitionStripes(set, workers, x, pivot)
}

func partitionStripes[K kernel.Key](set kernel.Set, workers int, x []K, pivot K) int {
	stripes := min(4*workers, len(x)/leastChunkKeys)
	lows := make([]int, stripes)
	parallel.Near(workers, stripes, func(_, i int) {
		lo, hi := parallel.Span(len(x), stripes, i)
		lows[i] = kernel.PartitionWith(set, x[lo:hi], pivot)
	})
	boundary := 0
	for _, n := range lows {
		boundary += n
	}
	// early holds the high keys before the boundary, late the low ones after it.
	early, late, misplaced := make([][]K, 0, stripes), make([][]K, 0, stripes), 0
	for i, n := range lows {
		lo, hi := parallel.Span(len(x), stripes, i)
		if middle := lo + n; middle < boundary {
			early = append(early, x[middle:min(hi, boundary)])
		} else {
			late = append(late, x[max(lo, boundary):middle])
			misplaced += middle - max(lo, boundary)
		}
	}
	Spread(workers, misplaced, func(lo, hi int) {
		var held [512]K
		for lo < hi {
			a, b := from(early, lo), from(late, lo)
			for n := min(len(a), len(b), hi-lo); n > 0; {
				step := copy(held[:], a[:n])
				copy(a, b[:step])
				copy(b, held[:step])
				a, b, n, lo = a[step:], b[step:], n-step, lo+step
			}
		}
	})
	return boundary
}

// from returns the rest of the part that holds element i of all the parts.
func from[K kernel.Key](parts [][]K, i int) []K {
	for ; i >= len(parts[0]); parts = parts[1:] {
		i -= len(parts[0])
	}
	return parts[0][i:]
}
