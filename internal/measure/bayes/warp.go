package bayes

import (
	"math"
	"slices"
)

// A warp maps losses onto about 0 to 1: half by their ranks, so that a few
// dreadful ones do not hide the differences among the rest, and half by their
// sizes, on which effects add up. Between and beyond the known ones it is linear.
type warp struct{ from, to []float64 }

// newWarp returns the warp of the losses of cells, which must be in their order.
func newWarp(cells []*cell) warp {
	var w warp
	for i := 0; i < len(cells); {
		first, loss := i, cells[i].loss
		for i < len(cells) && cells[i].loss == loss {
			i++
		}
		rank := float64(first+i) / float64(2*len(cells))
		size := loss / (cells[len(cells)*9/10].loss + 0.01)
		// The size of an outlier counts ever less.
		if size > 2 {
			size = 2 + math.Log(size/2)
		}
		w.from, w.to = append(w.from, loss), append(w.to, (rank+size)/2)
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
