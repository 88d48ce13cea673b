package lowrank

// subspace is randomised subspace iteration. Once the basis is large enough, it is
// cut to the rank and a few rows more, and multiplied by A·Aᵀ until it settles.
// On a flat spectrum that takes hundreds of steps, so there Lanczos carries on.
func subspace(j *job) decomposition {
	const slowRate = 0.5
	flat := false
	return j.iterate(func(s *basis, d *decomposition, rank int) bool {
		flat = flat || rank > 0 && d.rate(rank-1, rank) > slowRate
		if flat {
			return s.addBlock(d, rank)
		}
		seeds := j.rightVectors(*d, min(s.q.Rows, oversampled(rank)))
		defer j.free(seeds)
		s.project(0, seeds)
		return true
	})
}
