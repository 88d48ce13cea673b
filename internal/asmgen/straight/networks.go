package straight

// An Exchange returns the lesser and the greater of two values.
type Exchange[V any] func(a, b V) (lo, hi V)

// OddEvenSort is Batcher's odd-even merge sort for any number of values. It
// works depth first, which keeps few values in use at a time.
func OddEvenSort[V any](v []V, ex Exchange[V]) []V {
	if len(v) < 2 {
		return v
	}
	half := len(v) / 2
	return oddEvenMerge(OddEvenSort(v[:half], ex), OddEvenSort(v[half:], ex), ex)
}

// OddEvenSortOf is OddEvenSort for n values, each of which it asks for when a
// comparison first needs it.
func OddEvenSortOf[V any](n int, value func(i int) V, ex Exchange[V]) (sorted []V) {
	unsorted := make([]func() V, n)
	for i := range unsorted {
		unsorted[i] = func() V { return value(i) }
	}
	for _, v := range OddEvenSort(unsorted, func(a, b func() V) (_, _ func() V) {
		lo, hi := ex(a(), b())
		return func() V { return lo }, func() V { return hi }
	}) {
		sorted = append(sorted, v())
	}
	return sorted
}

func oddEvenMerge[V any](a, b []V, ex Exchange[V]) []V {
	switch {
	case len(a) == 0:
		return b
	case len(b) == 0:
		return a
	case len(a) == 1 && len(b) == 1:
		lo, hi := ex(a[0], b[0])
		return []V{lo, hi}
	}
	even := oddEvenMerge(alternate(a, 0), alternate(b, 0), ex)
	odd := oddEvenMerge(alternate(a, 1), alternate(b, 1), ex)
	out, even := []V{even[0]}, even[1:]
	for len(even) > 0 && len(odd) > 0 {
		lo, hi := ex(odd[0], even[0])
		out, even, odd = append(out, lo, hi), even[1:], odd[1:]
	}
	return append(append(out, odd...), even...)
}

func alternate[V any](v []V, first int) []V {
	var out []V
	for i := first; i < len(v); i += 2 {
		out = append(out, v[i])
	}
	return out
}

// BitonicSort sorts a bitonic sequence in place: half cleaners while the
// length is even, then a full network on the odd remainder.
func BitonicSort[V any](v []V, ex Exchange[V]) {
	if len(v)%2 == 1 {
		copy(v, OddEvenSort(v, ex))
		return
	}
	half := len(v) / 2
	for i := range half {
		v[i], v[i+half] = ex(v[i], v[i+half])
	}
	BitonicSort(v[:half], ex)
	BitonicSort(v[half:], ex)
}
