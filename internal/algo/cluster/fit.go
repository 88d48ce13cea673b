package cluster

import "slices"

// A fit is centres that suit a sample.
type fit struct {
	centres []float64
	// k is the number of clusters to make. A sample may yield fewer centres.
	start, k, iterations int
	// distance is the mean distance in the sample, and reference what that would
	// be with all K centres, from k-means++ and converged.
	distance, reference float64
	// accuracy is the estimate for all the points. It leaves out the handicap: the
	// share of it that remains with a start that the caller insists on.
	accuracy, handicap float64
}

// fit draws a sample, and fits centres to it. Only k-means++ tells what the
// reference would reach, so that runs beside any other start, and takes the place
// of one that falls short.
func (j *job) fit(s *schedule) (fit, error) {
	sample := j.draw(s.points)
	defer sample.release()
	var best fit
	for i := range s.attempts {
		f, err := sample.fitFrom(plusPlusIndex, s)
		if err != nil {
			return fit{}, err
		}
		if i == 0 || f.reference < best.reference {
			best = f
		}
	}
	if s.start == plusPlusIndex {
		return best, nil
	}
	f, err := sample.fitFrom(s.start, s)
	if err != nil {
		return fit{}, err
	}
	f.reference, f.accuracy = best.reference, best.accuracy
	if f.distance > best.distance {
		f.handicap = best.distance / f.distance
	}
	if s.insisted {
		return f, nil
	}
	if f.accuracy, f.handicap = f.accuracy*f.handicap, 1; f.accuracy < s.target {
		return best, nil
	}
	return f, nil
}

// fitFrom starts centres, drops the last ones as far as the schedule allows, and
// moves the rest.
func (s *sample) fitFrom(start int, plan *schedule) (f fit, err error) {
	f = fit{start: start, k: s.K, handicap: 1}
	var curve []float64
	if plan.keep < 1 {
		curve = make([]float64, s.K)
	}
	if f.centres, err = starts[start](s, s.K, curve); err != nil {
		return f, err
	}
	kept := 1.0
	if curve != nil && curve[s.K-1] > 0 {
		all := curve[s.K-1]
		f.k = 1 + slices.IndexFunc(curve, func(distance float64) bool { return distance*plan.keep <= all })
		f.centres, kept = f.centres[:f.k*s.chosen.Cols], all/curve[f.k-1]
	}
	last, err := s.lloyd(f.centres, plan.iterations, plan.settled)
	if err != nil {
		return f, err
	}
	f.iterations, f.distance = last.iteration, last.distanceAfter()/float64(s.chosen.Rows)
	if plan.target > MostPredicted {
		f.reference, f.accuracy = f.distance, 1
		return f, nil
	}
	kept *= 1 - last.unsettled()
	f.reference = kept * f.distance
	f.accuracy = kept * s.sampledAccuracy(s.chosen.Rows, f.k, last.dispersion(s.chosen.Rows))
	return f, nil
}
