package partial

import (
	"cmp"
	"reflect"
	"unsafe"

	"github.com/attune/attune/internal/algo/sort/numbers/kernel"
	"github.com/attune/attune/internal/algo/sort/numbers/kernel/set"
	"github.com/attune/attune/internal/algo/sort/records"
	"github.com/attune/attune/internal/algo/sort/selection"
)

const (
	lineBytes   = 64
	strideBytes = 2 * lineBytes
	// maxCallBytes bounds a call of a kernel, which cannot be preempted.
	maxCallBytes = 256 << 10
)

// natural is the order of cmp.Compare, or its reverse.
type natural[E cmp.Ordered] struct {
	descending bool
	kernel     set.Skip // or nil
	flip       uint64
}

// newNatural is short enough to be inlined, so that its result can be on the stack.
func newNatural[E cmp.Ordered](descending bool) *natural[E] {
	o := &natural[E]{descending: descending}
	o.findKernel()
	return o
}

func (o *natural[E]) findKernel() {
	t, descending := reflect.TypeFor[E](), o.descending
	if t.Kind() == reflect.String || t.Size() < 4 {
		return
	}
	signs := uint64(1 << 63)
	if t.Size() == 4 {
		signs |= 1 << 31
	}
	float := t.Kind() >= reflect.Float32
	o.kernel = kernel.Skip(t.Size(), float)
	if !float && t.Kind() >= reflect.Uint {
		o.flip = signs
	}
	if descending && float {
		o.flip = signs
	} else if descending {
		o.flip = ^o.flip
	}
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
	return o.callKernel(&x[0], &x[lineBytes/size], bytes, strideBytes, bound)
}

// callKernel returns its offset in elements.
func (o *natural[E]) callKernel(x, y *E, bytes, step int, bound E) int {
	twice := [2]E{bound, bound}
	offset := o.kernel((*byte)(unsafe.Pointer(x)), (*byte)(unsafe.Pointer(y)), bytes, step, o.flip, *(*uint64)(unsafe.Pointer(&twice)))
	return offset / int(unsafe.Sizeof(bound))
}

// Collect reads the two halves of x side by side, since a processor fetches two
// streams from memory in less time than one of twice the length.
func (o *natural[E]) Collect(x []E, pivot E) int {
	if o.kernel == nil {
		return collect(x, pivot, o)
	}
	size := int(unsafe.Sizeof(pivot))
	line := lineBytes / size
	half := len(x) / 2 &^ (line - 1)
	front, back, inFront, inBack := x[:half], x[half:], 0, 0
	for i := 0; i < half; {
		n := min(half-i, maxCallBytes/2/size)
		skipped := o.callKernel(&front[i], &back[i], n*size, lineBytes, pivot)
		i += skipped
		if skipped < n {
			inFront, inBack = o.pick(front[:i+line], inFront, i, pivot), o.pick(back[:i+line], inBack, i, pivot)
			i += line
		}
	}
	for i := range o.pick(back, inBack, half, pivot) {
		x[inFront], back[i] = back[i], x[inFront]
		inFront++
	}
	return inFront
}

// pick adds those of x[from:] that come before pivot to the n that start x, and
// returns their new number.
func (o *natural[E]) pick(x []E, n, from int, pivot E) int {
	descending := o.descending
	for i := from; i < len(x); i++ {
		if descending && cmp.Less(pivot, x[i]) || !descending && cmp.Less(x[i], pivot) {
			x[n], x[i] = x[i], x[n]
			n++
		}
	}
	return n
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
	n, negate := 0, records.Bit(equals)
	if o.descending != equals {
		for i, v := range x {
			x[i], x[n] = x[n], v
			n += records.Bit(cmp.Less(pivot, v)) ^ negate
		}
	} else {
		for i, v := range x {
			x[i], x[n] = x[n], v
			n += records.Bit(cmp.Less(v, pivot)) ^ negate
		}
	}
	return n
}

func (o *natural[E]) Select(x []E, k, workers int) bool {
	if o.Vector() {
		selection.At(x, k-1, o.descending, workers)
	}
	return o.Vector()
}

func (o *natural[E]) Vector() bool { return o.kernel != nil }

func (o *natural[E]) Quantile(x []E, size, rank int) (E, int) {
	if o.Vector() && size <= mostKeySample {
		return quantileOfKeys(x, size, rank, o.descending)
	}
	return heapQuantile(x, size, rank, o)
}
