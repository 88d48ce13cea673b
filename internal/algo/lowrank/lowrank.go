// Package lowrank approximates a matrix by a truncated singular value
// decomposition. It checks a call, asks the predictor for a plan, and runs it.
//
// The iterative algorithms build an orthonormal basis Q and the projection
// B = Q·A. What B lacks of A's norm is the error, so it is known at every step.
// Vectors are rows throughout.
package lowrank

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/attune/attune/internal/algo/gemm"
	"github.com/attune/attune/internal/algo/sample"
	"github.com/attune/attune/internal/algo/vec"
	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/internal/run/finite"
	"github.com/attune/attune/internal/run/parallel"
)

const (
	// DefaultAccuracy is the target of a call that names neither it nor a rank.
	DefaultAccuracy = 0.7
	// maxAccuracy is what rounding leaves of a higher target.
	maxAccuracy = 14
)

// The errors, which palgo/lowrank documents.
var (
	ErrShape     = errors.New("lowrank: invalid shape")
	ErrNotFinite = errors.New("lowrank: not a finite number")
	ErrRank      = errors.New("lowrank: invalid rank")
	ErrAccuracy  = errors.New("lowrank: invalid accuracy")
)

// A Matrix is row-major.
type Matrix = gemm.Matrix[float64]

// A Call is a matrix, and what is asked of its approximation.
type Call struct {
	A Matrix
	// Rank is the greatest rank, if HasRank.
	Rank    int
	HasRank bool
	Options call.Options
}

// A Result is A ≈ U·diag(S)·Vᵀ.
type Result struct {
	U, V Matrix
	S    []float64
	// Error is RMS(A − result), and Accuracy log₁₀ of RMS(A) ÷ Error.
	Error, Accuracy float64
}

// Target returns the accuracy asked for, and false if only a rank was.
func (c *Call) Target() (float64, bool) {
	switch {
	case c.Options.HasAccuracy:
		return c.Options.Accuracy, true
	case c.HasRank:
		return 0, false
	}
	return DefaultAccuracy, true
}

func (c *Call) short() int { return min(c.A.Rows, c.A.Cols) }

func (c *Call) check() error {
	a := &c.A
	switch target, _ := c.Target(); {
	case a.Rows < 0 || a.Cols < 0:
		return fmt.Errorf("%w: it is %d×%d", ErrShape, a.Rows, a.Cols)
	case c.short() > 0 && a.Stride < a.Cols:
		return fmt.Errorf("%w: its stride %d is less than its %d columns", ErrShape, a.Stride, a.Cols)
	case c.short() > 0 && (len(a.Data) < a.Cols || (len(a.Data)-a.Cols)/a.Stride < a.Rows-1):
		return fmt.Errorf("%w: %d values are too few for %d×%d with stride %d", ErrShape, len(a.Data), a.Rows, a.Cols, a.Stride)
	case c.HasRank && (c.Rank < 0 || c.Rank > c.short()):
		return fmt.Errorf("%w: %d is not between 0 and %d, for a matrix of %d×%d", ErrRank, c.Rank, c.short(), a.Rows, a.Cols)
	case target < 0:
		return fmt.Errorf("%w: %v digits is negative", ErrAccuracy, target)
	}
	return nil
}

// Approximate runs the fixed plan or, if that is nil, the predictor's first
// choice that applies.
func (c *Call) Approximate(ctx context.Context, fixed *Plan) (Result, error) {
	if err := c.check(); err != nil {
		return Result{}, err
	}
	if err := ctx.Err(); err != nil {
		return Result{}, err
	}
	o, plan := &c.Options, fixed
	if c.short() == 0 {
		o.Exit(Name, "empty")
		return Result{U: Matrix{Rows: c.A.Rows}, V: Matrix{Rows: c.A.Cols}, Accuracy: math.Inf(1)}, nil
	}
	if plan == nil {
		plan = Problem.Choose(c, o, func(p *Plan) bool { return p.Applies(c) || Algorithms[p.algorithm] == o.Algorithm })
	}
	j := &job{ctx: ctx, plan: plan, a: c.A, scale: 1, most: c.short(), workers: 1, random: sample.Generator()}
	defer j.release()
	if plan.many {
		j.workers = parallel.Allot(o.Workers, parallel.Procs())
	}
	if o.Explain != nil {
		o.Explain.Workers = j.workers
	}
	if err := j.survey(); err != nil {
		return Result{}, err
	}
	if c.HasRank {
		j.most = c.Rank
	}
	if c.A.Rows > c.A.Cols {
		j.flip = transposed
	}
	target, hasTarget := c.Target()
	j.exactRank, j.allowed = !hasTarget, -1
	if hasTarget {
		// The margin covers rounding, in the error itself and in the factors.
		share := math.Pow(10, -min(target, maxAccuracy))
		share -= min(1, target) * (1e-5*share + 5e-15)
		j.allowed = j.total * share * share
	}
	d := decomposition{rest: j.total, q: Matrix{Cols: j.short()}, b: Matrix{Cols: j.long()}}
	if j.most > 0 && j.total > j.allowed {
		d = algorithms[plan.algorithm].Code(j)
	}
	if err := ctx.Err(); err != nil {
		return Result{}, err
	}
	return j.result(d)
}

// survey finds the squared norm of A, and scales a copy if squares would leave the
// range of a float64.
func (j *job) survey() error {
	j.total = j.squares(j.a)
	if j.total > 1e-100 && j.total < 1e100 {
		return nil
	}
	most := 0.0
	for i := range j.a.Rows {
		for k, v := range row(j.a, i) {
			if !finite.Is(v) {
				return fmt.Errorf("%w: row %d, column %d is %v", ErrNotFinite, i, k, v)
			}
			most = max(most, math.Abs(v))
		}
	}
	_, exponent := math.Frexp(most)
	j.scale = math.Ldexp(1, -max(exponent, -1000))
	scaled := j.matrix(j.a.Rows, j.a.Cols)
	for i := range j.a.Rows {
		vec.Add2(row(scaled, i), row(j.a, i), row(j.a, i), j.scale, 0)
	}
	j.a, j.total = scaled, j.squares(scaled)
	return nil
}

// squares returns the sum of the squares of a's elements.
func (j *job) squares(a Matrix) (sum float64) {
	parts := min(a.Rows, 1+a.Rows*a.Cols>>17)
	sums := make([]float64, parts)
	j.share(parts, func(part int) {
		lo, hi := parallel.Span(a.Rows, parts, part)
		for i := lo; i < hi; i++ {
			sums[part] += vec.Dot(row(a, i), row(a, i))
		}
	})
	for _, s := range sums {
		sum += s
	}
	return sum
}
