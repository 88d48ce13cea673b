package lowrank

// subspace is randomised subspace iteration. Once the basis is large enough, it is
// cut to the rank and a few rows more, and multiplied by A·Aᵀ until it settles.
func subspace(j *job) decomposition {
	s := j.newBasis()
	if !s.find() {
		return j.whole()
	}
	for {
		d := j.decompose(s.q, s.b, plain, s.rest)
		v, settled := j.settled(d)
		if settled {
			return d
		}
		seeds := j.rightVectors(d, min(s.q.Rows, oversampled(v.rank)))
		s.project(0, seeds)
		j.free(seeds, d.turn)
	}
}
