package lowrank

// lanczos is block Lanczos with full reorthogonalisation. It keeps every block, and
// so needs fewer products with A than subspace iteration, for a larger projection.
func lanczos(j *job) decomposition { return j.iterate((*basis).addBlock) }

// addBlock is one step of Lanczos. A block finds only as many copies of a repeated
// singular value as it has rows, so it is never narrower than the rank.
func (s *basis) addBlock(_ *decomposition, rank int) bool {
	block := max(rank, s.q.Rows-s.fresh)
	if s.tooLarge(s.q.Rows+block, s.plan.steps) {
		return false
	}
	s.extend(block)
	return true
}
