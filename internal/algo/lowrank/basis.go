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

// maxSteps is far beyond the twenty or so that the flattest spectra take. It ends
// an iteration that rounding keeps from its target.
const maxSteps = 100

// iterate finds a basis, and improves it until its decomposition settles. improve
// is given the rank that is wanted so far, and returns false to give up. All of A is
// then decomposed instead.
func (j *job) iterate(improve func(s *basis, d *decomposition, rank int) bool) decomposition {
	s := &basis{job: j, q: Matrix{Cols: j.short()}, b: Matrix{Cols: j.long()}, rest: j.total}
	var before *decomposition
	ok := s.find()
	for step := 0; ok && step < maxSteps && j.ctx.Err() == nil; step++ {
		d := j.decompose(s.q, s.b, plain, s.rest)
		if j.ctx.Err() != nil || j.settled(&d, before) {
			return d
		}
		ok = improve(s, &d, j.cut(d.values, d.rest).rank)
		j.free(d.turn)
		before = &d
	}
	if j.ctx.Err() != nil {
		return decomposition{}
	}
	return j.whole()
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
	s.rest = s.total - s.squares(s.b)
	if s.rest <= cancelled*s.total {
		s.rest = s.remainder(s.q, s.b)
	}
}

// find grows the basis until it meets the target or has the greatest rank. It gives
// up, and returns false, when decomposing all of A has become cheaper.
func (s *basis) find() bool {
	// A first basis for a target is worth trying if one step with it would do: it
	// costs little if it fails.
	size, steps := oversampled(min(s.most, s.plan.rank)), 1.0
	if s.exactRank {
		size, steps = oversampled(s.most), s.plan.steps
	}
	for ; s.ctx.Err() == nil && !s.tooLarge(size, steps); steps = s.plan.steps {
		s.extend(size - s.q.Rows)
		if s.rest <= s.allowed || size >= oversampled(s.most) {
			return true
		}
		least, likely := s.needed()
		size = oversampled(min(s.most, likely))
		if s.tooLarge(size, s.plan.steps) {
			// A guess from a few rows is too rough to give up on. More rows cost
			// little beside the whole, and tell more.
			size = oversampled(min(s.most, least))
		}
	}
	return false
}

// oversampled returns the size of the basis for a rank, in whole tiles of a product.
// It is no parameter: more rows are slower, and fewer take the result further from
// the best, which a search for speed cannot see.
func oversampled(rank int) int { return (rank + rank/8 + 1 + 3) &^ 3 }

// needed guesses the rank that meets the target from the later half of the rows.
// The least assumes that every further row gains as much as they did. The likely one
// takes the error to go on falling at their rate, which tells little of the far future.
func (s *basis) needed() (least, likely int) {
	size, later := float64(s.b.Rows), rows(s.b, s.b.Rows/2, s.b.Rows)
	gain, count := s.squares(later), float64(later.Rows)
	linear := size + count*(s.rest-s.allowed)/gain
	steady := size + count*math.Log(s.rest/s.allowed)/math.Log1p(gain/s.rest)
	rank := func(guess float64) int {
		if guess < float64(s.short()) {
			return int(math.Ceil(guess))
		}
		return s.short()
	}
	return rank(min(steady, max(1.25*size, linear))), rank(min(steady, max(4*size, linear)))
}

// tooLarge reports whether so many steps with a basis of this size cost more
// than decomposing all of A. Costs are counted in a product's multiply-adds. A step
// also makes a dozen calls, which on a small matrix take longer than their work.
func (j *job) tooLarge(size int, steps float64) bool {
	const calls = 60_000
	eigen := func(n float64) float64 { return n * n * (8*n + 1500) }
	l, short, long := float64(size), float64(j.short()), float64(j.long())
	step := calls + 2*long*short*l + (long+8*short)*l*l + eigen(l)
	return size >= j.short() || steps*step >= long*short*short+eigen(short)
}
