package lowrank

import "math"

// A cut is the rank at which to truncate a decomposition, and the error there.
type cut struct {
	rank  int
	error float64
}

// cut returns the least rank that meets the target, or else the greatest.
func (j *job) cut(values []float64, rest float64) cut {
	c := cut{len(values), rest}
	for c.rank > j.most || c.rank > 0 && c.error+values[c.rank-1] <= j.allowed {
		c.rank--
		c.error += values[c.rank]
	}
	return c
}

// settled reports whether more iteration would gain little: no lower rank where
// the target is met, and else no lower error and no greater singular values. The
// decomposition a step before d is nil at first.
//
// By Ky Fan's inequality, the best error at any rank is no less than that of the
// projection without its rest. Where that proves nothing, the last step must tell.
func (j *job) settled(d, before *decomposition) bool {
	now, best := j.cut(d.values, d.rest), j.cut(d.values, 0)
	last := cut{rank: -1, error: math.Inf(1)}
	if before != nil {
		last = j.cut(before.values, before.rest)
	}
	if now.error <= j.allowed {
		proved := now.rank <= max(1, best.rank+best.rank/20)
		steady := last.error <= j.allowed && last.rank <= now.rank+now.rank/20 && last.gainedLittle(d, 0.1)
		return (proved || steady) && (j.suffices(d) || j.valuesSettled(d, before, now.rank))
	}
	if now.rank < j.most {
		return false
	}
	proved := d.rest <= max(0.04*now.error, 1e-28*j.total) && best.error > j.allowed
	steady := last.rank == now.rank && last.gainedLittle(d, 0.02)
	outOfReach := now.error-10*(last.error-now.error) > j.allowed
	return (proved || steady && outOfReach) && j.valuesSettled(d, before, now.rank)
}

// suffices reports whether d meets the target with nearly all of A. The error then
// leaves no room for values that are far too low.
func (j *job) suffices(d *decomposition) bool {
	return d.rest <= 0.1*j.total && j.cut(d.values, d.rest).error <= j.allowed
}

// gainedLittle reports whether d's error at c's rank is within a share of c's.
func (c cut) gainedLittle(d *decomposition, share float64) bool {
	now := d.rest
	for _, value := range d.values[min(c.rank, len(d.values)):] {
		now += value
	}
	return c.error-now <= share*now
}

// tolerance is the share by which a squared singular value may fall short.
const tolerance = 0.012

// valuesSettled reports whether d's first values are near the matrix's own. The
// error cannot tell: beside many equal values, a greater one hardly changes it.
//
// No value lacks more than the rest. Beyond that, what a value lacks is the sum of
// its gains to come, which fall at its rate. On a flat spectrum that rate is nearly
// 1, so even a tiny gain gives away a greater value that the basis has yet to find.
func (j *job) valuesSettled(d, before *decomposition, rank int) bool {
	for i, value := range d.values[:rank] {
		rounding := 1e-14 * j.total
		if !d.squared {
			rounding = 1e-14*math.Sqrt(j.total*value) + 1e-28*j.total
		}
		if d.rest <= tolerance*value+rounding {
			continue
		}
		if before == nil || i >= len(before.values) {
			return false
		}
		// The last value sets the rate, and may itself gain as much again, or half the gap.
		last := min(oversampled(rank), len(d.values), len(before.values)) - 1
		lastSoon := d.values[last] + max(0, d.values[last]-before.values[last])
		gain, rate := value-before.values[i], rateOf(value, min(lastSoon, 0.5*(value+d.values[last])))
		if gain > rounding && gain*rate > tolerance*value*(1-rate) {
			return false
		}
	}
	return true
}

// rateOf returns the share of what a value lacks that outlasts a step of subspace
// iteration, given the last value of the basis.
func rateOf(value, last float64) float64 { return (last / value) * (last / value) }
