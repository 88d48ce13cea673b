package cluster

import (
	"math"

	"github.com/attune/attune/internal/algo/cluster/kernel"
	"github.com/attune/attune/internal/run/scratch"
)

// A tally is what one part of a pass adds up.
type tally struct {
	squares, distance float64
	// sums holds a row for each centre: the offsets of its points from it, which
	// lose no digits far from the origin, and then their number.
	sums []float64
}

// mostIterations bounds Lloyd's iterations, the reference's too.
const mostIterations = 300

// lloyd moves the centres to the means of their points until that gains nothing,
// or was done the least number of times and removed less than a settled share of
// the squares. It returns the summed distance before the last move.
func (s *sample) lloyd(centres []float64, least int, settled float64) (float64, error) {
	d := s.chosen.Cols
	k := len(centres) / d
	// Adding up the parts' sums must not outweigh making them.
	parts := min(partsFor(s.count, len(centres)), max(1, s.count*width/(4*k)))
	const line = 8 // keeps the workers' sums apart
	size := k * (d + 1)
	room := scratch.Get[float64](parts * (size + line))
	defer room.Release()
	tallies := make([]tally, parts)

	for iteration, before := 1, math.Inf(1); ; iteration++ {
		err := s.pass(s.count, parts, func(part, lo, hi int) {
			tallies[part] = s.tally(centres, lo, hi, room.S[part*(size+line):][:size])
		})
		if err != nil {
			return 0, err
		}
		all := tallies[0]
		for _, t := range tallies[1:] {
			all.add(t)
		}
		if !(all.distance < mostDistance) {
			return 0, errRange
		}
		gain := all.move(centres, d)
		s.iterations++
		converged := all.squares == 0 || all.squares >= before || iteration == mostIterations
		if converged || iteration >= least && gain < settled {
			return all.distance, nil
		}
		before = all.squares
	}
}

func (t *tally) add(other tally) {
	t.squares, t.distance = t.squares+other.squares, t.distance+other.distance
	for i, x := range other.sums {
		t.sums[i] += x
	}
}

// move puts centres of d coordinates at the means of their points, and returns
// the share of the squares that this removes.
func (t *tally) move(centres []float64, d int) float64 {
	if t.squares == 0 {
		return 0
	}
	gain := 0.0
	for j := range len(centres) / d {
		if row := t.sums[j*(d+1):][:d+1]; row[d] > 0 {
			for c, offset := range row[:d] {
				shift := offset / row[d]
				centres[j*d+c] += shift
				gain += float64(shift * offset)
			}
		}
	}
	return min(gain/t.squares, 1)
}

func (s *sample) tally(centres []float64, lo, hi int, sums []float64) tally {
	clear(sums)
	t, d := tally{sums: sums}, s.chosen.Cols
	var labels [width]int
	for tile := lo; tile < hi; tile++ {
		squares, n := far, lanes(s.chosen.Rows, tile)
		clear(squares[n:])
		kernel.Nearest(s.tile(tile), centres, &labels, &squares)
		t.squares, t.distance = t.squares+kernel.Sum(&squares), t.distance+kernel.SumOfRoots(&squares)
		for i, j := range labels[:n] {
			point := s.chosen.row(tile*width + i)
			centre, row := centres[j*d:][:len(point)], sums[j*(d+1):][:len(point)+1]
			for c, x := range point {
				row[c] += x - centre[c]
			}
			row[len(point)]++
		}
	}
	return t
}
