package kernel

// Partition moves the keys above pivot to the end of x, and returns the number
// of the others.
func Partition[K Key](x []K, pivot K) int {
	size := len(x) * Size[K]()
	switch {
	case !vector || size < 2*blockBytes:
		return partitionScalar(x, pivot)
	case size > maxCallBytes:
		return partitionLong(x, pivot)
	case Size[K]() == 4:
		return partition32(address(x), size, int64(pivot)) >> 2
	}
	return partition64(address(x), size, int64(pivot)) >> 3
}

// partitionScalar is Lomuto's scheme without a branch.
func partitionScalar[K Key](x []K, pivot K) int {
	low := 0
	for i, k := range x {
		x[i] = x[low]
		x[low] = k
		low += Bit(k <= pivot)
	}
	return low
}

// partitionLong works inwards from both ends in bounded steps, with a block
// from each end set aside to make room. Those go back into the middle, which is
// then short enough for one call.
func partitionLong[K Key](x []K, pivot K) int {
	var p pacer
	var held [2 * blockBytes]byte
	raw := View[byte](x)
	const low, unread, unreadEnd, high = 0, 1, 2, 3
	ends := [4]int{0, blockBytes, len(raw) - blockBytes, len(raw)}
	copy(held[:blockBytes], raw)
	copy(held[blockBytes:], raw[ends[unreadEnd]:])
	for ends[unreadEnd]-ends[unread] >= blockBytes {
		blocks := min(ends[unreadEnd]-ends[unread], maxCallBytes) / blockBytes
		if Size[K]() == 4 {
			partitionBlocks32(address(x), &ends, blocks, int64(pivot))
		} else {
			partitionBlocks64(address(x), &ends, blocks, int64(pivot))
		}
		p.after(blocks * blockBytes)
	}
	n := copy(raw[ends[low]:ends[unread]], held[:])
	copy(raw[ends[unreadEnd]:ends[high]], held[n:])
	first := ends[low] / Size[K]()
	return first + Partition(x[first:ends[high]/Size[K]()], pivot)
}
