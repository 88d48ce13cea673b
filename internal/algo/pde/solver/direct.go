package solver

import "math"

const (
	// maxBand is the most numbers in a band: 1 GiB.
	maxBand = 1 << 27
	// hopelessWidth is the width past which a band cannot win. Factorising it takes
	// over 8,192 multiply-adds for each unknown, whatever the data: as many as 80
	// cycles of accelerated multigrid.
	hopelessWidth = 128
)

// directApplies reports whether the band fits, and either can win or is insisted on.
// Poisson's equation needs no band.
func directApplies(s *System, insist bool) bool {
	width := s.Section()
	return s.B == nil || float64(s.Unknowns())*float64(width+1) <= maxBand && (insist || width <= hopelessWidth)
}

// direct diagonalises Poisson's equation, and factorises the variable one.
func direct(s *solve) method {
	if s.B == nil {
		return s.refine(s.newStrips().solve)
	}
	return s.refine(s.factor(s.top).solve)
}

// refine returns the method that solves once, and then for what rounding left.
// inverse sets u to A⁻¹·f, and the two may be one vector.
func (s *solve) refine(inverse func(u, f []float64)) method {
	l, fresh := s.top, true
	check := []stage{l.residual(l.r, l.f, l.u, 1), l.dot(l.r, l.r)}
	return method{iterations: 1, patience: 1, step: func() float64 {
		if fresh {
			inverse(l.u, l.f)
		} else {
			inverse(l.r, l.r)
			l.pass(func(_, k int) { l.add(k, l.u, l.u, 1, l.r) })
		}
		fresh = false
		return math.Sqrt(l.total(check...))
	}}
}
