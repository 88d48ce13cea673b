package kernel

import "github.com/attune/attune/internal/run/noescape"

// Partition moves the keys above pivot to the end of x, and returns the number
// of the others.
func Partition[K Key](x []K, pivot K) int { return PartitionWith(0, x, pivot) }

// PartitionWith is Partition with the kernels of a set.
func PartitionWith[K Key](s Set, x []K, pivot K) int {
	size := len(x) * Size[K]()
	switch {
	case !vector[K]() || size < 2*blockBytes:
		return partitionScalar(x, pivot)
	case size > maxCallBytes:
		return partitionLong(s, x, pivot)
	}
	return keysIn[K](kernelsOf[K](s).Partition(address(x), size, int64(pivot)))
}

// scalarBlock is the keys that the plain partition reads at a time.
const scalarBlock = 16

// partitionScalar is the vector kernel's method, a key at a time: it sets some
// keys aside to make room at both ends, and reads from the end with less.
func partitionScalar[K Key](x []K, pivot K) int {
	var held [3 * scalarBlock]K
	low, high := 0, len(x)-1
	if len(x) <= len(held) {
		low, _ = distribute(x, held[:copy(held[:], x)], pivot, low, high)
		return low
	}
	left, right := scalarBlock+len(x)%scalarBlock, len(x)-scalarBlock
	aside := held[:left+scalarBlock]
	copy(aside[copy(aside, x[:left]):], x[right:])
	for left < right {
		fromLeft := -Bit(left-low <= scalarBlock)
		block := [scalarBlock]K(x[left&fromLeft|(right-scalarBlock)&^fromLeft:])
		left, right = left+scalarBlock&fromLeft, right-scalarBlock&^fromLeft
		low, high = distribute(x, block[:], pivot, low, high)
	}
	low, _ = distribute(x, aside, pivot, low, high)
	return low
}

// distribute writes each key to both x[low] and x[high], and moves on only at
// the end where it belongs.
func distribute[K Key](x, keys []K, pivot K, low, high int) (int, int) {
	for _, k := range keys {
		x[low], x[high] = k, k
		above := Bit(k > pivot)
		low, high = low+1-above, high-above
	}
	return low, high
}

// partitionLong works inwards from both ends in bounded steps, with two blocks
// from each end set aside to make room. Those go back into the middle, which is
// then short enough for one call.
func partitionLong[K Key](s Set, x []K, pivot K) int {
	const turn = 2 * blockBytes
	var p pacer
	var held [2 * turn]byte
	raw := View[byte](x)
	const low, unread, unreadEnd, high = 0, 1, 2, 3
	ends := [4]int{0, turn, len(raw) - turn, len(raw)}
	copy(held[:turn], raw)
	copy(held[turn:], raw[ends[unreadEnd]:])
	for ends[unreadEnd]-ends[unread] >= turn {
		bytes := min(ends[unreadEnd]-ends[unread], maxCallBytes) &^ (turn - 1)
		kernelsOf[K](s).PartitionBlocks(address(x), noescape.Pointer(&ends), bytes/blockBytes, int64(pivot))
		p.after(bytes)
	}
	n := copy(raw[ends[low]:ends[unread]], held[:])
	copy(raw[ends[unreadEnd]:ends[high]], held[n:])
	first := ends[low] / Size[K]()
	return first + PartitionWith(s, x[first:ends[high]/Size[K]()], pivot)
}
