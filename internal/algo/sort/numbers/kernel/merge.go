package kernel

import (
	"slices"
	"sort"
)

// Merge merges the sorted a and b into out, which is as long as both together
// and overlaps neither.
func Merge[K Key](out, a, b []K) { MergeWith(0, out, a, b) }

// MergeWith is Merge with the kernels of a set.
func MergeWith[K Key](s Set, out, a, b []K) {
	var p pacer
	whole := out
	for {
		if len(a) < len(b) {
			a, b = b, a
		}
		// A long sequence merged with a short one is mostly copied.
		n := strides[K](len(b))
		if n == 0 || len(a)/sparse[K]() > len(b) {
			break
		}
		taken := keysIn[K](kernelsOf[K](s).Merge(address(out), address(a), address(b), n*Size[K]()/strideBytes))
		out, a, b = out[n:], a[taken:], b[n-taken:]
		p.after(n * Size[K]())
	}
	for len(b) > 0 && strides[K](len(a)) > 0 {
		most := maxCallBytes / Size[K]()
		i, j := kernelsOf[K](s).MergeFew(address(out), address(a), address(b), min(len(a), most)*Size[K](), min(len(b), most)*Size[K]())
		p.after(i + j + strideBytes)
		i, j = i/Size[K](), j/Size[K]()
		out, a, b = out[i+j:], a[i:], b[j:]
		if len(a) < len(b) {
			a, b = b, a
		}
	}
	switch {
	case len(a)>>4 >= len(b):
		mergeSparse(out, a, b)
	case vector[K](): // less than a stride of each is left
		copy(out[copy(out, a):], b)
		NetworkWith(s, whole, len(whole)-len(out), len(whole), Min[K](), Max[K]())
	default:
		mergeScalar(out, a, b)
	}
}

// sparse returns the keys of one sequence to each of the other from which
// copying beats the merging network.
func sparse[K Key]() int { return strideBytes / Size[K]() }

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
