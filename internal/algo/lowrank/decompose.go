package lowrank

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/attune/attune/internal/algo/gemm"
	"github.com/attune/attune/internal/algo/vec"
)

// A decomposition is A ≈ (turn·q)ᵀ·(turn·b), where the rows of turn are orthonormal
// and those of turn·b orthogonal. A q without rows is the identity. Without a turn,
// q and b are the singular vectors themselves.
type decomposition struct {
	q, b, turn Matrix
	// flip says whether b is stored transposed.
	flip gemm.Transpose
	// values holds the squared singular values, falling, and rest the error with
	// all of them.
	values []float64
	rest   float64
	// squared says that the values come from b·bᵀ, which blurs the small ones.
	squared bool
}

// whole decomposes all of A.
func (j *job) whole() decomposition { return j.decompose(Matrix{}, j.a, j.flip, 0) }

// decompose finds the singular values of the projection op(b) = q·A. They come from
// b·bᵀ, unless the result depends on some that squaring would drown. If the job
// is cancelled, the result is of no use.
func (j *job) decompose(q, b Matrix, flip gemm.Transpose, rest float64) decomposition {
	n := b.Rows
	if flip == transposed {
		n = b.Cols
	}
	d := decomposition{q: q, b: b, flip: flip, rest: rest, turn: j.matrix(n, n), values: make([]float64, n)}
	vectors := j.matrix(n, n)
	defer j.free(vectors)
	j.multiply(d.turn, flip, b, transposed-flip, b)
	values, converged := j.eigen(d.turn, vectors)
	d.order(values, vectors)
	d.squared = converged && j.survivesSquaring(d)
	if d.squared || j.ctx.Err() != nil {
		return d
	}
	// With w an orthonormal basis of b's rows, L = b·wᵀ has b's singular values, and
	// making the rows of Lᵀ orthogonal leaves diag(σ)·turn. The blurred vectors give
	// a basis with which they nearly are.
	w := j.matrix(n, j.long())
	defer j.free(w)
	j.multiply(w, plain, d.turn, flip, b)
	j.orthonormalise(w, 0)
	j.multiply(vectors, plain, w, transposed-flip, b)
	d.order(j.jacobi(vectors), vectors)
	j.orthonormalise(d.turn, 0)
	return d
}

// survivesSquaring reports whether the values of b·bᵀ are exact enough for the
// result. With a target, an error far below it need not be the least.
func (j *job) survivesSquaring(d decomposition) bool {
	small, v := cancelled*j.total, j.cut(d.values, d.rest)
	return (j.exactRank && v.error > small || j.allowed > small) &&
		(v.rank == 0 || d.values[v.rank-1] > small/float64(len(d.values)))
}

// order takes in values and their vectors, the greatest first.
func (d *decomposition) order(values []float64, vectors Matrix) {
	order := make([]int, len(values))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(values[b], values[a]) })
	for i, from := range order {
		d.values[i] = values[from]
		copy(row(d.turn, i), row(vectors, from))
	}
}

// rightVectors returns the first rows of turn·b, made orthonormal.
func (j *job) rightVectors(d decomposition, rank int) Matrix {
	right := j.matrix(rank, j.long())
	j.multiply(right, plain, rows(d.turn, 0, rank), d.flip, d.b)
	// Rounding bends only those with small values.
	i := 0
	for ; i < rank && d.values[i] > 1e-3*d.values[0]; i++ {
		vec.Scale(row(right, i), 1/math.Sqrt(vec.Dot(row(right, i), row(right, i))))
	}
	j.orthonormalise(right, i)
	return right
}

// factors returns the first singular vectors on the shorter and the longer side.
func (j *job) factors(d decomposition, rank int) (left, right Matrix) {
	switch {
	case d.turn.Rows == 0:
		return rows(d.q, 0, rank), rows(d.b, 0, rank)
	case d.q.Rows == 0:
		return rows(d.turn, 0, rank), j.rightVectors(d, rank)
	}
	left = j.matrix(rank, j.short())
	j.multiply(left, plain, rows(d.turn, 0, rank), plain, d.q)
	return left, j.rightVectors(d, rank)
}

// result cuts a decomposition, and brings it into the caller's form.
func (j *job) result(d decomposition) (Result, error) {
	v := j.cut(d.values, d.rest)
	left, right := j.factors(d, v.rank)
	r := Result{U: transpose(left), V: transpose(right), S: make([]float64, v.rank)}
	if j.flip == transposed {
		r.U, r.V = r.V, r.U
	}
	for i := range r.S {
		r.S[i] = math.Sqrt(d.values[i]) / j.scale
		if math.IsInf(r.S[i], 0) {
			return Result{}, fmt.Errorf("%w: a singular value is too large for a float64", ErrNotFinite)
		}
	}
	if v.rank > 0 && (v.error < 1e-20*j.total || d.squared && v.error <= cancelled*j.total) {
		// Rounding in the factors or the values counts, so the error is measured.
		for i := range r.S {
			vec.Scale(row(right, i), r.S[i]*j.scale)
		}
		v.error = j.remainder(left, right)
	}
	r.Error, r.Accuracy = math.Sqrt(v.error/float64(j.a.Rows)/float64(j.a.Cols))/j.scale, math.Inf(1)
	if v.error > 0 {
		r.Accuracy = max(0, math.Log10(j.total/v.error)/2)
	}
	if err := j.ctx.Err(); err != nil {
		return Result{}, err
	}
	return r, nil
}

// transpose returns mᵀ in memory of its own.
func transpose(m Matrix) Matrix {
	t := Matrix{Rows: m.Cols, Cols: m.Rows, Stride: m.Rows, Data: make([]float64, m.Rows*m.Cols)}
	const tile = 64
	for lo := 0; lo < m.Cols; lo += tile {
		for i := range m.Rows {
			for k, v := range row(m, i)[lo:min(lo+tile, m.Cols)] {
				t.Data[(lo+k)*t.Stride+i] = v
			}
		}
	}
	return t
}
