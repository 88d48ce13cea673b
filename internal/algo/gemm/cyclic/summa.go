package cyclic

// startSUMMA starts a round of SUMMA: A is broadcast along the rows of the grid
// and B along its columns. No rank waits for another's multiplication.
func (r *round[T]) startSUMMA() {
	r.a.broadcast()
	r.b.broadcast()
}

func (r *round[T]) finishSUMMA() {
	for piece := range r.steps {
		r.multiply(piece, r.a.take(piece), r.b.take(piece))
	}
}
