package cluster

import (
	"errors"
	"math"
	"slices"
)

// Squares of distances are in range only between these. Coordinates may be anything.
const (
	leastDistance = 0x1p-400
	mostDistance  = 0x1p450
)

// errRange ends a job that met a coordinate that is not finite, or needs rescaling.
var errRange = errors.New("cluster: a distance is out of range")

// underflowed reports whether r's distance is so small that squares may have vanished.
func (j *job) underflowed(r *Result) bool {
	if r.Distance >= leastDistance {
		return false
	}
	for i, label := range r.Labels {
		if !slices.Equal(j.Points.row(i), r.Centres.row(label)) {
			return true
		}
	}
	return false
}

// followRescaled clusters a copy of the points, in a unit that suits the distances
// within clusters, and not the greatest coordinate.
//
// A coordinate that is 2¹⁰⁰ times those distances, such as a no-data value, is so far
// from any other float that it shares no cluster with one. All that matters is that it
// stays far, so the copy has a code in its place: a multiple of codeStep.
func (j *job) followRescaled(s *schedule) (Result, error) {
	const (
		radiusExponent = 250
		greatestPlain  = 0x1p350
		codeStep       = 2 * greatestPlain
	)
	if err := j.Points.checkFinite("point"); err != nil {
		return Result{}, err
	}
	radius, err := j.radius()
	if err != nil {
		return Result{}, err
	}
	_, exponent := math.Frexp(radius)
	shift := radiusExponent - exponent
	var coded []float64
	codes := map[float64]float64{}
	j.Points = j.Points.mapped(func(x float64) float64 {
		if scaled := math.Ldexp(x, shift); math.Abs(scaled) <= greatestPlain {
			return scaled
		}
		if codes[x] == 0 {
			coded = append(coded, x)
			codes[x] = codeStep * float64(len(coded))
		}
		return codes[x]
	})
	if len(coded) > 0 {
		// A mean of codes would mean nothing. Only k-means++ is sure to part them, and
		// a sample that misses one then fails any target but 0.
		s.start, s.target = plusPlusIndex, max(s.target, 0.01)
	}
	r, err := j.follow(s)
	if err != nil {
		return Result{}, err
	}
	r.Distance = math.Ldexp(r.Distance, -shift)
	r.Centres = r.Centres.mapped(func(x float64) float64 {
		if x >= codeStep {
			return coded[int(x/codeStep)-1]
		}
		return math.Ldexp(x, -shift)
	})
	return r, nil
}

// radius returns how far, in any one coordinate, points lie from K centres of which
// each is the point farthest from those before. That is at most twice the least
// possible. Where it would be 0, it is the least gap between two points.
func (j *job) radius() (radius float64, err error) {
	p := &j.Points
	gaps, farthest := slices.Repeat([]float64{math.MaxFloat64}, p.Rows), 0
	for range j.K {
		if err := j.ctx.Err(); err != nil {
			return 0, err
		}
		centre := p.row(farthest)
		for i := range gaps {
			gaps[i] = min(gaps[i], widestGap(p.row(i), centre))
		}
		farthest = slices.Index(gaps, slices.Max(gaps))
		if gaps[farthest] == 0 {
			break
		}
		radius = gaps[farthest]
	}
	return radius, nil
}

// widestGap returns the greatest difference in one coordinate, which may be +Inf.
func widestGap(a, b []float64) (gap float64) {
	for c, x := range a {
		gap = max(gap, math.Abs(x-b[c]))
	}
	return gap
}

// nearestRescaled returns the index of the nearest centre, at any magnitudes.
func nearestRescaled(point []float64, centres *Points) (label int) {
	gap := math.MaxFloat64
	for j := range centres.Rows {
		gap = min(gap, widestGap(point, centres.row(j)))
	}
	_, exponent := math.Frexp(max(gap, 0x1p-1000))
	unit, least := math.Ldexp(1, -exponent), math.Inf(1)
	// Scaling down comes before the difference, and scaling up after it.
	down, up := min(unit, 1), max(unit, 1)
	for j := range centres.Rows {
		square := 0.0
		for c, x := range centres.row(j) {
			difference := (point[c]*down - x*down) * up
			square += difference * difference
		}
		if square < least {
			label, least = j, square
		}
	}
	return label
}
