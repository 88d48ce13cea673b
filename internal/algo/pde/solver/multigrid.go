package solver

import (
	"math"
	"slices"
)

// multigrid cycles through ever coarser grids. On its own, it joins the end of
// one cycle to the start of the next, so that each makes one pass over the finest
// grid, and the residual that is restricted is also the one that is checked.
func multigrid(s *solve) method {
	l := s.top
	if s.plan.Accelerate {
		z := s.vector()
		m := s.krylov(z, s.visit(l, 0, z, l.r, s.vector()))
		m.patience = 50
		return m
	}
	if l.unknowns() <= s.plan.Coarsest {
		return s.refine(s.factor(l).solve)
	}
	c := s.newCycle(l, 0, l.u, l.f, l.r)
	l.pass(c.down...)
	turn := slices.Concat(c.up, c.down, []stage{l.dot(l.r, l.r)})
	return method{iterations: 1, patience: 2, step: func() float64 {
		c.below()
		return math.Sqrt(l.total(turn...))
	}}
}

// A cycle is one level's part: what it does before the coarser ones, and after.
type cycle struct {
	down, up []stage
	below    func()
}

func (s *solve) newCycle(l *level, depth int, u, f, r []float64) cycle {
	if l.next == nil {
		s.coarsen(l)
	}
	smooth := l.sweeps(s.plan.Sweeps[min(depth, Tiers-1)], u, f, s.plan.Omega)
	return cycle{
		down:  slices.Concat(smooth, []stage{l.residual(r, f, u, 1), s.restrict(l, r)}),
		up:    slices.Concat([]stage{s.prolong(l, u)}, smooth),
		below: s.visit(l.next, depth+1, l.next.u, l.next.f, l.next.r),
	}
}

// visit returns the function that sets u to an approximation of A⁻¹·f.
func (s *solve) visit(l *level, depth int, u, f, r []float64) func() {
	if l.unknowns() <= s.plan.Coarsest {
		b := s.factor(l)
		return func() { b.solve(u, f) }
	}
	c := s.newCycle(l, depth, u, f, r)
	first := slices.Concat([]stage{func(_, k int) { l.zero(k, u) }}, c.down)
	turn, cycles := slices.Concat(c.up, c.down), s.plan.Cycles[min(depth, Tiers-1)]
	return func() {
		l.pass(first...)
		c.below()
		for range cycles - 1 {
			l.pass(turn...)
			c.below()
		}
		l.pass(c.up...)
	}
}
