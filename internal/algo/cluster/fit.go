package cluster

import "slices"

// A fit is centres that suit a sample. Its distances are means.
type fit struct {
	centres []float64
	// k is the number of clusters to make. A sample may yield fewer centres.
	k       int
	trimmed bool
	// distance is the sample's from the centres, and least the least that was found
	// for any K centres. With none do all the points come below the bound.
	distance, least, bound float64
}

// fitSample draws so many points, and fits centres to them. The trim is the share of
// the accuracy to spare that may go to having fewer.
func (j *job) fitSample(points int, plan *schedule, trim float64) (f fit, err error) {
	s := j.draw(points)
	defer s.release()
	f.k = j.K
	f.centres, err = s.plusPlus()
	if err != nil {
		return f, err
	}
	if err := s.swap(f.centres); err != nil {
		return f, err
	}
	f.least, f.bound, err = s.lowerBound(slices.Clone(f.centres))
	if err != nil {
		return f, err
	}
	if plan.start != plusPlusIndex {
		f.centres, err = starts[plan.start].Code(s)
		if err != nil {
			return f, err
		}
	}
	const usualFit = 0.93 // the least distance, over that which all points have from a fit
	if spare := usualFit*f.bound/f.least - plan.target; trim > 0 && spare > 0 {
		f.k, err = s.fewest(f.centres, 1-trim*spare)
		if err != nil {
			return f, err
		}
		f.centres, f.trimmed = f.centres[:f.k*s.chosen.Cols], f.k < j.K
	}
	total, err := s.lloyd(f.centres, plan.iterations, (1-plan.target)/32)
	f.distance = total / float64(points)
	return f, err
}

// fewest returns how many of the first centres keep a share of the accuracy of all.
func (s *sample) fewest(centres []float64, keep float64) (int, error) {
	near := s.newCover()
	defer near.release()
	var distances []float64
	for centre := range slices.Chunk(centres, s.chosen.Cols) {
		if err := s.extend(near, near, centre); err != nil {
			return 0, err
		}
		distances = append(distances, near.distance())
	}
	all := distances[len(distances)-1]
	return 1 + slices.IndexFunc(distances, func(distance float64) bool { return distance*keep <= all }), nil
}
