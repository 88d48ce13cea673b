package solver

import "github.com/attune/attune/internal/run/dispatch"

var algorithms = []dispatch.Algorithm[func(*solve) method]{
	{Name: "multigrid", Code: multigrid},
	{Name: "direct", Code: direct},
	{Name: "cg", Code: conjugateGradients},
	{Name: "sor", Code: sor},
	{Name: "jacobi", Code: jacobi},
}

// Algorithms holds the algorithms' names.
var Algorithms = dispatch.Names(algorithms)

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
	// Strip is the number of lines in a strip of Poisson's direct solver.
	Strip int
	// Patience is the number of sweeps or steps in which "cg", "sor" and "jacobi"
	// must halve the residual, or hand over to multigrid. That keeps the time in
	// proportion to the grid. With 0, they go on for as long as they converge.
	Patience int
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

// Applies reports whether the plan may run. A caller who insists on it is refused
// only for lack of memory.
func (p *Plan) Applies(s *System, insist bool) bool {
	return Algorithms[p.Algorithm] != "direct" || directApplies(s, insist)
}
