package solver

import "math"

// Algorithms names the entries of algorithms.
var Algorithms = []string{"multigrid", "direct", "cg", "sor", "jacobi"}

var algorithms = [...]struct {
	start func(*solve) method
	// sweeps estimates the work for so many digits, in passes over the grid. It is
	// infinite if the algorithm cannot run, and nil if it is always small.
	sweeps func(s *System, digits float64) float64
}{
	{multigrid, nil},
	{direct, directSweeps},
	{conjugateGradients, cgSweeps},
	{sor, sorSweeps},
	{jacobi, jacobiSweeps},
}

// Tiers is the number of levels with a shape of their own. The last one's goes
// for all below it.
const Tiers = 3

// A Plan is a configuration, ready to run.
type Plan struct {
	Algorithm int // an index into Algorithms
	// Grain is the least number of unknowns for a worker, or 0 for one worker.
	Grain int
	// Sweeps is the smoothing before and after each correction, and Cycles the
	// number of corrections in one visit: 1 makes a V, and 2 a W.
	Sweeps, Cycles [Tiers]int
	// Omega is the smoother's over-relaxation.
	Omega float64
	// Coarsest is the number of unknowns up to which a level is solved directly.
	Coarsest int
	// Accelerate makes the cycle a preconditioner of conjugate gradients.
	Accelerate bool
	// Diagonal preconditions the algorithm "cg" with the diagonal.
	Diagonal bool
}

// rescue returns the plan that takes over from one that stalls.
func rescue(p *Plan) *Plan {
	return &Plan{Grain: p.Grain, Sweeps: [Tiers]int{2, 2, 2}, Cycles: [Tiers]int{1, 1, 1}, Omega: 1, Coarsest: 32, Accelerate: true}
}

// Workers returns how many of the allotted workers the plan wants.
func (p *Plan) Workers(s *System, allotted int) int {
	if p.Grain == 0 {
		return 1
	}
	return max(1, min(allotted, s.Unknowns()/p.Grain))
}

// maxSweeps is several times the work of multigrid.
const maxSweeps = 400

// Applies reports whether the plan can run. Unless the caller insists, it must
// also end in a time proportional to the grid, whatever a predictor believes.
func (p *Plan) Applies(s *System, target float64, insist bool) bool {
	estimate := algorithms[p.Algorithm].sweeps
	if estimate == nil {
		return true
	}
	sweeps := estimate(s, min(target, 16)+1)
	return sweeps <= maxSweeps || insist && !math.IsInf(sweeps, 1)
}
