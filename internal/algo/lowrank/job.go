package lowrank

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/attune/attune/internal/algo/gemm"
	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/internal/run/parallel"
	"github.com/attune/attune/internal/run/scratch"
)

// A job is the state of one call. Errors and norms are squared Frobenius norms.
type job struct {
	ctx     context.Context
	plan    *Plan
	workers int
	// a is the caller's matrix times scale, and total is its norm.
	a            Matrix
	scale, total float64
	// flip is what puts the shorter side of a first.
	flip gemm.Transpose
	// allowed is the error that meets the target, or negative without one.
	allowed float64
	// most is the greatest rank, and exactRank says that no lower one will do.
	most      int
	exactRank bool

	random   rand.PCG
	borrowed []scratch.Buffer[float64]
}

func (j *job) short() int { return min(j.a.Rows, j.a.Cols) }
func (j *job) long() int  { return max(j.a.Rows, j.a.Cols) }

// matrix returns one with arbitrary elements, which lasts until it is freed or the
// job ends.
func (j *job) matrix(rows, cols int) Matrix {
	b := scratch.Get[float64](max(1, rows*cols))
	j.borrowed = append(j.borrowed, b)
	return Matrix{Rows: rows, Cols: cols, Stride: cols, Data: b.S}
}

// free gives back what matrix returned, or a view that starts where that does.
func (j *job) free(m Matrix) {
	i := slices.IndexFunc(j.borrowed, func(b scratch.Buffer[float64]) bool { return len(m.Data) > 0 && &b.S[0] == &m.Data[0] })
	if i >= 0 {
		j.borrowed[i].Release()
		j.borrowed = slices.Delete(j.borrowed, i, i+1)
	}
}

func (j *job) release() {
	for _, b := range j.borrowed {
		b.Release()
	}
}

// resize returns m with so many rows, of which the first are as they were.
func (j *job) resize(m Matrix, n int) Matrix {
	if n*m.Cols > len(m.Data) {
		larger := j.matrix(min(j.short(), max(n, 2*m.Rows)), m.Cols)
		copy(larger.Data, m.Data[:m.Rows*m.Cols])
		j.free(m)
		m = larger
	}
	m.Rows = n
	return m
}

func row(m Matrix, i int) []float64 { return m.Data[i*m.Stride:][:m.Cols] }

// rows returns a view of the rows from lo up to hi.
func rows(m Matrix, lo, hi int) Matrix {
	return Matrix{Rows: hi - lo, Cols: m.Cols, Stride: m.Stride, Data: m.Data[min(lo*m.Stride, len(m.Data)):]}
}

// The transpositions.
const (
	plain      = gemm.NoTrans
	transposed = gemm.Trans
)

// multiply sets c to op(a)·op(b).
func (j *job) multiply(c Matrix, ta gemm.Transpose, a Matrix, tb gemm.Transpose, b Matrix) {
	gemm.Gemm(ta, tb, 1, &a, &b, 0, &c, &call.Options{Workers: j.workers, MaxScratch: call.Unlimited})
}

// subtract takes op(a)·b from c.
func (j *job) subtract(c Matrix, ta gemm.Transpose, a, b Matrix) {
	gemm.Gemm(ta, plain, -1, &a, &b, 1, &c, &call.Options{Workers: j.workers, MaxScratch: call.Unlimited})
}

// share runs tasks on the job's workers. It holds them for no longer, since
// products ask for their own.
func (j *job) share(tasks int, body func(task int)) {
	workers := parallel.Acquire(min(j.workers, tasks))
	defer parallel.Release(workers)
	parallel.For(workers, tasks, func(_, task int) { body(task) })
}

// randomise fills m with numbers between −1 and 1, the same in every call.
func (j *job) randomise(m Matrix) {
	for i := range m.Rows {
		x, bits := row(m, i), uint64(0)
		for k := range x {
			if k%4 == 0 {
				bits = j.random.Uint64()
			}
			x[k], bits = (float64(int16(bits))+0.5)/(1<<15), bits>>16
		}
	}
}

// remainder returns the norm of A − leftᵀ·right, band by band.
func (j *job) remainder(left, right Matrix) (sum float64) {
	if j.flip == transposed {
		left, right = right, left
	}
	band := j.matrix(min(j.a.Rows, max(64, 1<<16/j.a.Cols)), j.a.Cols)
	defer j.free(band)
	for lo := 0; lo < j.a.Rows && j.ctx.Err() == nil; lo += band.Rows {
		part := rows(band, 0, min(band.Rows, j.a.Rows-lo))
		for i := range part.Rows {
			copy(row(part, i), row(j.a, lo+i))
		}
		j.subtract(part, transposed, Matrix{Rows: left.Rows, Cols: part.Rows, Stride: left.Stride, Data: left.Data[lo:]}, right)
		sum += j.squares(part)
	}
	return sum
}

// cancelled is the share of A's norm below which a difference of norms has too few
// digits left.
const cancelled = 1e-9
