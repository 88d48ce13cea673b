package registry

// ShippedOf returns the predictor that palgo comes with for a problem, if this
// program has it.
func ShippedOf(problem string) (Predictor, bool) {
	writing.Lock()
	defer writing.Unlock()
	for _, e := range entries {
		if e.Problem == problem && e.home == Shipped {
			return e.Predictor, true
		}
	}
	return Predictor{}, false
}
