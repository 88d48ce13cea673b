package solver

import (
	"math"
	"slices"

	"github.com/attune/attune/internal/algo/vec"
)

// needsNetwork reports whether the coefficients, and not just rounding, may be what
// kept the solve from its target.
func (s *solve) needsNetwork() bool {
	if s.B == nil || s.accuracy() >= s.target {
		return false
	}
	highContrast := s.gap > 1000*s.lambda
	nearRounding := s.bound <= 1e-12*(s.guess+s.size)
	return !s.done() || highContrast && !nearRounding
}

// A refinement solves an equation of high contrast as a network. Each round takes the
// residual of the whole solution anew, so that it loses no digits to a rough guess,
// and bounds the error without dividing by the least eigenvalue.
type refinement struct {
	*solve
	factor *elimination
	tree   tree
	// r is the residual of U, and rounding bounds the error of each element.
	r, rounding []float64
	// z is room for a preconditioned residual.
	z []float64
	// loads is at most A·w, for a w of the norm barrier. It is made when needed.
	loads   []float64
	barrier float64
}

// refineNetwork returns the best solution that it can find, and updates the bounds.
// If it proves no more than they held, it returns nil and leaves them.
func (s *solve) refineNetwork() []float64 {
	const maxRounds = 8
	original, proved := s.System, s.accuracy()
	working := *original
	working.U = slices.Clone(original.U)
	inner := *s
	inner.System, inner.borrowed = &working, nil
	defer inner.giveBack(0)
	if proved > 0 {
		inner.store()
	}
	f := refinement{solve: &inner, factor: s.eliminate(), tree: s.strongestTree()}
	f.r, f.rounding, f.z = f.vector(), f.vector(), f.vector()
	f.loadResidual(original.U)
	f.centreScale()
	f.loadResidual(original.U)
	var best []float64
	share := s.goal
	for round, before := 0, math.Inf(1); round < maxRounds && s.ctx.Err() == nil; round++ {
		share /= 100
		f.invert(f.r, f.size, max(share, epsilon))
		f.store()
		f.loadResidual(original.U)
		f.bound = f.energyBound()
		if round > 0 && f.accuracy() < s.target {
			f.bound = min(f.bound, f.barrierBound())
		}
		if f.accuracy() > s.accuracy() {
			best = append(best[:0], working.U...)
			back := s.scale / f.scale
			s.size, s.bound = f.size*back, f.bound*back
		}
		if f.accuracy() >= s.target || !(f.bound < before/2) {
			break
		}
		before = f.bound
	}
	s.iterations = f.iterations
	return best
}

// loadResidual sets r and rounding, and size to the distance of U from the guess.
func (f *refinement) loadResidual(guess []float64) {
	l, u, squares := f.top, f.U, 0.0
	dy, dz := f.N[x], f.N[x]*f.N[y]
	steps := [6]int{-1, 1, -dy, dy, -dz, dz}
	for p, i := range f.points() {
		source, sink := f.F[i]*f.scale*f.unit, l.variable.Shift[l.at(p)]*(u[i]*f.scale)
		sum, magnitude := source-sink, math.Abs(source)+math.Abs(sink)
		for side, e := range l.links(p) {
			flow := e.weight * ((u[i+steps[side]] - u[i]) * f.scale)
			sum += flow
			magnitude += math.Abs(flow)
		}
		f.r[l.at(p)], f.rounding[l.at(p)] = sum, 24*epsilon*magnitude // in the weights too
		moved := (u[i] - guess[i]) * f.scale
		squares += moved * moved
	}
	f.size = math.Sqrt(squares)
}

// centreScale brings the solution to about 2²⁰⁰. Its squares are then in range, and
// so are those of residuals that are smaller by the contrast.
func (f *refinement) centreScale() {
	f.factor.solve(f.z, f.r)
	_, exponent := math.Frexp(largest(f.z, f.size))
	f.scale = min(math.Ldexp(f.scale, 200-exponent), 0x1p1000)
}

// invert sets the level's u to A⁻¹·load by conjugate gradients, to within about a
// share of its own norm or of size, whichever is greater.
func (f *refinement) invert(load []float64, size, share float64) {
	const patience = 50
	l := f.top
	defer f.giveBack(len(f.borrowed))
	copy(l.f, load)
	clear(l.u)
	var energy float64
	m := f.krylov(f.z, func() {
		f.factor.solve(f.z, l.r)
		energy = l.total(l.dot(f.z, l.r))
	})
	for best, idle := math.Inf(1), 0; idle < patience && f.ctx.Err() == nil; idle++ {
		norm := m.step()
		f.iterations++
		if !(norm > 0) || math.Sqrt(energy)/math.Sqrt(f.lambda) <= share*max(size, l.norm(l.u)) {
			return
		}
		if energy < best/2 {
			best, idle = energy, 0
		}
	}
}

// energyBound bounds the error by λ‖e‖² ≤ rᵀA⁻¹r. That suits islands of high b: what
// rounding leaves of the residual cancels within each.
func (f *refinement) energyBound() float64 {
	norm := func(r []float64) float64 {
		copy(f.top.r, r)
		return math.Sqrt(f.tree.energy(f.top.r)) / math.Sqrt(f.lambda)
	}
	return norm(f.r) + norm(f.rounding)
}

// barrierBound bounds the error by the maximum principle: if |r| ≤ A·w, then |e| ≤ w.
// That suits any contrast, as long as high b has a way to the ground.
func (f *refinement) barrierBound() float64 {
	l := f.top
	if f.loads == nil {
		f.loads = f.vector()
		for p := range f.points() {
			_, f.loads[l.at(p)] = l.conductances(p)
		}
		vec.Scale(f.loads, 0x1p200)
		f.invert(f.loads, 0, 1e-8)
		f.barrier = l.norm(l.u)
		l.pass(l.residual(l.r, l.f, l.u, 0))
		for p := range f.points() {
			i := l.at(p)
			_, diagonal := l.conductances(p)
			f.loads[i] = -l.r[i] - 48*epsilon*diagonal*math.Abs(l.u[i])
		}
	}
	most := 0.0
	for _, i := range f.factor.places {
		if !(f.loads[i] > 0) {
			return math.Inf(1)
		}
		most = max(most, (math.Abs(f.r[i])+f.rounding[i])/f.loads[i])
	}
	return most * f.barrier
}
