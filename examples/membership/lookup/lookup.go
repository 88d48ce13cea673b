// Package lookup counts how many queries are in a set, in three ways.
package lookup

import "slices"

// A Way returns how many of the queries are in the set.
type Way func(set, queries []int) int

// Ways holds each way under its name.
var Ways = map[string]Way{"scan": scan, "search": search, "hash": hash}

func count(queries []int, has func(int) bool) (n int) {
	for _, q := range queries {
		if has(q) {
			n++
		}
	}
	return n
}

func scan(set, queries []int) int {
	return count(queries, func(q int) bool { return slices.Contains(set, q) })
}

func search(set, queries []int) int {
	if !slices.IsSorted(set) {
		set = slices.Clone(set)
		slices.Sort(set)
	}
	return count(queries, func(q int) bool { _, found := slices.BinarySearch(set, q); return found })
}

func hash(set, queries []int) int {
	has := make(map[int]bool, len(set))
	for _, x := range set {
		has[x] = true
	}
	return count(queries, func(q int) bool { return has[q] })
}

// Order returns the share of 8 × level pairs of neighbours that are in order.
func Order(set []int, level int) float64 {
	pairs, ordered := min(8*level, len(set)-1), 0
	if pairs < 1 {
		return 1
	}
	for i := range pairs {
		if at := i * (len(set) - 1) / pairs; set[at] <= set[at+1] {
			ordered++
		}
	}
	return float64(ordered) / float64(pairs)
}
