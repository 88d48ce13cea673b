package solver

import "math"

// Limits on the memory of the direct solvers: 128 MiB of sines, and 1 GiB of band.
const (
	maxSineSide = 5792
	maxBand     = 1 << 27
)

// longSineSide is the side from which the sine transform, whose work for an unknown
// grows with it, counts as too slow to be chosen. Training has too few grids that
// wide for a predictor to learn it.
const longSineSide = 896

func directSweeps(s *System, _ float64) float64 {
	m := s.Interior()
	if s.B == nil {
		if side := min(m[x], m[z]); side <= maxSineSide {
			return maxSweeps * float64(side) / longSineSide
		}
		return math.Inf(1)
	}
	width := float64(s.Unknowns() / max(m[x], m[y], m[z]))
	if float64(s.Unknowns())*(width+1) > maxBand {
		return math.Inf(1)
	}
	return width * (8 + width/16)
}

// direct diagonalises Poisson's equation, and factorises the variable one.
func direct(s *solve) method {
	if s.B == nil {
		return s.refine(s.newSines().solve)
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
