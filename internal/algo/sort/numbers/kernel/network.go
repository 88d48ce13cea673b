package kernel

import "github.com/attune/attune/internal/algo/sort/numbers/kernel/set"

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

// rowsFor returns those of the least network that holds so many bytes.
func rowsFor(bytes int) int { return int(networkRows[uint(bytes+4*vectorBytes-1)/(4*vectorBytes)]) }

// NetworkSize is NetworkSizeWith for the preferred set.
func NetworkSize[K Key]() int { return NetworkSizeWith[K](0) }

// NetworkSizeWith returns the most keys that NetworkWith sorts.
func NetworkSizeWith[K Key](s Set) int {
	switch {
	case !vector[K]():
		return maxScalar
	case kernelsOf[K](s).Masked != nil:
		return keysIn[K](set.MaskedBytes)
	}
	return keysIn[K](maxRows * vectorBytes)
}

// Loose reports whether the set has a faster network than keys between lo and hi get.
func Loose[K Key](s Set, lo, hi K) bool {
	return Size[K]() == 8 && !Tight(lo, hi) && vector[K]() && setOf[K](s).NetworkFloat != nil
}

// Tight reports whether 64-bit keys between lo and hi get the faster network.
func Tight[K Key](lo, hi K) bool { return Distance(lo, hi) < normalSpan }

// NetworkWith sorts x[from:to], which holds at most NetworkSizeWith keys. No key of x
// may lie outside [lo, hi], none before from above those to be sorted, and none
// from to on below them.
//
// Networks without masks have fixed sizes. Instead of padding, it takes in neighbouring
// keys, and may thus reorder those.
func NetworkWith[K Key](s Set, x []K, from, to int, lo, hi K) {
	n := to - from
	if n < 2 {
		return
	}
	size := (n + 3) &^ 3
	if vector[K]() {
		if masked := kernelsOf[K](s).Masked; masked != nil {
			masked(address(x[from:to]), n*Size[K](), nil)
			return
		}
		size = keysIn[K](rowsFor(n*Size[K]()) * vectorBytes)
	}
	if size > len(x) {
		networkPadded(s, x[from:to], size, lo, hi)
		return
	}
	x = x[min(from, len(x)-size):]
	switch {
	case vector[K]() && Size[K]() == 8 && Tight(lo, hi) && setOf[K](s).NetworkFloat != nil:
		setOf[K](s).NetworkFloat(address(x), size>>2, leastNormal-int64(lo))
	case vector[K]():
		kernelsOf[K](s).Network(address(x), int(uint(size*Size[K]())/vectorBytes))
	default:
		scalarNetwork(x, size)
	}
}

// networkPadded fills x up to size with copies of hi. Keys carry nothing but
// their value, so it does not matter which copies come back.
func networkPadded[K Key](s Set, x []K, size int, lo, hi K) {
	// Only the network for floats needs the bounds.
	if (Size[K]() == 4 || !Tight(lo, hi) || len(x) <= maxScalar/2) && SmallRecoded(s, x, nil) {
		return
	}
	var padded []K
	if size*Size[K]() <= blockBytes {
		padded = View[K](new([blockBytes / 8]int64)[:])[:size]
	} else {
		padded = View[K](new([maxRows * vectorBytes / 8]int64)[:])[:size]
	}
	for i := copy(padded, x); i < size; i++ {
		padded[i] = hi
	}
	NetworkWith(s, padded, 0, size, lo, hi)
	copy(x, padded)
}

// SmallWith sorts at most NetworkSizeWith keys.
func SmallWith[K Key](s Set, x []K) { NetworkWith(s, x, 0, len(x), Min[K](), Max[K]()) }

// scalarNetwork sorts the first n keys of x, and those up to the next multiple of four.
func scalarNetwork[K Key](x []K, n int) {
	switch {
	case n <= 4:
		scalarNetwork4((*[4]K)(x))
	case n <= 8:
		scalarNetwork8((*[8]K)(x))
	case n <= 12:
		scalarNetwork12((*[12]K)(x))
	default:
		scalarNetwork16((*[16]K)(x))
	}
}
