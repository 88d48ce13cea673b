package lowrank

// A verdict is the rank at which to cut a decomposition, and the error there.
type verdict struct {
	rank  int
	error float64
}

// cut returns the least rank that meets the target, or else the greatest.
func (j *job) cut(values []float64, rest float64) verdict {
	v := verdict{len(values), rest}
	for v.rank > j.most || v.rank > 0 && v.error+values[v.rank-1] <= j.allowed {
		v.rank--
		v.error += values[v.rank]
	}
	return v
}

// settled reports whether more iteration would gain little: no lower rank where
// the target is met, and else no lower error. It either proves that, or sees that
// the last step gained little.
//
// The proof is Ky Fan's inequality: at any rank, the best error is no less than
// that of the projection without its rest.
func (j *job) settled(d decomposition) (verdict, bool) {
	v, best, last := j.cut(d.values, d.rest), j.cut(d.values, 0), j.last
	j.last = &v
	switch {
	case j.ctx.Err() != nil:
		return v, true
	case v.error <= j.allowed:
		return v, v.rank <= max(1, best.rank+best.rank/20) || last != nil && last.error <= j.allowed && last.rank <= v.rank+v.rank/20 && last.gainedLittle(d, 0.1)
	case v.rank < j.most:
		return v, false
	}
	return v, d.rest <= max(0.04*v.error, 1e-28*j.total) && best.error > j.allowed ||
		last != nil && last.rank == v.rank && last.gainedLittle(d, 0.02) && j.outOfReach(v, *last)
}

// gainedLittle reports whether d's error at v's rank is within a share of v's.
func (v verdict) gainedLittle(d decomposition, share float64) bool {
	now := d.rest
	for _, value := range d.values[min(v.rank, len(d.values)):] {
		now += value
	}
	return v.error-now <= share*now
}

// outOfReach reports whether many more steps like the last would miss the target.
func (j *job) outOfReach(v, last verdict) bool { return v.error-10*(last.error-v.error) > j.allowed }
