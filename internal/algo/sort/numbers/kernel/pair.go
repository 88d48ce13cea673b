package kernel

import "github.com/attune/attune/internal/run/noescape"

// turnBytes is what a partition kernel sets aside at each end, and the most that
// it reads from one end in a turn.
const turnBytes = 2 * blockBytes

// PartitionRecoded is Partition of the keys that r maps x to. The elements keep
// their bits.
func PartitionRecoded[K Key](x []K, pivot K, r Recoding[K]) int {
	if r == (Recoding[K]{}) {
		return Partition(x, pivot)
	}
	lo, hi := partitionEnds(0, x, len(x), 0, pivot, r)
	rest := x[lo:hi]
	Recode(rest, r)
	n := Partition(rest, pivot)
	Recode(rest, r.Inverse())
	return lo + n
}

// PartitionPair is PartitionRecoded of both x[:front] and x[back:], which do not
// overlap. On the way, it exchanges keys above pivot in the former for others in
// the latter. It does not touch what lies between them.
func PartitionPair[K Key](x []K, front, back int, pivot K, r Recoding[K]) (inFront, inBack int) {
	lo, hi := partitionEnds(0, x, front, back, pivot, r)
	return lo + PartitionRecoded(x[lo:front], pivot, r), PartitionRecoded(x[back:hi], pivot, r)
}

// partitionEnds works inwards from both ends of x, as far as the kernels can
// within x[:front] and x[back:]. It leaves only keys above pivot in x[hi:], and
// none in x[:lo]. A turn from each end is set aside to make room, and goes back between them.
func partitionEnds[K Key](s Set, x []K, front, back int, pivot K, r Recoding[K]) (lo, hi int) {
	const low, unread, unreadEnd, high = 0, 1, 2, 3
	raw, plain := View[byte](x), r == Recoding[K]{}
	ends := [4]int{0, turnBytes, len(raw) - turnBytes, len(raw)}
	// Any turn may read from either end.
	safeBytes := func() int {
		return min(front*Size[K]()-ends[unread], ends[unreadEnd]-back*Size[K](), ends[unreadEnd]-ends[unread], maxCallBytes) &^ (turnBytes - 1)
	}
	if safeBytes() <= 0 || !vector[K]() || !plain && kernelsOf[K](s).PartitionRecoded == nil {
		return 0, len(x)
	}
	var held [2 * turnBytes]byte
	copy(held[:turnBytes], raw)
	copy(held[turnBytes:], raw[ends[unreadEnd]:])
	var p pacer
	for bytes := safeBytes(); bytes > 0; bytes = safeBytes() {
		if plain {
			kernelsOf[K](s).PartitionBlocks(address(x), noescape.Pointer(&ends), bytes/blockBytes, int64(pivot))
		} else {
			kernelsOf[K](s).PartitionRecoded(address(x), noescape.Pointer(&ends), bytes/blockBytes, int64(pivot), bytesOf(&r))
		}
		p.after(bytes)
	}
	n := copy(raw[ends[low]:ends[unread]], held[:])
	copy(raw[ends[unreadEnd]:ends[high]], held[n:])
	return keysIn[K](ends[low]), keysIn[K](ends[high])
}
