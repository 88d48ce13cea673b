// Package pde dispatches elliptic equations: it checks a call, asks the predictor
// for a plan, and hands both to package solver.
package pde

import (
	"context"
	"errors"
	"fmt"

	"github.com/attune/attune/internal/algo/pde/solver"
	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/internal/run/parallel"
)

// DefaultAccuracy is the target of a call that names none.
const DefaultAccuracy = 7.0

// ErrAccuracy is the error for a negative target.
var ErrAccuracy = errors.New("pde: invalid accuracy")

// A Call is an equation, and what is asked of its solution.
type Call struct {
	solver.System
	Options call.Options
}

// Target returns the accuracy asked for.
func (c *Call) Target() float64 { return c.Options.Target(DefaultAccuracy) }

// Problem returns that of the equation.
func (c *Call) Problem() *Problem {
	if c.B != nil {
		return &Helmholtz
	}
	return &Poisson
}

// Solve solves the equation by the fixed plan or, if that is nil, by the
// predictor's first choice that applies. The sizes have been checked.
func (c *Call) Solve(ctx context.Context, fixed *solver.Plan) (solver.Outcome, error) {
	o, target := &c.Options, c.Target()
	if target < 0 {
		return solver.Outcome{}, fmt.Errorf("%w: %v digits is negative", ErrAccuracy, target)
	}
	if err := ctx.Err(); err != nil {
		return solver.Outcome{}, err
	}
	if err := c.Survey(); err != nil {
		return solver.Outcome{}, err
	}
	plan := fixed
	if plan == nil {
		insisted := func(p *solver.Plan) bool { return solver.Algorithms[p.Algorithm] == o.Algorithm }
		plan = c.Problem().Choose(c, o, func(p *solver.Plan) bool { return p.Applies(&c.System, insisted(p)) })
		if insisted(plan) {
			patient := *plan
			patient.Patience, plan = 0, &patient
		}
	}
	out, err := solver.Solve(ctx, &c.System, plan, target, parallel.Allot(o.Workers, parallel.Procs()))
	if o.Explain != nil && err == nil {
		o.Explain.Workers = out.Workers
		if out.Rescue != "" {
			o.Explain.Parameters = append(o.Explain.Parameters, call.Parameter{Name: "rescue", Value: out.Rescue})
		}
	}
	return out, err
}
