package kernel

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
		lo, hi := partitionEnds(s, x, len(x), 0, pivot, Recoding[K]{})
		return lo + PartitionWith(s, x[lo:hi], pivot)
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
