// Package vec holds the float64 kernels of the elliptic solvers and of low-rank
// approximation. Each has a plain Go form and an AVX2 one.
//
// The first slice of a call gives the length, and the others may be longer. A
// result may be one of the operands, but must not overlap one otherwise.
package vec

// Add2 sets dst to wa·a + wb·b.
func Add2(dst, a, b []float64, wa, wb float64) {
	n := len(dst)
	a, b = a[:n], b[:n]
	if vector && n > 0 {
		avxAdd2(n, &dst[0], &a[0], &b[0], wa, wb)
		return
	}
	for i := range dst {
		dst[i] = wa*a[i] + wb*b[i]
	}
}

// Add3 sets dst to wa·a + wb·b + wc·c.
func Add3(dst, a, b, c []float64, wa, wb, wc float64) {
	n := len(dst)
	a, b, c = a[:n], b[:n], c[:n]
	if vector && n > 0 {
		avxAdd3(n, &dst[0], &a[0], &b[0], &c[0], wa, wb, wc)
		return
	}
	for i := range dst {
		dst[i] = wa*a[i] + wb*b[i] + wc*c[i]
	}
}

// Scale multiplies the finite numbers a by w.
func Scale(a []float64, w float64) { Add2(a, a, a, w, 0) }

// Rotate sets a to cos·a − sin·b, and b to sin·a + cos·b.
func Rotate(a, b []float64, cos, sin float64) {
	b = b[:len(a)]
	if vector && len(a) > 0 {
		avxRotate(len(a), &a[0], &b[0], cos, sin)
		return
	}
	for i, x := range a {
		a[i], b[i] = cos*x-sin*b[i], sin*x+cos*b[i]
	}
}

// Dot returns the inner product of a and b.
func Dot(a, b []float64) float64 {
	b = b[:len(a)]
	if vector && len(a) > 0 {
		return avxDot(len(a), &a[0], &b[0])
	}
	var even, odd float64
	for i := 1; i < len(a); i += 2 {
		even += a[i-1] * b[i-1]
		odd += a[i] * b[i]
	}
	if last := len(a) - 1; last%2 == 0 {
		even += a[last] * b[last]
	}
	return even + odd
}

// Interleave sets both to even[0], odd[0], even[1], odd[1] and so on.
func Interleave(both, even, odd []float64) {
	n := len(both) / 2
	if len(both)%2 == 1 {
		both[2*n] = even[n]
	}
	even, odd = even[:n], odd[:n]
	if vector && n > 0 {
		avxInterleave(n, &both[0], &even[0], &odd[0])
		return
	}
	for i := range even {
		both[2*i], both[2*i+1] = even[i], odd[i]
	}
}

// Deinterleave is the inverse of [Interleave].
func Deinterleave(both, even, odd []float64) {
	n := len(both) / 2
	if len(both)%2 == 1 {
		even[n] = both[2*n]
	}
	even, odd = even[:n], odd[:n]
	if vector && n > 0 {
		avxDeinterleave(n, &both[0], &even[0], &odd[0])
		return
	}
	for i := range even {
		even[i], odd[i] = both[2*i], both[2*i+1]
	}
}

// Lanes is the number of elements that the AVX2 kernels take at once.
const Lanes = 4

// Tridiagonal solves many tridiagonal systems side by side, one in each column of
// x. The rows of x have the given width, which is a multiple of [Lanes]. The
// entries beside the diagonal are −c, and pivots holds the reciprocal pivots, laid
// out like x.
func Tridiagonal(x, pivots []float64, width int, c float64) {
	if width <= 0 || width%Lanes != 0 || len(x)%width != 0 {
		panic("vec: the rows are not whole vectors")
	}
	pivots = pivots[:len(x)]
	for i := range x[:width] {
		x[i] *= pivots[i]
	}
	n := len(x) - width
	if vector && n > 0 {
		avxTridiagonal(n, width, &x[0], &pivots[0], c)
		return
	}
	next, nextPivots := x[width:][:n], pivots[width:][:n]
	for i := range next {
		next[i] = (next[i] + c*x[i]) * nextPivots[i]
	}
	for i := n - 1; i >= 0; i-- {
		x[i] += c * pivots[i] * next[i]
	}
}
