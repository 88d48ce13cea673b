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

// applyFour is apply for four adjacent reals, and gives the same bits.
func applyFour[F float](u *Update, c *[4]F, s0, s1, s2, s3 F) {
	if u.flags&alphaOne == 0 {
		alpha := *(*F)(unsafe.Pointer(&u.alpha))
		s0, s1, s2, s3 = s0*alpha, s1*alpha, s2*alpha, s3*alpha
	}
	if u.flags&betaOne != 0 {
		s0, s1, s2, s3 = s0+c[0], s1+c[1], s2+c[2], s3+c[3]
	} else if u.flags&betaZero == 0 {
		beta := *(*F)(unsafe.Pointer(&u.beta))
		s0, s1, s2, s3 = s0+beta*c[0], s1+beta*c[1], s2+beta*c[2], s3+beta*c[3]
	}
	c[0], c[1], c[2], c[3] = s0, s1, s2, s3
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
