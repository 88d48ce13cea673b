package kernel

import (
	"slices"
	"sort"
)

// Merge merges the sorted a and b into out, which is as long as both together
// and overlaps neither.
func Merge[K Key](out, a, b []K) {
	var p pacer
	for n := strides[K](min(len(a), len(b))); n > 0; n = strides[K](min(len(a), len(b))) {
		// A long sequence merged with a short one is mostly copied.
		if len(a) < len(b) {
			a, b = b, a
		}
		if len(a)>>sparseBits > len(b) {
			break
		}
		var taken int
		if Size[K]() == 4 {
			taken = merge32(address(out), address(a), address(b), n*4/strideBytes) >> 2
		} else {
			taken = merge64(address(out), address(a), address(b), n*8/strideBytes) >> 3
		}
		out, a, b = out[n:], a[taken:], b[n-taken:]
		p.after(n * Size[K]())
	}
	if len(a) < len(b) {
		a, b = b, a
	}
	if len(a)>>4 > len(b) {
		mergeSparse(out, a, b)
	} else {
		mergeScalar(out, a, b)
	}
}

// With more than 2^sparseBits keys of one sequence to each of the other,
// searching and copying beats even the vector merge.
const sparseBits = 8

func mergeScalar[K Key](out, a, b []K) {
	i, j := 0, 0
	for i < len(a) && j < len(b) {
		x, y := a[i], b[j]
		out[i+j] = min(x, y)
		second := Bit(y < x)
		i, j = i+1-second, j+second
	}
	copy(out[i+j:], a[i:])
	copy(out[len(a)+j:], b[j:])
}

// mergeSparse places each of few keys among many.
func mergeSparse[K Key](out, many, few []K) {
	const skip = 64
	for _, k := range few {
		n := 0
		for n+skip < len(many) && many[n+skip] < k {
			n += skip
		}
		within, _ := slices.BinarySearch(many[n:min(n+skip, len(many))], k)
		n = copy(out, many[:n+within])
		out[n] = k
		out, many = out[n+1:], many[n:]
	}
	copy(out, many)
}

// MergeSplit returns how many of the first n keys of a merge come from a.
func MergeSplit[K Key](a, b []K, n int) int {
	least := max(0, n-len(b))
	return least + sort.Search(min(n, len(a))-least, func(i int) bool { return a[least+i] > b[n-least-i-1] })
}
