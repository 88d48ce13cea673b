package lowrank

// subspace is randomised subspace iteration. Once the basis is large enough, it is
// cut to the rank and a few rows more, and multiplied by A·Aᵀ until it settles.
// Where the values fall slowly, that takes many steps and can stagnate on the way,
// so there Lanczos carries on.
func subspace(j *job) decomposition {
	// Most calls settle in one step, so that one is left only where it is hopeless.
	flat, slowRate := false, 0.8
	return j.iterate(func(s *basis, d *decomposition, rank int) bool {
		size := min(s.q.Rows, oversampled(rank))
		flat = flat || rank > 0 && !j.suffices(d) && rateOf(d.values[rank-1], d.values[size-1]) > slowRate
		slowRate = 0.1
		if flat {
			return s.addBlock(d, rank)
		}
		seeds := j.rightVectors(*d, size)
		defer j.free(seeds)
		s.project(0, seeds)
		return true
	})
}
