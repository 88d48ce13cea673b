// Package pde solves elliptic equations on regular grids of any size, to the
// accuracy that the caller asks for: [Poisson] in two dimensions, and [Helmholtz],
// with variable coefficients, in three.
//
// Both use second-order finite differences. The grid u holds the boundary values
// on its edge and a guess inside, for which zeros will do. The guess is replaced
// with the solution.
//
// Accuracy is log₁₀ of the RMS error of the guess ÷ that of the result, both
// against the exact solution of the difference equations. Every call bounds its
// error from the residual, and goes on until the bound meets the target.
//
// The options are [palgo.Accuracy], [palgo.Workers], [palgo.Explain] and
// [palgo.Algorithm], with "multigrid", "direct", "cg", "sor" or "jacobi". Any
// other panics. Calls may run concurrently unless they share a u.
package pde

import (
	"context"

	"github.com/attune/attune/internal/algo/pde"
	"github.com/attune/attune/internal/algo/pde/solver"
	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/internal/run/record"
	"github.com/attune/attune/palgo"
)

// DefaultAccuracy is the target without [palgo.Accuracy]: seven digits.
const DefaultAccuracy = pde.DefaultAccuracy

// Errors wrap one of these or the context's, and name the place.
var (
	// ErrGrid reports grids that do not match, a side of fewer than 3 points, a
	// bad spacing, or Data of the wrong length.
	ErrGrid = solver.ErrGrid
	// ErrNotFinite reports a NaN or an infinity, or a solution that overflows.
	ErrNotFinite = solver.ErrNotFinite
	// ErrCoefficient reports a negative a, a b that is not positive, or
	// magnitudes that leave the range of a float64.
	ErrCoefficient = solver.ErrCoefficient
	// ErrAccuracy reports a negative target.
	ErrAccuracy = pde.ErrAccuracy
)

// A Result tells what a call reached.
type Result struct {
	// Accuracy is a lower bound on the digits gained. It is 0 if no gain could be
	// proved, in which case u is unchanged, and +Inf if the guess left no residual.
	Accuracy float64
	// Target is the accuracy asked for, and Met says whether it was reached.
	// Rounding can put a target out of reach, which is not an error.
	Target float64
	Met    bool
	// MaxRMSError is an upper bound on the RMS error of the result, in u's unit.
	MaxRMSError float64
	// Iterations counts the cycles, sweeps, steps or direct solutions.
	Iterations int
}

var family = &call.Family{
	Takes:      call.Workers | call.Algorithm | call.Explain | call.Accuracy,
	Algorithms: [][]string{solver.Algorithms},
}

// Poisson solves −∇²u = f.
//
// The spacings are u's; f must have the same, or 0. The edge of f is not read.
// After an error, and when ctx ends, u is as it was.
func Poisson(ctx context.Context, u, f Grid2D, opts ...palgo.Option) (Result, error) {
	return solve(ctx, "pde.Poisson", opts, solver.System{
		N: [3]int{u.NX, 1, u.NY},
		H: [3]float64{spacing(u.DX, u.NX), 0, spacing(u.DY, u.NY)},
		U: u.Data, F: f.Data,
	}, u.shape("u"), f.shape("f"))
}

// Helmholtz solves a·u − ∇·(b∇u) = f, where a ≥ 0 and b > 0. That is the definite
// equation of diffusion and screening, and not the indefinite one of waves. Two
// neighbours are joined by the harmonic mean of their b, so b may jump.
//
// The spacings are u's; the other grids must have the same, or 0. The edges of f
// and a are not read. After an error, and when ctx ends, u is as it was.
func Helmholtz(ctx context.Context, u, f, a, b Grid3D, opts ...palgo.Option) (Result, error) {
	return solve(ctx, "pde.Helmholtz", opts, solver.System{
		N: [3]int{u.NX, u.NY, u.NZ},
		H: [3]float64{spacing(u.DX, u.NX), spacing(u.DY, u.NY), spacing(u.DZ, u.NZ)},
		U: u.Data, F: f.Data, A: a.Data, B: b.Data,
	}, u.shape("u"), f.shape("f"), a.shape("a"), b.shape("b"))
}

func solve(ctx context.Context, function string, opts []palgo.Option, system solver.System, grids ...shape) (Result, error) {
	c := pde.Call{System: system, Options: call.Resolve(function, family, opts)}
	if err := check(grids...); err != nil {
		return Result{}, err
	}
	if record.On() {
		defer record.Slice[float64](function, c.Problem().Name, c.Unknowns(), 0, &c.Options).End()
	}
	out, err := c.Solve(ctx, nil)
	if err != nil {
		return Result{}, err
	}
	return Result{
		Accuracy: out.Accuracy, Target: c.Target(), Met: out.Accuracy >= c.Target(),
		MaxRMSError: out.Error, Iterations: out.Iterations,
	}, nil
}
