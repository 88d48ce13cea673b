package sorting

import (
	"github.com/attune/attune/internal/algo/dist"
	"github.com/attune/attune/internal/algo/sort/numbers/kernel"
	"github.com/attune/attune/internal/run/comm"
)

// columnOverlap returns how far from its place a key can be after step 5 of
// columnsort. Each rank deals the keys below any value evenly, give or take one, so
// columns differ by at most ranks of them, and that many rows are out of order.
func columnOverlap(ranks int) int { return ranks * ranks }

// columnSort is Leighton's columnsort, with a column on each rank. What it sends
// depends on the shares alone, and never on the keys. The mean share must be at
// least twice the overlap; nothing is padded.
func columnSort[K kernel.Key](j *job[K]) {
	buffer := j.borrow(max(len(j.x), len(j.out)))
	defer buffer.Release()
	self, ranks, tmp := j.Rank(), j.Size(), buffer.S[:len(j.out)]
	// dealt returns how many of a rank's places fall to a column, when all places
	// are dealt to the columns in turn.
	dealt := func(starts []int, rank, column int) int {
		return (starts[rank+1]+ranks-1-column)/ranks - (starts[rank]+ranks-1-column)/ranks
	}
	cuts := func(count func(other int) int) []int {
		starts := make([]int, ranks+1)
		for other := range ranks {
			starts[other+1] = starts[other] + count(other)
		}
		return starts
	}

	j.sort(j.x) // step 1
	sent := cuts(func(column int) int { return dealt(j.Starts, self, column) })
	deal(buffer.S, j.x, sent, j.Starts[self])
	runs := cuts(func(rank int) int { return dealt(j.Starts, rank, self) })
	comm.Exchange(j, j.message, dist.Parts(buffer.S, sent), dist.Parts(j.out, runs)) // step 2
	j.merge(tmp, j.out, runs)                                                        // step 3

	sent = cuts(func(rank int) int { return dealt(j.even, rank, self) })
	runs = cuts(func(column int) int { return dealt(j.even, self, column) })
	comm.Exchange(j, j.message, dist.Parts(tmp, sent), dist.Parts(j.out, runs)) // step 4
	j.merge(tmp, j.out, runs)                                                   // step 5
	j.mendSeams(tmp)
}

// deal copies the keys of x, the first of which has the place given, to the
// columns in turn. Each column has its part of to between consecutive starts.
func deal[K kernel.Key](to, x []K, starts []int, place int) {
	const rows = 64 // that stay in the cache for all columns
	columns := len(starts) - 1
	for row := 0; row*columns < len(x); row += rows {
		tile := x[row*columns : min((row+rows)*columns, len(x))]
		for first := range min(columns, len(tile)) {
			column := to[starts[(place+first)%columns]+row:]
			for i, n := first, 0; i < len(tile); i, n = i+columns, n+1 {
				column[n] = tile[i]
			}
		}
	}
}

// mendSeams is steps 6 to 8, which sort across the ends of neighbouring columns.
// Only the overlap can be out of order, so only that is sent. It leaves the column
// in j.out.
func (j *job[K]) mendSeams(column []K) {
	self, overlap := j.Rank(), columnOverlap(j.Size())
	head, tail := column[:overlap], column[len(column)-overlap:]
	theirHead, theirTail := j.out[:overlap], j.out[overlap:][:overlap]
	if self == 0 {
		head, theirTail = nil, nil
	}
	if self == j.Size()-1 {
		tail, theirHead = nil, nil
	}
	comm.Swap(j, self-1, head, self+1, theirHead)
	comm.Swap(j, self+1, tail, self-1, theirTail)
	// The head takes the upper half of its seam, and the tail the lower half of its.
	from := kernel.MergeSplit(theirTail, head, len(head))
	kept := kernel.MergeSplit(tail, theirHead, len(tail))
	mergeUp(head, theirTail[from:], len(head)-from)
	mergeDown(tail, theirHead[:len(tail)-kept], kept)
	copy(j.out, column)
}

// mergeUp fills x with the merge of other and its own keys from an index on.
func mergeUp[K kernel.Key](x, other []K, from int) {
	for to := 0; len(other) > 0; to++ {
		if from < len(x) && x[from] < other[0] {
			x[to], from = x[from], from+1
		} else {
			x[to], other = other[0], other[1:]
		}
	}
}

// mergeDown fills x with the merge of other and so many of its own first keys.
func mergeDown[K kernel.Key](x, other []K, kept int) {
	for to := len(x) - 1; len(other) > 0; to-- {
		if last := len(other) - 1; kept > 0 && x[kept-1] > other[last] {
			x[to], kept = x[kept-1], kept-1
		} else {
			x[to], other = other[last], other[:last]
		}
	}
}
