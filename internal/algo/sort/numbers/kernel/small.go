package kernel

import "github.com/attune/attune/internal/algo/sort/numbers/kernel/set"

// SmallRecoded sorts x by what r makes of its elements, if it is short enough for a
// network that recodes, and reports whether it was. r may be nil. It must add
// nothing before it flips.
func SmallRecoded[K Key](s Set, x []K, r *Recoding[K]) bool {
	size := len(x) * Size[K]()
	switch {
	case size > set.RecodedBytes:
		return false
	case vector[K]() && kernelsOf[K](s).Masked != nil:
		kernelsOf[K](s).Masked(address(x), size, bytesOf(r))
	case vector[K]() && kernelsOf[K](s).Padded != nil && len(x) > maxScalar/2:
		var unchanged Recoding[K]
		if r == nil {
			r = &unchanged
		}
		kernelsOf[K](s).Padded(address(x), size, rowsFor(size), bytesOf(r))
	case len(x) <= maxScalar:
		smallScalar(x, r)
	default:
		return false
	}
	return true
}

// fewBytes is the most that a padded network sorts in the time of a look at their order.
const fewBytes = 512

// Few32 is SmallRecoded by the shortest way, for so few elements that no look at them can pay.
func Few32(x []int32, r *Recoding[int32]) bool {
	if s := sets[preferred]; s != nil && s.Keys[0].Masked != nil && len(x) <= set.RecodedBytes/4 {
		s.Keys[0].Masked(address(x), 4*len(x), bytesOf(r))
		return true
	}
	return len(x) <= fewBytes/4 && SmallRecoded(0, x, r)
}

// Few64 is Few32 for 64 bits.
func Few64(x []int64, r *Recoding[int64]) bool {
	if s := sets[preferred]; s != nil && s.Keys[1].Masked != nil && len(x) <= set.RecodedBytes/8 {
		s.Keys[1].Masked(address(x), 8*len(x), bytesOf(r))
		return true
	}
	return len(x) <= fewBytes/8 && SmallRecoded(0, x, r)
}

// smallScalar is SmallRecoded for at most maxScalar elements, in plain Go.
func smallScalar[K Key](x []K, r *Recoding[K]) {
	m := Max[K]()
	keys := [maxScalar]K{m, m, m, m, m, m, m, m, m, m, m, m, m, m, m, m}
	if r == nil {
		copy(keys[:], x)
		scalarNetwork(keys[:], len(x))
		copy(x, keys[:])
		return
	}
	const sign = 63
	flipNegative, flip, add := r.FlipNegative, r.Flip, r.AddAfter
	for i, e := range x {
		keys[i] = (e ^ K(int64(e)>>sign)&flipNegative ^ flip) + add
	}
	scalarNetwork(keys[:], len(x))
	for i := range x {
		e := (keys[i] - add) ^ flip
		x[i] = e ^ K(int64(e)>>sign)&flipNegative
	}
}
