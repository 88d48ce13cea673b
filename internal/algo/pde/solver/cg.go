package solver

import "math"

func conjugateGradients(s *solve) method {
	l := s.top
	z, precondition := l.r, func() {}
	if s.plan.Diagonal {
		z = s.vector()
		divide := l.relax(z, l.r, s.vector(), 1, red, black)
		precondition = func() { l.pass(divide) }
	}
	m := s.krylov(z, precondition)
	m.patience = 20 + int(min(1e6, 8/math.Sqrt(s.gap)))
	return m
}

// krylov returns conjugate gradients. precondition sets z from the residual; with
// none, z is the residual itself. Each direction is made conjugate to the last
// explicitly, so the preconditioner need not be symmetric.
func (s *solve) krylov(z []float64, precondition func()) method {
	l := s.top
	r, p, q := l.r, s.vector(), s.vector() // q is −A·p
	plain := &z[0] == &r[0]
	var alpha, beta, curvature, previous float64
	rr := l.total(l.residual(r, l.f, l.u, 1), l.dot(r, r))
	direct := []stage{func(_, k int) { l.add(k, p, z, beta, p) }, l.residual(q, p, p, 0), l.dot(p, q)}
	advance := []stage{func(_, k int) {
		l.add(k, l.u, l.u, alpha, p)
		l.add(k, r, r, alpha, q)
	}, l.dot(r, r)}
	zr, zq := l.dot(z, r), l.dot(z, q)
	return method{iterations: 1, drifts: true, step: func() float64 {
		slope := rr
		if !plain {
			precondition()
			slope = l.total(zr)
		}
		switch {
		case curvature == 0:
		case plain:
			beta = rr / previous
		default:
			beta = l.total(zq) / curvature
		}
		curvature = -l.total(direct...)
		if !(curvature > 0) {
			return 0
		}
		alpha = slope / curvature
		previous, rr = rr, l.total(advance...)
		return math.Sqrt(rr)
	}}
}
