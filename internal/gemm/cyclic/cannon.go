package cyclic

// cannon runs a round of Cannon's algorithm: A is skewed to the left and B
// upwards, and then both roll. On a grid that is not square, a rank holds a
// window of consecutive pieces, uses the first, and gets a new last one.
func (r *rank[T]) cannon() {
	rowSkew, colSkew := r.b.self*r.b.share(), r.a.self*r.a.share()
	order := func(step int) int { return (rowSkew + colSkew + step) % r.steps }
	r.a.skew(rowSkew, order)
	r.b.skew(colSkew, order)
	for step := range r.steps {
		r.multiply(order(step), r.a.roll(step, order), r.b.roll(step, order))
	}
}

// skew sends each piece to the rank whose first window holds it. The window of
// the ring's first rank starts at the piece given.
func (o *operand[T]) skew(start int, order func(step int) int) {
	for step := range o.share() {
		o.expect(order(step), o.owner(order(step)))
	}
	o.deal(func(piece int) (lo, hi int) {
		holder := (piece - start + o.steps) % o.steps / o.share()
		return holder, holder + 1
	})
}
