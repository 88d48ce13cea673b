package bayes

import (
	"math"
	"slices"
)

// A warp maps values onto their ranks, from 0 to 1, so that a few dreadful ones
// do not hide the differences among the rest. Between and beyond the known
// values it is linear.
type warp struct{ from, to []float64 }

// newWarp returns the warp of some values, which must be in order.
func newWarp(sorted []float64) warp {
	var w warp
	n := float64(len(sorted))
	for i := 0; i < len(sorted); {
		first := i
		for i < len(sorted) && sorted[i] == sorted[first] {
			i++
		}
		w.from = append(w.from, sorted[first])
		w.to = append(w.to, float64(first+i)/2/n)
	}
	return w
}

func (w warp) at(x float64) float64 {
	last := len(w.from) - 1
	if last < 1 {
		return 0.5
	}
	i, _ := slices.BinarySearch(w.from, x)
	a, b := i-1, i
	if i == 0 {
		a, b = 0, max(1, last/4)
	} else if i > last {
		a, b = 0, last
	}
	return w.to[a] + (x-w.from[a])*(w.to[b]-w.to[a])/(w.from[b]-w.from[a])
}

// blur returns the mean and the variance of the warp of a value that is only
// known to a standard deviation.
func (w warp) blur(x, deviation float64) (mean, variance float64) {
	mean = w.at(x)
	if deviation == 0 {
		return mean, 0
	}
	low, high := w.at(x-math.Sqrt(3)*deviation), w.at(x+math.Sqrt(3)*deviation)
	return (low + 4*mean + high) / 6, (high - low) * (high - low) / 12
}
