// Package lowrank approximates a matrix by its leading singular values and
// vectors, as principal components, compression and denoising need. [Truncate]
// takes a rank, and [Approximate] finds the rank for an accuracy.
//
// Accuracy is log₁₀ of RMS(A) ÷ RMS(A − result). Every call knows its error, and
// goes on until it meets the target. The random numbers are the same in every call.
//
// The options are [palgo.Accuracy], [palgo.Workers], [palgo.Explain] and
// [palgo.Algorithm], with "subspace", "lanczos" or "svd". Any other panics. A call
// does not change its matrix, and calls may run concurrently.
package lowrank

import (
	"context"

	"github.com/attune/attune/internal/algo/lowrank"
	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/internal/run/record"
	"github.com/attune/attune/palgo"
)

// DefaultAccuracy is the target of [Approximate] without [palgo.Accuracy]: an error
// of a fifth of the matrix.
const DefaultAccuracy = lowrank.DefaultAccuracy

// Errors wrap one of these or the context's, and name the place.
var (
	// ErrShape reports a negative size, a short stride or too little data.
	ErrShape = lowrank.ErrShape
	// ErrNotFinite reports a NaN or an infinity, or a singular value that overflows.
	ErrNotFinite = lowrank.ErrNotFinite
	// ErrRank reports a rank that is negative, or above the shorter side.
	ErrRank = lowrank.ErrRank
	// ErrAccuracy reports a negative target.
	ErrAccuracy = lowrank.ErrAccuracy
)

// A Result is the approximation U·diag(S)·Vᵀ, whose rank is len(S).
type Result struct {
	// U has a row for each row of the matrix, and V one for each column. The
	// columns of both are orthonormal.
	U, V palgo.Matrix[float64]
	// S holds the singular values of the approximation, from the greatest down.
	// None is above the matrix's own.
	S []float64
	// RMSError is RMS(A − result), and Accuracy the same in digits: +Inf if there
	// is no error.
	RMSError, Accuracy float64
	// Target is the accuracy asked for, or 0, and Met says whether it was reached.
	// The rank or rounding can put a target out of reach, which is not an error.
	Target float64
	Met    bool
}

// Matrix multiplies the factors out.
func (r Result) Matrix() palgo.Matrix[float64] {
	scaled := palgo.Matrix[float64]{Rows: r.U.Rows, Cols: len(r.S), Stride: len(r.S), Data: make([]float64, r.U.Rows*len(r.S))}
	for i := range scaled.Rows {
		for k, s := range r.S {
			scaled.Data[i*scaled.Stride+k] = s * r.U.Data[i*r.U.Stride+k]
		}
	}
	a := palgo.Matrix[float64]{Rows: r.U.Rows, Cols: r.V.Rows, Stride: r.V.Rows, Data: make([]float64, r.U.Rows*r.V.Rows)}
	palgo.Gemm(palgo.NoTrans, palgo.Trans, 1, scaled, r.V, 0, a)
	return a
}

var family = &call.Family{
	Takes:      call.Workers | call.Algorithm | call.Explain | call.Accuracy,
	Algorithms: [][]string{lowrank.Algorithms},
}

// Approximate returns an approximation of a that meets the target, with close to
// the least rank that can. Targets up to 13 are within reach.
func Approximate(ctx context.Context, a palgo.Matrix[float64], opts ...palgo.Option) (Result, error) {
	return approximate(ctx, "lowrank.Approximate", opts, lowrank.Call{A: lowrank.Matrix(a)})
}

// Truncate returns an approximation of a with the given rank, and close to the
// least error for that rank. With [palgo.Accuracy] the rank is a limit: the result
// has a lower one if that meets the target.
func Truncate(ctx context.Context, a palgo.Matrix[float64], rank int, opts ...palgo.Option) (Result, error) {
	return approximate(ctx, "lowrank.Truncate", opts, lowrank.Call{A: lowrank.Matrix(a), Rank: rank, HasRank: true})
}

func approximate(ctx context.Context, function string, opts []palgo.Option, c lowrank.Call) (Result, error) {
	c.Options = call.Resolve(function, family, opts)
	if record.On() {
		defer record.Slice[float64](function, lowrank.Name, c.A.Rows*c.A.Cols, c.Rank, &c.Options).End()
	}
	r, err := c.Approximate(ctx, nil)
	if err != nil {
		return Result{}, err
	}
	target, _ := c.Target()
	return Result{
		U: palgo.Matrix[float64](r.U), V: palgo.Matrix[float64](r.V), S: r.S,
		RMSError: r.Error, Accuracy: r.Accuracy, Target: target, Met: r.Accuracy >= target,
	}, nil
}
