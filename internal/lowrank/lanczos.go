package lowrank

// lanczos is block Golub-Kahan-Lanczos bidiagonalisation with full
// reorthogonalisation. It keeps every block, and so needs fewer products with A
// than subspace iteration, for a larger projection.
//
// A block finds only as many copies of a repeated singular value as it has rows.
// Where the rank is given, and no target shows what is missing, it has that many.
func lanczos(j *job) decomposition {
	block := j.plan.block
	if j.capped {
		block = max(block, j.most)
	}
	var d decomposition
	q, b, w := Matrix{Cols: j.a.Rows}, Matrix{Cols: j.a.Cols}, Matrix{Cols: j.a.Cols}
	start := j.matrix(min(block, j.short()), j.a.Cols)
	j.randomise(start)
	for due := 0; j.ctx.Err() == nil; {
		lo, hi := q.Rows, min(q.Rows+block, j.short())
		q, b, w = j.resize(q, hi), j.resize(b, hi), j.resize(w, hi)
		if lo > 0 {
			start = rows(w, lo-block, hi-block)
		}
		j.multiply(rows(q, lo, hi), plain, start, transposed, j.a)
		j.orthonormalise(q, lo)
		j.multiply(rows(b, lo, hi), plain, rows(q, lo, hi), plain, j.a)
		copy(w.Data[lo*w.Cols:], b.Data[lo*b.Cols:hi*b.Cols])
		j.orthonormalise(w, lo)
		if hi < due && hi < j.short() {
			continue
		}
		rest := j.rest(q, b)
		if hi == j.short() && j.a.Rows > hi && rest > max(j.allowed, 1e-28*j.total) {
			// New directions that rounding gave to q lie outside the range of A.
			j.multiply(q, plain, w, transposed, j.a)
			j.orthonormalise(q, 0)
			j.multiply(b, plain, q, plain, j.a)
			rest = j.rest(q, b)
		}
		if rest > j.allowed && hi < j.most {
			due = hi + hi/8
			continue
		}
		j.free(d.turnLeft, d.turnRight)
		d = j.decompose(q, b, w, rest)
		if _, settled := j.settled(d); settled {
			break
		}
		due = hi + max(2, hi/3)
	}
	return d
}
