// Package sample helps to compute the sampled attributes of numerical problems.
package sample

import (
	"math"
	"math/rand/v2"

	"github.com/attune/attune/internal/run/finite"
)

// Levels is the number of levels at which they are sampled.
const Levels = 3

// A Summary summarises some values. What it tells does not depend on their unit.
type Summary struct{ n, zeros, sum, squares, least, most float64 }

// Add takes in one value.
func (s *Summary) Add(x float64) {
	if s.n == 0 || x < s.least {
		s.least = x
	}
	if s.n == 0 || x > s.most {
		s.most = x
	}
	if x == 0 {
		s.zeros++
	}
	s.n, s.sum, s.squares = s.n+1, s.sum+x, s.squares+x*x
}

// RMS returns the root of the mean square.
func (s *Summary) RMS() float64 { return math.Sqrt(s.squares / s.n) }

// Deviation returns the standard deviation ÷ the RMS.
func (s *Summary) Deviation() float64 {
	return math.Sqrt(Ratio(max(0, s.squares-s.sum*s.sum/s.n), s.squares))
}

// Range returns the greatest value less the least, ÷ the RMS.
func (s *Summary) Range() float64 { return Ratio(s.most-s.least, s.RMS()) }

// Zeros returns the share of zeros.
func (s *Summary) Zeros() float64 { return s.zeros / s.n }

// Ratio returns a ÷ b, or 0 if that is not finite.
func Ratio(a, b float64) float64 {
	if r := a / b; finite.Is(r) {
		return r
	}
	return 0
}

// Generator returns the generator that picks samples, the same ones every time.
func Generator() rand.PCG { return *rand.NewPCG(1, 2) }

// Below returns a random index below n.
func Below(r *rand.PCG, n int) int { return int(float64(r.Uint64()>>12) / (1 << 52) * float64(n)) }
