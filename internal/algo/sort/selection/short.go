package selection

import (
	"cmp"
	"slices"
	"unsafe"

	"github.com/attune/attune/internal/algo/sort/records"
)

// Plain quickselect takes numbers up to tinyNumbers, numbers that seem to be in some
// order up to orderedNumbers, and strings up to tinyStrings. A sample and a vector
// kernel would cost more than they save.
const tinyNumbers, orderedNumbers, tinyStrings = 16, 512, 256

// Tiny selects a rank of a few elements, and reports whether it did.
func Tiny[E cmp.Ordered](x []E, rank int, descending bool) bool {
	switch n := len(x); {
	case n <= tinyNumbers || isString[E]() && n <= tinyStrings:
	case n > orderedNumbers || !seemsOrdered(x):
		return false
	}
	if !descending {
		return quickselect(x, rank)
	}
	done := quickselect(x, len(x)-1-rank)
	slices.Reverse(x)
	return done
}

// seemsOrdered reports whether at least seven of eight steps through x go one way.
func seemsOrdered[E cmp.Ordered](x []E) bool {
	step, rises, falls := (len(x)-1)/8, 0, 0
	for i := step; i <= 8*step; i += step {
		rises, falls = rises+records.Bit(x[i-step] < x[i]), falls+records.Bit(x[i-step] > x[i])
	}
	return max(rises, falls) >= 7
}

// quickselect is Hoare's. It gives up, and reports false, on a pivot that is NaN or
// once its work is out of proportion to the length.
func quickselect[E cmp.Ordered](x []E, rank int) bool {
	for work := 8 * len(x); len(x) > 1; work -= len(x) {
		pivot := x[len(x)/2]
		if len(x) > tinyNumbers {
			pivot = median(x[0], pivot, x[len(x)-1])
		}
		if work < 0 || IsNaN(pivot) {
			return false
		}
		front, back := 0, len(x)-1
		for front <= back {
			for !(x[front] >= pivot) { //nolint:staticcheck // unlike <, this holds for a NaN
				front++
			}
			for x[back] > pivot {
				back--
			}
			if front > back {
				break
			}
			x[front], x[back] = x[back], x[front]
			front, back = front+1, back-1
		}
		switch {
		case rank <= back:
			x = x[:back+1]
		case rank >= front:
			x, rank = x[front:], rank-front
		default:
			return true
		}
	}
	return true
}

func median[E cmp.Ordered](a, b, c E) E {
	if b < a {
		a, b = b, a
	}
	if b <= c {
		return b
	}
	return max(a, c)
}

// IsNaN reports whether e is one, and spares strings the comparison.
func IsNaN[E cmp.Ordered](e E) bool { return unsafe.Sizeof(e) <= 8 && e != e }
