// Package solver solves a·u − ∇·(b∇u) = f with given boundary values, by finite
// differences on a regular grid.
//
// Every algorithm works on the correction d to the caller's guess, for which
// A·d = r and the boundary is zero, and yields a method: something that can take
// another step. One loop steps it until the error is proved small enough.
//
// A grid is a stack of slices along z. In two dimensions a slice is one row.
package solver

import (
	"errors"
	"fmt"
	"math"

	"github.com/attune/attune/internal/run/finite"
)

// The errors, which palgo/pde documents.
var (
	ErrGrid        = errors.New("pde: invalid grid")
	ErrNotFinite   = errors.New("pde: not a finite number")
	ErrCoefficient = errors.New("pde: coefficient out of range")
)

// The axes.
const (
	x = iota
	y
	z
)

const (
	epsilon = 0x1p-53
	// maxContrast bounds the greatest b ÷ the least.
	maxContrast = 1e100
)

// A System is an equation on a grid. Point (i, j, k) is at (k·N[1]+j)·N[0]+i.
// Without B it is Poisson's in two dimensions, x and z, and N[1] is 1.
type System struct {
	N          [3]int     // points, with the boundary
	H          [3]float64 // spacings
	U, F, A, B []float64

	// The rest is set by Survey. The equation is multiplied by unit, which
	// brings its diagonal to at most 1.
	unit        float64
	bMax        float64
	coupling    [3]float64 // of two neighbours, where b is greatest
	contrast    float64
	lambda, gap float64
}

// Contrast returns the greatest b ÷ the least.
func (s *System) Contrast() float64 { return s.contrast }

// Stiffness returns half the condition number that the equation would have with
// its least a and its greatest b everywhere.
func (s *System) Stiffness() float64 { return 1 / s.gap }

// Condition returns half of an upper bound on the condition number.
func (s *System) Condition() float64 { return 1 / s.lambda }

// Anisotropy returns the strongest coupling along an axis ÷ the weakest.
func (s *System) Anisotropy() float64 {
	h := s.H
	if s.B == nil {
		h[y] = h[x]
	}
	ratio := min(1e50, max(h[x], h[y], h[z])/min(h[x], h[y], h[z]))
	return ratio * ratio
}

// Interior returns the number of unknowns along each axis.
func (s *System) Interior() [3]int { return [3]int{s.N[x] - 2, max(1, s.N[y]-2), s.N[z] - 2} }

// Unknowns returns the number of points off the boundary.
func (s *System) Unknowns() int {
	m := s.Interior()
	return m[x] * m[y] * m[z]
}

// Section returns the number of unknowns in a cut across the longest axis.
func (s *System) Section() int {
	m := s.Interior()
	return s.Unknowns() / max(m[x], m[y], m[z])
}

// Row returns the index of point (0, j, k), where j counts the inner rows from 1.
func (s *System) Row(j, k int) int { return (k*s.N[y] + min(j, s.N[y]-1)) * s.N[x] }

// Survey checks the coefficients, and must precede every other use.
func (s *System) Survey() error {
	aMin, aMax, bMin, bMax := 0.0, 0.0, 1.0, 1.0
	if s.B != nil {
		bMin, bMax = extremes(s.B, math.Inf(1), 0)
		if !(bMin > 0 && bMax <= math.MaxFloat64) {
			return s.firstFault("b", s.B, false, func(b float64) bool { return b > 0 }, "positive")
		}
		aMin = math.Inf(1)
		for k := 1; k < s.N[z]-1; k++ {
			for j := 1; j < s.N[y]-1; j++ {
				aMin, aMax = extremes(s.A[s.Row(j, k):][1:s.N[x]-1], aMin, aMax)
			}
		}
		if !(aMin >= 0 && aMax <= math.MaxFloat64) {
			return s.firstFault("a", s.A, true, func(a float64) bool { return a >= 0 }, "zero or positive")
		}
	}
	s.bMax, s.contrast = bMax, bMax/bMin
	if s.contrast > maxContrast {
		return fmt.Errorf("%w: b runs from %g to %g, a ratio above %g", ErrCoefficient, bMin, bMax, maxContrast)
	}
	var diagonal, lowest float64
	for d, n := range s.N {
		if n > 1 {
			s.coupling[d] = bMax / s.H[d] / s.H[d]
			diagonal += 2 * s.coupling[d]
			lowest += s.coupling[d] * eigenvalue(1, n-2)
		}
	}
	s.unit = 1 / (diagonal + aMax)
	if !(s.unit > 1e-290 && s.unit < 1e290) {
		return fmt.Errorf("%w: with these spacings, the diagonal of the equation is %g", ErrCoefficient, diagonal+aMax)
	}
	for d := range s.coupling {
		s.coupling[d] *= s.unit
	}
	// A is no less than the operator with the least coefficients everywhere,
	// whose lowest eigenvalue is known.
	s.lambda = (lowest/s.contrast + aMin) * s.unit
	s.gap = min(1, (lowest+aMin)/(diagonal+aMin))
	return nil
}

// eigenvalue returns the kth eigenvalue of the second difference on m unknowns.
func eigenvalue(k, m int) float64 {
	sine := math.Sin(math.Pi * float64(k) / float64(2*(m+1)))
	return 4 * sine * sine
}

// extremes widens a range to hold the values. A NaN makes it NaN.
func extremes(values []float64, least, most float64) (_, _ float64) {
	for _, v := range values {
		if !(v >= least && v <= most) {
			least, most = min(least, v), max(most, v)
		}
	}
	return least, most
}

// largest raises most to the greatest magnitude of the values. A NaN makes it NaN.
func largest(values []float64, most float64) float64 {
	least, most := extremes(values, -most, most)
	return max(-least, most)
}

// firstFault returns an error for the first value that is not finite or not good.
func (s *System) firstFault(name string, values []float64, interior bool, good func(float64) bool, want string) error {
	for p, v := range values {
		i, j, k := p%s.N[x], p/s.N[x]%s.N[y], p/s.N[x]/s.N[y]
		edge := i == 0 || i == s.N[x]-1 || k == 0 || k == s.N[z]-1 || s.B != nil && (j == 0 || j == s.N[y]-1)
		if interior && edge || finite.Is(v) && (good == nil || good(v)) {
			continue
		}
		place := fmt.Sprintf("%s(%d, %d, %d)", name, i, j, k)
		if s.B == nil {
			place = fmt.Sprintf("%s(%d, %d)", name, i, k)
		}
		if !finite.Is(v) {
			return fmt.Errorf("%w: %s is %v", ErrNotFinite, place, v)
		}
		return fmt.Errorf("%w: %s is %v, and must be %s", ErrCoefficient, place, v, want)
	}
	return nil
}

// Terms returns f and A·u at an inner point.
func (s *System) Terms(p int) (f, au float64) {
	for d, step := range [3]int{1, s.N[x], s.N[x] * s.N[y]} {
		if s.N[d] == 1 {
			continue
		}
		for _, q := range [2]int{p - step, p + step} {
			c := s.coupling[d]
			if s.B != nil {
				c *= harmonic(s.B[p]/s.bMax, s.B[q]/s.bMax)
			}
			au += c * (s.U[p] - s.U[q])
		}
	}
	au /= s.unit
	if s.B != nil {
		au += s.A[p] * s.U[p]
	}
	return s.F[p], au
}

func harmonic(a, b float64) float64 { return 2 * a * b / (a + b) }
