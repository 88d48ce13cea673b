package lowrank

import "math"

// subspace is randomised subspace iteration (Halko, Martinsson and Tropp, 2011).
// While the basis is too small for the target it grows by random rows, and once it
// is large enough it shrinks to the rank and a few more.
func subspace(j *job) decomposition {
	size := j.most
	if !j.exactRank {
		size = min(size, j.plan.rank)
	}
	size = j.oversampled(size)
	var d decomposition
	q, b, w := Matrix{Cols: j.a.Rows}, Matrix{Cols: j.a.Cols}, Matrix{Cols: j.a.Cols}
	for kept := 0; j.ctx.Err() == nil; {
		q, b, w = j.resize(q, size), j.resize(b, size), j.resize(w, size)
		j.randomise(rows(w, kept, size))
		if size == j.short() && j.a.Cols <= j.a.Rows {
			j.orthonormalise(w, kept) // this is the only step, so it must lose nothing
		}
		j.multiply(q, plain, w, transposed, j.a)
		j.orthonormalise(q, 0)
		j.multiply(b, plain, q, plain, j.a)
		copy(w.Data, b.Data[:size*b.Cols])
		j.orthonormalise(w, 0)
		kept = size

		rest := j.rest(q, b)
		if rest > j.allowed && size < j.oversampled(j.most) {
			size = j.oversampled(min(j.most, j.grown(b, rest)))
			continue
		}
		j.free(d.turnLeft, d.turnRight)
		d = j.decompose(q, b, w, rest)
		v, settled := j.settled(d)
		if settled {
			break
		}
		size = min(size, j.oversampled(v.rank))
		kept = size
		j.multiply(rows(b, 0, size), plain, rows(d.turnRight, 0, size), plain, w)
		b, w = w, b
	}
	return d
}

// oversampled returns the size of the basis for a rank. One that is nearly whole is
// made so, since a whole one needs no iteration.
func (j *job) oversampled(rank int) int {
	size := rank + max(j.plan.oversample, rank*j.plan.oversample/64)
	if 100*size >= j.plan.whole*j.short() {
		return j.short()
	}
	return size
}

// grown guesses the rank that meets the target, as if the error went on falling at
// the rate that the later rows of the projection b show.
func (j *job) grown(b Matrix, rest float64) int {
	size, later := float64(b.Rows), rows(b, b.Rows/2, b.Rows)
	rate := math.Log1p(j.squares(later)/rest) / float64(later.Rows)
	guess := size + math.Log(rest/j.allowed)/rate
	if !(guess < 6*size) {
		guess = 6 * size
	}
	return int(max(guess, 1.25*size))
}
