package search

import (
	"math"

	"gonum.org/v1/gonum/mat"
)

// A point is an input or a configuration: numbers that span about 0 to 1,
// indices of unordered values, and NaN for what is missing or not in effect.
type point []float64

// A reading is the loss of one configuration on one input.
type reading struct {
	input         int
	configuration point
	loss          float64
}

// A shape says how a surface may bend, and how noisy it is.
type shape struct {
	// reach is the distance at which two numbers are half alike.
	reach float64
	// noise is the variance of a reading, over that of the surface.
	noise float64
}

// A surface is a Gaussian process over attributes and parameters together, so
// that a run on one input tells of its neighbours too. Each input has a level of
// its own: only differences between configurations count.
type surface struct {
	shape
	// unordered marks the coordinates that are indices.
	unorderedInput, unorderedConfiguration []bool

	inputs   []point
	readings []reading
	weights  []float64 // of the readings that were fitted
}

// alike returns the mean and the product of how alike the coordinates are. The
// mean lets effects add up, and the product lets them interact.
func (s shape) alike(a, b point, unordered []bool) (mean, product float64) {
	product = 1
	for i, x := range a {
		d, like := (x-b[i])/s.reach, 0.0
		switch {
		case x == b[i] || math.IsNaN(x) && math.IsNaN(b[i]):
			like = 1
		case math.IsNaN(d):
		case unordered[i]:
			like = 1 / (1 + 1/(s.reach*s.reach))
		default:
			like = 1 / (1 + d*d)
		}
		mean, product = mean+like, product*like
	}
	return mean / float64(len(a)), product
}

// inputsAlike has a constant part, for what a parameter does on every input.
func (s *surface) inputsAlike(input point) []float64 {
	all := make([]float64, len(s.inputs))
	for i, other := range s.inputs {
		mean, product := s.alike(input, other, s.unorderedInput)
		all[i] = (1 + mean + product) / 3
	}
	return all
}

func (s *surface) configurationsAlike(a, b point) float64 {
	mean, product := s.alike(a, b, s.unorderedConfiguration)
	return (mean + product) / 2
}

// fit fits the surface to its readings, in the likeliest of the shapes.
func (s *surface) fit(shapes []shape) {
	n := len(s.readings)
	losses, covariance := mat.NewVecDense(n, nil), mat.NewSymDense(n, nil)
	var factors mat.Cholesky
	best, least := s.shape, math.Inf(1)
	for _, s.shape = range shapes {
		var inputs []float64
		for i, a := range s.readings {
			if i == 0 || a.input != s.readings[i-1].input {
				inputs = s.inputsAlike(s.inputs[a.input])
			}
			for j, b := range s.readings[i:] {
				c := inputs[b.input] * s.configurationsAlike(a.configuration, b.configuration)
				if a.input == b.input {
					c++
				}
				covariance.SetSym(i, i+j, c)
			}
			covariance.SetSym(i, i, covariance.At(i, i)+s.noise)
			losses.SetVec(i, a.loss)
		}
		var weights mat.VecDense
		if !factors.Factorize(covariance) || factors.SolveVecTo(&weights, losses) != nil {
			continue
		}
		// Twice the negative log-likelihood, at the best scale, up to a constant.
		if surprise := float64(n)*math.Log(mat.Dot(losses, &weights)) + factors.LogDet(); surprise < least {
			best, least, s.weights = s.shape, surprise, weights.RawVector().Data
		}
	}
	s.shape = best
}

// on returns the loss to expect of configurations on an input, up to a constant.
func (s *surface) on(input point) func(configuration point) float64 {
	inputs := s.inputsAlike(input)
	return func(configuration point) (loss float64) {
		for i, weight := range s.weights {
			r := &s.readings[i]
			loss += weight * inputs[r.input] * s.configurationsAlike(configuration, r.configuration)
		}
		return loss
	}
}
