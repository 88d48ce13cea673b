// Package chance holds the random draws that training inputs are made from.
package chance

import (
	"math"
	"math/rand/v2"
)

// Pick draws one of some values.
func Pick[T any](r *rand.Rand, among ...T) T { return among[r.IntN(len(among))] }

// LogUniform draws from least to most, evenly on a logarithmic scale.
func LogUniform(r *rand.Rand, least, most float64) float64 {
	return least * math.Pow(most/least, r.Float64())
}
