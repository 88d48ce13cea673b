package solver

import "math"

// jacobi relaxes all points at once, from u to r and back.
func jacobi(s *solve) method {
	l := s.top
	return s.stationary(math.Ln10/-math.Log1p(-s.gap), 2, []stage{
		l.relax(l.r, l.f, l.u, 1, red, black),
		l.relax(l.u, l.f, l.r, 1, red, black),
	})
}
