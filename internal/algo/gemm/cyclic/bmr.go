package cyclic

// startBMR starts a round of broadcast-multiply-roll. Each row of ranks begins
// with the pieces of B that it owns, which then roll upwards, and the matching
// pieces of A are broadcast along the row.
func (r *round[T]) startBMR() {
	b := &r.b
	r.a.broadcast()
	for step := range b.share() {
		b.expect(r.orderOfBMR(step), b.self)
	}
	b.deal(func(int) (lo, hi int) { return b.self, b.self + 1 })
}

func (r *round[T]) finishBMR() {
	for step := range r.steps {
		piece, b := r.orderOfBMR(step), r.b.roll(step, r.orderOfBMR)
		r.multiply(piece, r.a.take(piece), b)
	}
}

func (r *round[T]) orderOfBMR(step int) int {
	b := &r.b
	return (b.self+step/b.share())%b.size + step%b.share()*b.size
}
