package merging

import (
	"cmp"

	"github.com/attune/attune/internal/algo/sort/selection"
)

// tiny is the length up to which anything but a plain loop costs more than it gains.
const tiny = 48

// Tiny merges two ascending runs, and reports so, if they are that short.
func Tiny[E cmp.Ordered](out, a, b []E) bool {
	if len(out) > tiny || len(b) > 0 && selection.IsNaN(b[0]) {
		return false
	}
	i, j := stepUp(out, a, b)
	finish(out[i+j:], a[i:], b[j:])
	return true
}

// TinyFunc is Tiny by a comparison function.
func TinyFunc[E any](out, a, b []E, cmp func(a, b E) int) bool {
	if len(out) > tiny {
		return false
	}
	i, j := 0, 0
	for i < len(a) && j < len(b) {
		if cmp(a[i], b[j]) > 0 {
			out[i+j] = b[j]
			j++
		} else {
			out[i+j] = a[i]
			i++
		}
	}
	finish(out[i+j:], a[i:], b[j:])
	return true
}

// finish copies the rests of two runs, one of which is empty.
func finish[E any](out, a, b []E) {
	if len(a) == 0 {
		a = b
	}
	copy(out, a)
}
