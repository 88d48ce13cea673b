package cluster

import (
	"github.com/attune/attune/internal/cluster/kernel"
	"github.com/attune/attune/internal/scratch"
)

// A tally is what one part of a pass adds up.
type tally struct {
	squares, distance float64
	// sums holds a row for each centre: the offsets of its points from it, which
	// lose no digits far from the origin, and then their number.
	sums []float64
}

// lloyd moves the centres to the means of their points, until that gains nothing
// or was done so many times. It returns how often it was, and the mean distance
// before the last move.
func (s *sample) lloyd(centres []float64, most int) (iterations int, distance float64, err error) {
	d := s.chosen.Cols
	k := len(centres) / d
	// Adding up the parts' sums must not outweigh making them.
	parts := min(partsFor(s.count, len(centres)), max(1, s.count*width/(4*k)))
	const line = 8 // keeps the workers' sums apart
	size := k * (d + 1)
	room := scratch.Get[float64](parts * (size + line))
	defer room.Release()
	tallies := make([]tally, parts)

	for before := 0.0; iterations < most; {
		err := s.pass(s.count, parts, func(part, lo, hi int) {
			tallies[part] = s.tally(centres, lo, hi, room.S[part*(size+line):][:size])
		})
		if err != nil {
			return 0, 0, err
		}
		all := tallies[0]
		for _, t := range tallies[1:] {
			all.squares, all.distance = all.squares+t.squares, all.distance+t.distance
			for i, x := range t.sums {
				all.sums[i] += x
			}
		}
		for j := range k {
			if row := all.sums[j*(d+1):][:d+1]; row[d] > 0 {
				for c, offset := range row[:d] {
					centres[j*d+c] += offset / row[d]
				}
			}
		}
		iterations, distance = iterations+1, all.distance/float64(s.chosen.Rows)
		if iterations > 1 && all.squares >= before {
			break
		}
		before = all.squares
	}
	return iterations, distance, nil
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
