package cyclic

// summa runs a round of SUMMA: A is broadcast along the rows of the grid and B
// along its columns. No rank waits for another's multiplication.
func (r *rank[T]) summa() {
	r.a.broadcast()
	r.b.broadcast()
	for piece := range r.steps {
		r.multiply(piece, r.a.take(piece), r.b.take(piece))
	}
}
