package lowrank

// subspace is randomised subspace iteration. Once the basis is large enough, it is
// cut to the rank and a few rows more, and multiplied by A·Aᵀ until it settles.
func subspace(j *job) decomposition {
	return j.iterate(func(s *basis, d decomposition, rank int) bool {
		seeds := j.rightVectors(d, min(s.q.Rows, oversampled(rank)))
		defer j.free(seeds)
		s.project(0, seeds)
		return true
	})
}
