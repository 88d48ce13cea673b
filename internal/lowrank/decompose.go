package lowrank

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/attune/attune/internal/numeric/vec"
)

// A decomposition is A ≈ (turnLeft·left)ᵀ·diag(√values)·(turnRight·right). All four
// have orthonormal rows. A turn without rows stands for the identity.
type decomposition struct {
	left, right         Matrix
	turnLeft, turnRight Matrix
	// values holds the squared singular values, falling, and rest the error with
	// all of them.
	values []float64
	rest   float64
}

// decompose finds the singular values of the projection b = q·A, whose rows lie in
// the span of w's.
func (j *job) decompose(q, b, w Matrix, rest float64) decomposition {
	// With L = b·wᵀ, rotating the rows of [Lᵀ | I] leaves [Σ·turnLeft | turnRight].
	// L is triangular, and its columns are nearer to orthogonal than its rows.
	n := q.Rows
	work := j.matrix(n, 2*n)
	defer j.free(work)
	clear(work.Data)
	j.multiply(Matrix{Rows: n, Cols: n, Stride: 2 * n, Data: work.Data}, plain, w, transposed, b)
	order := make([]int, n)
	for i := range order {
		order[i], row(work, i)[n+i] = i, 1
	}
	norms := j.jacobi(work, n)
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(norms[b], norms[a]) })
	d := decomposition{left: q, right: w, turnLeft: j.matrix(n, n), turnRight: j.matrix(n, n), values: make([]float64, n), rest: rest}
	for i, from := range order {
		d.values[i] = norms[from]
		copy(row(d.turnLeft, i), row(work, from))
		copy(row(d.turnRight, i), row(work, from)[n:])
	}
	return d
}

// A verdict is the rank at which to cut a decomposition, and the error there.
type verdict struct {
	rank  int
	error float64
}

// cut returns the least rank that meets the target, or else the greatest.
func (j *job) cut(values []float64, rest float64) verdict {
	v := verdict{len(values), rest}
	for v.rank > j.most || v.rank > 0 && v.error+values[v.rank-1] <= j.allowed {
		v.rank--
		v.error += values[v.rank]
	}
	return v
}

// settled reports whether more iteration would gain little: no lower rank where
// the target is met, and else no lower error. It either proves that, or sees that
// the last step gained little.
//
// The proof is Ky Fan's inequality: at any rank, the best error is no less than
// that of the projection without its rest.
func (j *job) settled(d decomposition) (verdict, bool) {
	v, best, last := j.cut(d.values, d.rest), j.cut(d.values, 0), j.last
	j.last = &v
	switch {
	case len(d.values) == j.short():
		return v, true
	case v.error <= j.allowed:
		return v, v.rank <= best.rank+best.rank/20 || last != nil && last.error <= j.allowed && last.rank <= v.rank+v.rank/20 && last.gainedLittle(d, 0.1)
	case v.rank < j.most:
		return v, false
	}
	return v, d.rest <= max(0.04*v.error, 1e-28*j.total) && best.error > j.allowed ||
		last != nil && last.rank == v.rank && last.gainedLittle(d, 0.025) && j.outOfReach(v, *last)
}

// gainedLittle reports whether d's error at v's rank is within a share of v's.
func (v verdict) gainedLittle(d decomposition, share float64) bool {
	now := d.rest
	for _, value := range d.values[min(v.rank, len(d.values)):] {
		now += value
	}
	return v.error-now <= share*now
}

// outOfReach reports whether many more steps like the last would miss the target.
func (j *job) outOfReach(v, last verdict) bool { return v.error-10*(last.error-v.error) > j.allowed }

// result cuts a decomposition, and brings it into the caller's form.
func (j *job) result(d decomposition) (Result, error) {
	v := j.cut(d.values, d.rest)
	left, right := rows(d.left, 0, v.rank), rows(d.right, 0, v.rank)
	if d.turnLeft.Rows > 0 {
		turn := rows(d.turnLeft, 0, v.rank)
		j.orthonormalise(turn, 0) // its rows still have the lengths Σ, and some may be 0
		left, right = j.matrix(v.rank, j.a.Rows), j.matrix(v.rank, j.a.Cols)
		j.multiply(left, plain, turn, plain, d.left)
		j.multiply(right, plain, rows(d.turnRight, 0, v.rank), plain, d.right)
	}
	r := Result{U: transpose(left), V: transpose(right), S: make([]float64, v.rank)}
	for i := range r.S {
		if r.S[i] = math.Sqrt(d.values[i]) / j.scale; math.IsInf(r.S[i], 0) {
			return Result{}, fmt.Errorf("%w: a singular value is too large for a float64", ErrNotFinite)
		}
	}
	if v.rank > 0 && v.error < 1e-20*j.total { // rounding in the factors counts
		for i := range r.S {
			vec.Scale(row(right, i), r.S[i]*j.scale)
		}
		v.error = j.remainder(left, right)
	}
	r.Error, r.Accuracy = math.Sqrt(v.error/float64(j.a.Rows)/float64(j.a.Cols))/j.scale, math.Inf(1)
	if v.error > 0 {
		r.Accuracy = max(0, math.Log10(j.total/v.error)/2)
	}
	return r, j.ctx.Err()
}

// transpose returns mᵀ in memory of its own.
func transpose(m Matrix) Matrix {
	t := Matrix{Rows: m.Cols, Cols: m.Rows, Stride: m.Rows, Data: make([]float64, m.Rows*m.Cols)}
	for i := range m.Rows {
		for k, v := range row(m, i) {
			t.Data[k*t.Stride+i] = v
		}
	}
	return t
}
