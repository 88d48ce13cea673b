package records

// maxInsertion is the longest input of insertion sort, which is quadratic.
const maxInsertion = 512

// insertionSort is stable. It leaves no hole, so a panic in cmp loses nothing.
func insertionSort[E any](x []E, cmp func(a, b E) int) {
	for i := 1; i < len(x); i++ {
		for v, k := x[i], i; k > 0 && cmp(v, x[k-1]) < 0; k-- {
			x[k], x[k-1] = x[k-1], v
		}
	}
}

// Search returns how many leading elements of the sorted x compare to v as less
// than limit: 0 counts the smaller ones, and 1 the equal ones too.
func Search[E any](x []E, v E, limit int, cmp func(a, b E) int) int {
	lo, hi := 0, len(x)
	for lo < hi {
		if mid := int(uint(lo+hi) >> 1); cmp(x[mid], v) < limit {
			lo = mid + 1
		} else {
			hi = mid
		}
	}
	return lo
}

// Gallop is Search for an answer that is probably below step, or not far above.
func Gallop[E any](x []E, v E, limit, step int, cmp func(a, b E) int) int {
	lo := 0
	for lo+step <= len(x) && cmp(x[lo+step-1], v) < limit {
		lo += step
		step *= 2
	}
	return lo + Search(x[lo:min(lo+step-1, len(x))], v, limit, cmp)
}
