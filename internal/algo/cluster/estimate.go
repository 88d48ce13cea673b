package cluster

import "math"

// This file estimates a result's accuracy without running the reference. Its
// constants lean to caution. BenchmarkEstimate, in the package training, compares
// the estimates with the truth.

// A step is what one of Lloyd's iterations saw.
type step struct {
	iteration int // from 1
	// squares and distance are summed over the sample, before the move.
	squares, distance float64
	// gain is the share of the squares that the move removed.
	gain float64
}

// distanceAfter returns about the summed distance after the move.
func (s step) distanceAfter() float64 { return s.distance * math.Sqrt(1-s.gain) }

// unsettled returns the share of the distance that further moves may remove.
func (s step) unsettled() float64 {
	if s.iteration == 1 {
		return 0.15 * s.gain // the first move, from points to means, is not repeated
	}
	return 0.75 * s.gain
}

// dispersion returns the root mean square of so many distances over their mean.
// It is near 1 for round groups, and large where there are outliers.
func (s step) dispersion(points int) float64 {
	if s.squares == 0 {
		return 1
	}
	return math.Sqrt(s.squares*float64(points)) / s.distance
}

// sampledAccuracy returns what is left of the accuracy when k centres are fitted
// to only so many points. The mean of m points is off by an mth of their
// variance. Half as much again is allowed for the borders between clusters, and
// more for outliers.
func (t *Task) sampledAccuracy(points, k int, dispersion float64) float64 {
	variance := float64(k) * (1/float64(points) - 1/float64(t.Points.Rows))
	return 1 / math.Sqrt(1+1.5*dispersion*variance)
}

// review returns a fit's accuracy now that all points are labelled, with the
// given summed distance in each tile. If they lie much farther from the centres
// than the sample did, that is either chance or a group that the sample missed.
func (j *job) review(f *fit, r *Result, sums []float64) float64 {
	expected := f.reference * float64(j.Points.Rows)
	switch {
	case expected >= r.Distance:
		return f.accuracy
	case expected >= r.Target*r.Distance:
		return min(f.accuracy, expected/r.Distance)
	}
	return f.accuracy * (1 - overlooked(j.remote(f, r, sums), j.K))
}

// distanceProbes is the number of equal shares into which a summed distance is cut.
const distanceProbes = 32

// A probe is a point that stands for one such share, with its distance.
type probe struct {
	point    []float64
	distance float64
}

// remote returns the probes that lie far from their centres. A point that makes
// up several shares comes as often.
func (j *job) remote(f *fit, r *Result, sums []float64) []probe {
	p, beyond := &j.Points, 5*f.reference
	found, share := make([]probe, 0, distanceProbes), r.Distance/distanceProbes
	next := share / 2
	for t, sum := range sums {
		if next >= sum {
			next -= sum
			continue
		}
		for i := t * width; i < t*width+lanes(p.Rows, t); i++ {
			distance := math.Sqrt(squaredDistance(p.row(i), f.centres[r.Labels[i]*p.Cols:]))
			for next -= distance; next < 0; next += share {
				if distance > beyond {
					found = append(found, probe{p.row(i), distance})
				}
			}
		}
	}
	return found
}

// overlooked returns the share of the summed distance that would go if up to k
// other remote probes were centres for each. Scattered outliers gain little.
func overlooked(remote []probe, k int) float64 {
	others, gain := len(remote)-1, 0.0
	k = min(k, others)
	for i, x := range remote {
		least := x.distance
		for c := range k {
			other := remote[(i+1+c*others/k)%len(remote)]
			least = min(least, math.Sqrt(squaredDistance(x.point, other.point)))
		}
		gain += 1 - least/x.distance
	}
	return gain / distanceProbes
}
