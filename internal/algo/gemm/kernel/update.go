package kernel

import "unsafe"

// apply enters one sum into C.
func apply[T Scalar](u *Update, c *T, sum T) {
	if u.flags&alphaOne == 0 {
		sum *= *(*T)(unsafe.Pointer(&u.alpha))
	}
	if u.flags&betaOne != 0 {
		sum += *c
	} else if u.flags&betaZero == 0 {
		sum += *(*T)(unsafe.Pointer(&u.beta)) * *c
	}
	*c = sum
}

// Apply enters n adjacent sums into elements of C that lie stride bytes apart.
func (u *Update) Apply(t Type, c unsafe.Pointer, stride int, sums unsafe.Pointer, n int) {
	switch t {
	case Float32:
		applyAll[float32](u, c, stride, sums, n)
	case Float64:
		applyAll[float64](u, c, stride, sums, n)
	case Complex64:
		applyAll[complex64](u, c, stride, sums, n)
	default:
		applyAll[complex128](u, c, stride, sums, n)
	}
}

func applyAll[T Scalar](u *Update, c unsafe.Pointer, stride int, sums unsafe.Pointer, n int) {
	local := *u
	for i, sum := range unsafe.Slice((*T)(sums), n) {
		apply(&local, (*T)(unsafe.Add(c, i*stride)), sum)
	}
}
