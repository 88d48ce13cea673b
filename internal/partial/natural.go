package partial

import (
	"cmp"
	"reflect"
	"unsafe"

	"github.com/attune/attune/internal/funcsort"
)

const (
	strideBytes = 128
	// maxCallBytes bounds a call of a kernel, which cannot be preempted.
	maxCallBytes = 256 << 10
)

// A skipKernel reads a positive number of whole strides at x, and returns the
// offset of the first that holds a NaN or a number below bound, or else bytes.
// It first flips those bits of the numbers and the bound that are set in flip.
// Both words hold a 32-bit value twice.
type skipKernel func(x *byte, bytes int, flip, bound uint64) int

// natural is the order of cmp.Compare, or its reverse.
type natural[E cmp.Ordered] struct {
	descending bool
	kernel     skipKernel // or nil
	flip       uint64
}

func newNatural[E cmp.Ordered](descending bool) *natural[E] {
	o, t := &natural[E]{descending: descending}, reflect.TypeFor[E]()
	if t.Kind() == reflect.String || t.Size() < 4 {
		return o
	}
	signs := uint64(1 << 63)
	if t.Size() == 4 {
		signs |= 1 << 31
	}
	float := t.Kind() >= reflect.Float32
	o.kernel = kernelFor(t.Size(), float)
	if !float && t.Kind() >= reflect.Uint {
		o.flip = signs
	}
	if descending && float {
		o.flip = signs
	} else if descending {
		o.flip = ^o.flip
	}
	return o
}

func (o *natural[E]) Compare(a, b E) int {
	if o.descending {
		a, b = b, a
	}
	return cmp.Compare(a, b)
}

func (o *natural[E]) Next(x []E, bound E) int {
	descending, stride := o.descending, strideBytes/int(unsafe.Sizeof(bound))
	for i := 0; i < len(x); {
		i += o.skip(x[i:], bound)
		for end := min(i+stride, len(x)); i < end; i++ {
			if descending && cmp.Less(bound, x[i]) || !descending && cmp.Less(x[i], bound) {
				return i
			}
		}
	}
	return len(x)
}

// skip returns the length of a prefix of x in which nothing comes before bound.
// It may stop early, as it does at a NaN.
func (o *natural[E]) skip(x []E, bound E) int {
	size := int(unsafe.Sizeof(bound))
	bytes := min(len(x), maxCallBytes/size) * size &^ (strideBytes - 1)
	if o.kernel == nil || bytes == 0 {
		return skipPlain(x, bound, o.descending)
	}
	twice := [2]E{bound, bound}
	return o.kernel((*byte)(unsafe.Pointer(&x[0])), bytes, o.flip, *(*uint64)(unsafe.Pointer(&twice))) / size
}

func skipPlain[E cmp.Ordered](x []E, bound E, descending bool) int {
	y := x
	if descending {
		for len(y) >= 4 && y[0] <= bound && y[1] <= bound && y[2] <= bound && y[3] <= bound {
			y = y[4:]
		}
	} else {
		for len(y) >= 4 && y[0] >= bound && y[1] >= bound && y[2] >= bound && y[3] >= bound {
			y = y[4:]
		}
	}
	return len(x) - len(y)
}

func (o *natural[E]) Partition(x []E, pivot E, equals bool) int {
	if o.Vector() {
		return partitionKeys(x, pivot, equals, o.descending)
	}
	// "Not after" is the negation of "before" with the operands exchanged.
	n, negate := 0, funcsort.Bit(equals)
	if o.descending != equals {
		for i, v := range x {
			x[i], x[n] = x[n], v
			n += funcsort.Bit(cmp.Less(pivot, v)) ^ negate
		}
	} else {
		for i, v := range x {
			x[i], x[n] = x[n], v
			n += funcsort.Bit(cmp.Less(v, pivot)) ^ negate
		}
	}
	return n
}

func (o *natural[E]) Vector() bool { return o.kernel != nil }

func (o *natural[E]) Quantile(x []E, size, rank int) (E, int) {
	if o.Vector() && size <= mostKeySample {
		return quantileOfKeys(x, size, rank, o.descending)
	}
	return heapQuantile(x, size, rank, o)
}
