package lowrank

// subspace is randomised subspace iteration. Once the basis is large enough, it is
// cut to the rank and a few rows more, and multiplied by A·Aᵀ until it settles.
// On a flat spectrum that takes hundreds of steps, so there Lanczos carries on.
func subspace(j *job) decomposition {
	// Most calls settle in one step, so that one is left only where it is hopeless.
	flat, slowRate := false, 0.8
	return j.iterate(func(s *basis, d *decomposition, rank int) bool {
		flat = flat || rank > 0 && !j.suffices(d) && d.rate(rank-1, rank) > slowRate
		slowRate = 0.5
		if flat {
			return s.addBlock(d, rank)
		}
		seeds := j.rightVectors(*d, min(s.q.Rows, oversampled(rank)))
		defer j.free(seeds)
		s.project(0, seeds)
		return true
	})
}
