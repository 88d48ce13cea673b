package cyclic

// startCannon starts a round of Cannon's algorithm: A is skewed to the left and B
// upwards, and then both roll. On a grid that is not square, a rank holds a
// window of consecutive pieces, uses the first, and gets a new last one.
func (r *round[T]) startCannon() {
	r.a.skew(r.b.self * r.b.share())
	r.b.skew(r.a.self * r.a.share())
}

func (r *round[T]) finishCannon() {
	for step := range r.steps {
		r.multiply(r.orderOfCannon(step), r.a.roll(step, r.orderOfCannon), r.b.roll(step, r.orderOfCannon))
	}
}

func (r *round[T]) orderOfCannon(step int) int {
	return (r.b.self*r.b.share() + r.a.self*r.a.share() + step) % r.steps
}

// skew sends each piece to the rank whose first window holds it. The window of
// the ring's first rank starts at the piece given.
func (o *operand[T]) skew(start int) {
	for step := range o.share() {
		piece := o.orderOfCannon(step)
		o.expect(piece, o.owner(piece))
	}
	o.deal(func(piece int) (lo, hi int) {
		holder := (piece - start + o.steps) % o.steps / o.share()
		return holder, holder + 1
	})
}
