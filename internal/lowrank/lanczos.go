package lowrank

// lanczos is block Lanczos with full reorthogonalisation. It keeps every block, and
// so needs fewer products with A than subspace iteration, for a larger projection.
//
// A block finds only as many copies of a repeated singular value as it has rows, so
// it is never narrower than the rank.
func lanczos(j *job) decomposition {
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
		j.free(d.turn)
		block := max(v.rank, s.q.Rows-s.fresh)
		if j.tooLarge(s.q.Rows + block) {
			return j.whole()
		}
		s.extend(block)
	}
}
