package kernel

const (
	maxRows   = 32 // vectors in the largest network
	maxScalar = 16 // keys in the largest plain Go network

	// The bits of positive normal float64s order as the floats do, and AVX2
	// has a minimum and a maximum for floats but not for 64-bit integers.
	leastNormal = 1 << 52
	normalSpan  = 0x7FF<<52 - leastNormal
)

// networkRows maps a number of vectors, in fours, to the network that holds them.
var networkRows = [maxRows/4 + 1]uint8{4, 4, 8, 12, 16, 20, 24, 32, 32}

// NetworkSize returns the most keys that Network sorts.
func NetworkSize[K Key]() int {
	if vector[K]() {
		return maxRows * vectorBytes / Size[K]()
	}
	return maxScalar
}

// Tight reports whether 64-bit keys between lo and hi get the faster network.
func Tight[K Key](lo, hi K) bool { return Distance(lo, hi) < normalSpan }

// Network sorts x[from:to], which holds at most NetworkSize keys. No key of x
// may lie outside [lo, hi], none before from above those to be sorted, and none
// from to on below them.
//
// Networks have fixed sizes. Instead of padding, Network takes in neighbouring
// keys, and may thus reorder those.
func Network[K Key](x []K, from, to int, lo, hi K) {
	n := to - from
	if n < 2 {
		return
	}
	size := (n + 3) &^ 3
	if vector[K]() {
		lanes := vectorBytes / Size[K]()
		size = int(networkRows[uint(n+4*lanes-1)/uint(4*lanes)]) * lanes
	}
	if size > len(x) {
		networkPadded(x[from:to], size, lo, hi)
		return
	}
	x = x[min(from, len(x)-size):]
	switch {
	case vector[K]() && Size[K]() == 8 && Tight(lo, hi):
		sets[inUse].NetworkFloat(address(x), size>>2, leastNormal-int64(lo))
	case vector[K]():
		kernels[K]().Network(address(x), int(uint(size*Size[K]())/vectorBytes))
	case size == 4:
		scalarNetwork4((*[4]K)(x))
	case size == 8:
		scalarNetwork8((*[8]K)(x))
	case size == 12:
		scalarNetwork12((*[12]K)(x))
	default:
		scalarNetwork16((*[16]K)(x))
	}
}

// networkPadded fills x up to size with copies of hi. Keys carry nothing but
// their value, so it does not matter which copies come back.
func networkPadded[K Key](x []K, size int, lo, hi K) {
	var padded []K
	if size*Size[K]() <= blockBytes {
		padded = View[K](new([blockBytes / 8]int64)[:])[:size]
	} else {
		padded = View[K](new([maxRows * vectorBytes / 8]int64)[:])[:size]
	}
	for i := copy(padded, x); i < size; i++ {
		padded[i] = hi
	}
	Network(padded, 0, size, lo, hi)
	copy(x, padded)
}

// Small sorts at most NetworkSize keys.
func Small[K Key](x []K) { Network(x, 0, len(x), Min[K](), Max[K]()) }
