package cluster

import (
	"math"
	"slices"

	"github.com/attune/attune/internal/algo/cluster/kernel"
)

// No K centres, and so not the reference's, are nearer to a sample than its K
// medians. Those are searched for here, whatever start the result has. Every error
// of the sample but chance makes the bound lower: medians fit their own sample too
// well, and a group that it missed costs them nothing.
const (
	// chanceAllowance is in standard errors of the sample's mean distance. Chance
	// exceeds it a few times in a million.
	chanceAllowance = 4.5
	// searchAllowance covers medians that are not quite the best.
	searchAllowance = 0.97
)

// lowerBound moves the centres to the medians of their points. It returns the mean
// distance there, and a bound on that of all the points from any K centres.
func (s *sample) lowerBound(centres []float64) (least, bound float64, err error) {
	const mostSteps, settled = 30, 0.002
	n := float64(s.chosen.Rows)
	var last tally
	for step, before := 0, math.Inf(1); step < mostSteps; step++ {
		if err := s.ctx.Err(); err != nil {
			return 0, 0, err
		}
		last = s.towardsMedians(centres)
		if last.distance >= (1-settled)*before {
			break
		}
		before = last.distance
	}
	least = last.distance / n
	variance := max(0, last.squares/n-least*least)
	return least, searchAllowance * max(0, least-chanceAllowance*math.Sqrt(variance/n)), nil
}

// towardsMedians is a step of Weiszfeld's iteration, in which the points that lie on
// a centre hold it back (Vardi and Zhang). It returns the totals before the step.
func (s *sample) towardsMedians(centres []float64) (t tally) {
	d := s.chosen.Cols
	k := len(centres) / d
	pulls, weights, holding := make([]float64, k*d), make([]float64, k), make([]float64, k)
	var labels [width]int
	for tile := range s.count {
		squares := far
		kernel.Nearest(s.tile(tile), centres, &labels, &squares)
		for i, j := range labels[:lanes(s.chosen.Rows, tile)] {
			distance := math.Sqrt(squares[i])
			t.distance += distance
			t.squares += squares[i]
			if distance == 0 {
				holding[j]++
				continue
			}
			weight, centre, pull := 1/distance, centres[j*d:][:d], pulls[j*d:][:d]
			weights[j] += weight
			for c, x := range s.chosen.row(tile*width + i) {
				pull[c] += float64(weight * (x - centre[c]))
			}
		}
	}
	origin := make([]float64, d)
	for j := range k {
		pull := pulls[j*d:][:d]
		if force := math.Sqrt(squaredDistance(pull, origin)); force > holding[j] {
			for c, x := range pull {
				centres[j*d+c] += x * (1 - holding[j]/force) / weights[j]
			}
		}
	}
	return t
}

// A nearestTwo holds a point's two nearest centres, and its distances from them.
type nearestTwo struct {
	first, second int
	near, next    float64
}

var noCentres = nearestTwo{near: math.Inf(1), next: math.Inf(1)}

func (n *nearestTwo) offer(centre int, distance float64) {
	switch {
	case distance < n.near:
		*n = nearestTwo{centre, n.first, distance, n.near}
	case distance < n.next:
		n.second, n.next = centre, distance
	}
}

// swap is a local search after Lattanzi and Sohler. It draws points with odds by
// their distance, and puts each in the place of a centre if that lowers the sum. So
// it leaves no group without a centre, as k-means++ can, if that costs much.
func (s *sample) swap(centres []float64) error {
	n, d := s.chosen.Rows, s.chosen.Cols
	k := len(centres) / d
	blank, trial := s.newCover(), s.newCover()
	defer blank.release()
	defer trial.release()
	distances := make([]float64, n)
	measure := func(from []float64) error {
		err := s.extend(trial, blank, from)
		for i := range distances {
			distances[i] = math.Sqrt(trial.squares.S[i/width][i%width])
		}
		return err
	}
	points := slices.Repeat([]nearestTwo{noCentres}, n)
	for j := range k {
		if err := measure(centres[j*d:][:d]); err != nil {
			return err
		}
		for i := range points {
			points[i].offer(j, distances[i])
		}
	}
	odds, losses := make([]float64, n), make([]float64, k)
	for range 2*k + 24 {
		total := 0.0
		for i := range points {
			odds[i] = points[i].near
			total += odds[i]
		}
		drawn, _ := locate(odds, s.rand.Float64()*total)
		if err := measure(s.chosen.row(drawn)); err != nil {
			return err
		}
		// The gain is that of one more centre, and a loss that of then taking one away.
		gain := 0.0
		clear(losses)
		for i, distance := range distances {
			p := &points[i]
			if distance < p.near {
				gain += p.near - distance
			} else if distance < p.next {
				losses[p.first] += distance - p.near
			} else {
				losses[p.first] += p.next - p.near
			}
		}
		worst := slices.Index(losses, slices.Min(losses))
		if gain-losses[worst] <= total*min(0.002, 0.05/float64(k)) {
			continue
		}
		copy(centres[worst*d:], s.chosen.row(drawn))
		for i := range points {
			p := &points[i]
			if p.first != worst && p.second != worst {
				p.offer(worst, distances[i])
				continue
			}
			*p = noCentres
			for j := range k {
				p.offer(j, math.Sqrt(squaredDistance(s.chosen.row(i), centres[j*d:])))
			}
		}
	}
	return nil
}
