// Package lists holds what the tuner needs beyond package slices. No function
// changes its argument, and an empty result is nil.
package lists

import (
	"cmp"
	"slices"
)

// Map returns f of each element.
func Map[T, U any](all []T, f func(T) U) []U {
	mapped := slices.Grow([]U(nil), len(all))
	for _, x := range all {
		mapped = append(mapped, f(x))
	}
	return mapped
}

// At returns the elements at the given indexes.
func At[T any, I int | int32](all []T, indexes []I) []T {
	return Map(indexes, func(i I) T { return all[i] })
}

// Filter returns the elements to keep.
func Filter[T any](all []T, keep func(T) bool) (kept []T) {
	for _, x := range all {
		if keep(x) {
			kept = append(kept, x)
		}
	}
	return kept
}

// Without returns the elements that are not among the others.
func Without[T comparable](all []T, others ...T) []T {
	return Filter(all, func(x T) bool { return !slices.Contains(others, x) })
}

// Unique returns the first element for each key, in their order.
func Unique[T any, K comparable](all []T, key func(T) K) []T {
	seen := map[K]bool{}
	return Filter(all, func(x T) bool {
		k := key(x)
		first := !seen[k]
		seen[k] = true
		return first
	})
}

// Distinct returns each value once, in rising order.
func Distinct[T cmp.Ordered](all []T) []T { return slices.Compact(slices.Sorted(slices.Values(all))) }

// Groups cuts a slice between each two neighbours that do not belong together.
// The groups share its memory.
func Groups[T any](all []T, together func(before, after T) bool) (groups [][]T) {
	for len(all) > 0 {
		n := 1
		for n < len(all) && together(all[n-1], all[n]) {
			n++
		}
		groups, all = append(groups, all[:n:n]), all[n:]
	}
	return groups
}

// UpTo returns 0, 1, …, n-1.
func UpTo[T int | int32 | float64](n T) []T {
	numbers := slices.Grow([]T(nil), int(n))
	for i := T(0); i < n; i++ {
		numbers = append(numbers, i)
	}
	return numbers
}
