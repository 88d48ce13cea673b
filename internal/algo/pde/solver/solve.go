package solver

import (
	"context"
	"math"

	"github.com/attune/attune/internal/run/parallel"
	"github.com/attune/attune/internal/run/scratch"
)

// An Outcome tells what a solve reached.
type Outcome struct {
	// Accuracy is a lower bound on log₁₀ of the reduction in error.
	Accuracy float64
	// Error is an upper bound on the RMS error.
	Error      float64
	Iterations int
	Workers    int
	// Rescue names the method that finished for a plan that stalled, if any.
	Rescue string
}

// A method improves the finest level's u.
type method struct {
	// step returns the norm of the residual, which it leaves in the level's r.
	step func() float64
	// iterations is the number that one step makes.
	iterations int
	// patience is the number of steps in which the residual must halve.
	patience int
	// drifts says that r is updated, not computed, and may part from the truth.
	drifts bool
}

// A solve is the state of one call.
type solve struct {
	*System
	bounds
	ctx      context.Context
	plan     *Plan
	workers  int
	top      *level
	rooms    []room
	borrowed []scratch.Buffer[float64]
	// scale is a power of two by which the data were multiplied.
	scale      float64
	iterations int
}

// A room is a worker's scratch.
type room struct {
	sheet, line plane
	row         []float64
}

// Solve improves s.U by the plan, on at most so many workers, until the error has
// fallen by the target number of digits or falls no further. After an error, s.U
// is as it was.
func Solve(ctx context.Context, system *System, plan *Plan, target float64, workers int) (Outcome, error) {
	s := newSolve(ctx, system, plan, workers)
	defer s.release()
	initial, err := s.load()
	if err != nil {
		return Outcome{}, err
	}
	// At a contrast beyond any of b, the squares of a residual that matters can vanish.
	if initial == 0 && s.lambda > 1e-20/maxContrast {
		return Outcome{Accuracy: math.Inf(1), Error: s.rms(s.loadError), Workers: s.workers}, nil
	}
	s.startBounds(initial, target)
	out := Outcome{Workers: s.workers}
	var solution []float64
	if target > 0 {
		out.Rescue = s.converge()
		if ctx.Err() == nil && s.needsNetwork() {
			out.Rescue, solution = "elimination", s.refineNetwork()
		}
	}
	if err := ctx.Err(); err != nil {
		return Outcome{}, err
	}
	out.Accuracy, out.Error, out.Iterations = s.accuracy(), s.rms(s.bound), s.iterations
	switch {
	case out.Accuracy == 0:
		out.Error = s.rms(s.initialError)
	case solution != nil:
		copy(s.U, solution)
	case (s.size+s.guess)/s.scale > math.MaxFloat64 && s.overflows():
		return Outcome{}, errOverflow
	default:
		s.store()
	}
	return out, nil
}

// converge runs the plan and, if that stalls, accelerated multigrid, which it then names.
func (s *solve) converge() (rescuer string) {
	m := algorithms[s.plan.Algorithm].Code(s)
	if s.plan.Patience > 0 {
		m.patience = min(m.patience, 1+(s.plan.Patience-1)/m.iterations)
	}
	s.iterate(m)
	for before := math.Inf(1); !s.done() && s.norm < before/2 && s.ctx.Err() == nil; {
		before, rescuer = s.norm, "multigrid"
		s.plan = rescue(s.plan)
		s.iterate(multigrid(s))
	}
	return rescuer
}

// rms returns the RMS, in the caller's unit, of a vector with this norm.
func (s *solve) rms(norm float64) float64 { return norm / math.Sqrt(float64(s.Unknowns())) / s.scale }

func newSolve(ctx context.Context, system *System, plan *Plan, workers int) *solve {
	s := &solve{System: system, ctx: ctx, plan: plan, workers: parallel.Acquire(plan.Workers(system, workers))}
	parallel.Summon(s.workers)
	var axes [3]axis
	for d, m := range system.Interior() {
		axes[d] = axis{m: m, theta: 1, coupling: system.coupling[d]}
	}
	s.top = s.newLevel(axes)
	sheet, line := s.top.slice/2+8, axes[x].m/2+8
	s.rooms = make([]room, s.workers)
	for i := range s.rooms {
		b := s.borrow(2*sheet + 4*line)
		rest := b[2*sheet:]
		s.rooms[i] = room{plane{b[:sheet], b[sheet : 2*sheet]}, plane{rest[:line], rest[line : 2*line]}, rest[2*line:]}
	}
	return s
}

// borrow returns n arbitrary numbers, which last until the solve ends.
func (s *solve) borrow(n int) []float64 {
	b := scratch.Get[float64](n)
	s.borrowed = append(s.borrowed, b)
	return b.S
}

// vector returns a zero vector of the finest level.
func (s *solve) vector() []float64 {
	v := s.borrow(2 * s.top.half)
	parallel.Chunks(s.workers, len(v), 1<<16, func(lo, hi int) { clear(v[lo:hi]) })
	return v
}

// giveBack releases all that was borrowed but the first so many.
func (s *solve) giveBack(keep int) {
	for _, b := range s.borrowed[keep:] {
		b.Release()
	}
	s.borrowed = s.borrowed[:keep]
}

func (s *solve) release() {
	s.giveBack(0)
	parallel.Release(s.workers)
}

// iterate steps m until the solve is done or m stalls, and leaves the bounds up
// to date.
func (s *solve) iterate(m method) {
	best, idle := math.Inf(1), 0
	for s.ctx.Err() == nil {
		norm := m.step()
		s.iterations += m.iterations
		idle++
		if norm < best/2 {
			best, idle = norm, 0
		}
		stalled := idle >= m.patience || !(norm > 0)
		if !stalled && !s.promising(norm) {
			continue
		}
		s.certify(norm, m.drifts, stalled)
		if stalled || s.done() || s.norm > 4*norm {
			return
		}
	}
}

// overflows reports whether the sum of the guess and the correction might.
func (s *solve) overflows() bool {
	correction := 0.0
	for k := 1; k <= s.top.axes[z].m; k++ {
		for _, part := range s.top.plane(s.top.u, k) {
			correction = largest(part, correction)
		}
	}
	return largest(s.U, 0)+correction/s.scale > math.MaxFloat64
}
