package cyclic

// bmr runs a round of broadcast-multiply-roll. Each row of ranks starts with the
// pieces of B that it owns, which then roll upwards, and the matching pieces of
// A are broadcast along the row.
func (r *rank[T]) bmr() {
	b := &r.b
	order := func(step int) int { return (b.self+step/b.share())%b.size + step%b.share()*b.size }
	r.a.broadcast()
	for step := range b.share() {
		b.expect(order(step), b.self)
	}
	b.deal(func(int) (lo, hi int) { return b.self, b.self + 1 })
	for step := range r.steps {
		piece := b.roll(step, order)
		r.multiply(order(step), r.a.take(order(step)), piece)
	}
}
