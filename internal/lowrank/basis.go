package lowrank

import "math"

// A basis is orthonormal rows q, as long as A's shorter side, and the projection
// b = q·A. Here and below, A stands for its transpose if it is tall.
type basis struct {
	*job
	q, b Matrix
	// rest is the error of the projection.
	rest float64
	// fresh is the first row of the latest block.
	fresh int
}

func (j *job) newBasis() *basis {
	return &basis{job: j, q: Matrix{Cols: j.short()}, b: Matrix{Cols: j.long()}, rest: j.total}
}

// extend adds n rows: the latest block times A·Aᵀ, and random ones times A.
func (s *basis) extend(n int) {
	old := s.b.Rows
	known := min(n, old-s.fresh)
	seeds := s.matrix(n, s.b.Cols)
	defer s.free(seeds)
	from := s.b
	if s.rest <= cancelled*s.total { // squaring A would drown what is left
		from = s.orthonormalCopy(s.b)
		defer s.free(from)
	}
	copy(seeds.Data, from.Data[s.fresh*from.Cols:][:known*from.Cols])
	s.randomise(rows(seeds, known, n))
	s.project(old, seeds)
}

// project makes the rows from lo on those that span seeds·Aᵀ.
func (s *basis) project(lo int, seeds Matrix) {
	hi := lo + seeds.Rows
	s.q, s.b, s.fresh = s.resize(s.q, hi), s.resize(s.b, hi), lo
	s.multiply(rows(s.q, lo, hi), plain, seeds, transposed-s.flip, s.a)
	s.orthonormalise(s.q, lo)
	s.multiply(rows(s.b, lo, hi), plain, rows(s.q, lo, hi), s.flip, s.a)
	if s.rest = s.total - s.squares(s.b); s.rest <= cancelled*s.total {
		s.rest = s.remainder(s.q, s.b)
	}
}

// find grows the basis until it meets the target or has the greatest rank. It gives
// up, and returns false, when decomposing all of A has become cheaper.
func (s *basis) find() bool {
	size := oversampled(min(s.most, s.plan.rank))
	if s.exactRank {
		size = oversampled(s.most)
	}
	for s.ctx.Err() == nil {
		if s.tooLarge(size) {
			return false
		}
		s.extend(size - s.q.Rows)
		if s.rest <= s.allowed || size >= oversampled(s.most) {
			return true
		}
		size = oversampled(min(s.most, s.needed()))
	}
	return false
}

// oversampled returns the size of the basis for a rank, in whole tiles of a product.
// It is no parameter: it decides how near the best the result comes, and a search
// for speed would only ever lower it.
func oversampled(rank int) int { return (rank + rank/8 + 1 + 3) &^ 3 }

// needed guesses the rank that meets the target from the later half of the rows.
// It takes the error to go on falling at their rate. That tells little of the far
// future, where it only assumes that no row will gain more than they did.
func (s *basis) needed() int {
	size, later := float64(s.b.Rows), rows(s.b, s.b.Rows/2, s.b.Rows)
	gain, count := s.squares(later), float64(later.Rows)
	steady := size + count*math.Log(s.rest/s.allowed)/math.Log1p(gain/s.rest)
	least := size + count*(s.rest-s.allowed)/gain
	if guess := min(steady, max(4*size, least)); guess < float64(s.short()) {
		return int(math.Ceil(guess))
	}
	return s.short()
}

// tooLarge reports whether the plan's steps with a basis of this size cost more
// than decomposing all of A. Costs are counted in a product's multiply-adds.
func (j *job) tooLarge(size int) bool {
	eigen := func(n float64) float64 { return n * n * (8*n + 1500) }
	l, short, long := float64(size), float64(j.short()), float64(j.long())
	return size >= j.short() || j.plan.steps*(2*long*short*l+(long+8*short)*l*l+eigen(l)) >= long*short*short+eigen(short)
}
