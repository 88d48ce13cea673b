package solver

import "math"

func jacobiSweeps(s *System, digits float64) float64 {
	return digits * math.Ln10 / -math.Log1p(-s.gap)
}

// jacobi relaxes all points at once, from u to r and back.
func jacobi(s *solve) method {
	l := s.top
	return s.stationary(jacobiSweeps(s.System, 1), 2, []stage{
		l.relax(l.r, l.f, l.u, 1, red, black),
		l.relax(l.u, l.f, l.r, 1, red, black),
	})
}
