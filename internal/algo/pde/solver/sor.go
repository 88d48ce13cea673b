package solver

import "math"

// sor is successive over-relaxation in red-black order. Young's factor is the best
// one for constant coefficients.
func sor(s *solve) method {
	l, omega := s.top, 2/(1+math.Sqrt(s.gap*(2-s.gap)))
	return s.stationary(-1/math.Log10(omega-1), 1, l.sweeps(1, l.u, l.f, omega))
}

// stationary returns the method that repeats some stages, which make so many
// sweeps. It looks at the residual about once for each digit.
func (s *solve) stationary(perDigit float64, sweeps int, stages []stage) method {
	l := s.top
	repeats := int(max(1, min(perDigit, 6)/float64(sweeps)))
	var all []stage
	for range repeats {
		all = append(all, stages...)
	}
	all = append(all, l.residual(l.r, l.f, l.u, 1), l.dot(l.r, l.r))
	return method{
		iterations: repeats * sweeps,
		patience:   2 + int(min(1e9, 4*perDigit))/(repeats*sweeps),
		step:       func() float64 { return math.Sqrt(l.total(all...)) },
	}
}
