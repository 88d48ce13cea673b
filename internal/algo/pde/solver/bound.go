package solver

import (
	"math"

	"github.com/attune/attune/internal/run/finite"
)

// bounds holds what is proved about the error e. All norms are Euclidean.
//
// If λ is at most the lowest eigenvalue, ‖e‖ ≤ ‖r‖ ÷ λ. The first error was at
// least ‖d‖ − ‖e‖, for the correction d. The accuracy follows from the two.
type bounds struct {
	// goal is the share of ‖d‖ that ‖e‖ may be.
	goal, target float64
	// initialError bounds the first error, and loadError what rounding in the
	// first residual adds to every later one.
	initialError, loadError float64
	// guess is ‖u‖ at the start, size is ‖d‖, and norm is ‖r‖.
	guess, size, norm float64
	// bound is the bound on ‖e‖.
	bound float64
	// gain is how much better than ‖r‖ ÷ λ the sharp bound is expected to be.
	gain float64
	// truth is room for the residual of a method that drifts.
	truth []float64
}

func (s *solve) startBounds(initial, target float64) {
	s.target, s.goal = target, 1/(1+math.Pow(10, target))
	s.guess, s.norm = s.guessNorm(), initial
	s.size, s.gain = initial/s.lambda, s.likelyGain()
	s.initialError = s.size + s.loadError
	s.bound = math.Inf(1)
}

// likelyGain is about what the sharp bound gains on a rough residual.
func (s *solve) likelyGain() float64 { return math.Sqrt(s.contrast * float64(s.N[x])) }

// floor returns the part of the bound that is rounding, and that no iteration
// removes: in the first residual, in the operator, and in the final sum.
func (s *solve) floor() float64 {
	return s.loadError + epsilon*(s.guess+s.size*(1+8/math.Sqrt(s.lambda)))
}

// allowed returns how much the residual may add to the floor.
func (s *solve) allowed() float64 {
	floor := s.floor()
	if room := s.goal*s.size - floor; room > 0 {
		return max(room, floor/100)
	}
	return floor / 4
}

// promising reports whether a residual of this norm may be small enough.
func (s *solve) promising(norm float64) bool {
	if norm/s.lambda/s.gain > s.allowed() {
		return false
	}
	s.measure()
	return norm/s.lambda/s.gain <= s.allowed()
}

func (s *solve) measure() { s.size = s.top.norm(s.top.u) }

// certify brings the bound up to date. The sharp one costs a quarter of a cycle, so
// it is tried only where the plain one falls short.
func (s *solve) certify(norm float64, drifts, stalled bool) {
	l, r := s.top, s.top.r
	if stalled {
		s.measure()
	}
	if drifts {
		if s.truth == nil {
			s.truth = s.vector()
		}
		r = s.truth
		norm = math.Sqrt(l.total(l.residual(r, l.f, l.u, 1), l.dot(r, r)))
	}
	bound := norm / s.lambda
	if bound > s.allowed() {
		if sharp := math.Sqrt(s.energy(r) / s.lambda); sharp < bound {
			s.gain, bound = min(bound/sharp, 100*s.likelyGain()), sharp
		} else {
			s.gain = 1
		}
	}
	s.norm, s.bound = norm, bound+s.floor()
}

// energy returns a bound on rᵀA⁻¹r, which is at least λ‖e‖². Cutting all edges
// but those along x only lowers A. On each row that remains, the flux q through
// the edges is the running sum of r, up to a constant, and the energy is the
// least Σ q² ÷ edge.
func (s *solve) energy(r []float64) float64 {
	l := s.top
	var edges []float64
	if l.variable != nil {
		edges = l.variable.Edges[x]
	}
	return l.total(func(_, k int) {
		l.sums[k] = 0
		for j := 1; j <= l.axes[y].m; j++ {
			var q, resistance, mean, squares float64
			p, w := l.number([3]int{0, j, k}), 1/l.axes[x].coupling
			here, next := l.at(p), l.at(p+1)
			for range l.axes[x].m + 1 {
				q += r[here]
				here, next = next, here+1
				if edges != nil {
					w = 1 / edges[here]
				}
				resistance, mean, squares = resistance+w, mean+q*w, squares+q*q*w
			}
			l.sums[k] += squares*(1+1e-9) - mean*(mean/resistance)
		}
	})
}

// accuracy returns the digits gained, or 0 if no gain is proved.
func (s *solve) accuracy() float64 {
	if ratio := s.size/s.bound - 1; ratio > 1 && finite.Is(ratio) {
		return math.Log10(ratio)
	}
	return 0
}

// done reports whether the target is met, or rounding bars the way to it.
func (s *solve) done() bool {
	return s.accuracy() >= s.target || s.bound <= s.floor()+s.allowed() && s.goal*s.size < 1.02*s.floor()
}
