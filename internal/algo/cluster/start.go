package cluster

import (
	"math"

	"github.com/attune/attune/internal/algo/cluster/kernel"
	"github.com/attune/attune/internal/run/dispatch"
	"github.com/attune/attune/internal/run/scratch"
)

// starts holds the ways to pick up to K first centres.
var starts = []dispatch.Algorithm[func(*sample) ([]float64, error)]{
	{Name: "kmeans++", Code: (*sample).plusPlus},
	{Name: "random", Code: (*sample).random},
	{Name: "prefix", Code: (*sample).prefix},
}

// Algorithms holds the names of the starts.
var Algorithms = dispatch.Names(starts)

// plusPlusIndex is the place of kmeans++ among the starts.
const plusPlusIndex = 0

// prefix starts from the first points of the input.
func (s *sample) prefix() ([]float64, error) {
	centres := make([]float64, 0, s.K*s.chosen.Cols)
	for i := range s.K {
		centres = append(centres, s.Points.row(i)...)
	}
	return centres, nil
}

// random starts from different points of the sample.
func (s *sample) random() ([]float64, error) {
	centres := make([]float64, 0, s.K*s.chosen.Cols)
	moved := make(map[int]int, s.K) // a shuffle, of which only the changes are kept
	for i := range s.K {
		at := i + s.rand.IntN(s.chosen.Rows-i)
		centres = append(centres, s.chosen.row(at+moved[at])...)
		moved[at] = i + moved[i] - at
	}
	return centres, nil
}

// plusPlus is greedy k-means++: for each centre it draws a few points, with
// odds by their squared distance from the centres so far, and keeps the one that
// lowers the sum of those most. It ends early if every point is a centre.
func (s *sample) plusPlus() ([]float64, error) {
	near, best, trial := s.newCover(), s.newCover(), s.newCover()
	defer near.release()
	defer best.release()
	defer trial.release()
	centres := make([]float64, 0, s.K*s.chosen.Cols)
	chosen := s.rand.IntN(s.chosen.Rows)
	if err := s.extend(near, near, s.chosen.row(chosen)); err != nil {
		return nil, err
	}
	trials := 2 + int(math.Log(float64(s.K)))
	for {
		centres = append(centres, s.chosen.row(chosen)...)
		if len(centres) == cap(centres) || near.total == 0 {
			return centres, nil
		}
		for t := range trials {
			candidate := near.pick(s.rand.Float64())
			if err := s.extend(trial, near, s.chosen.row(candidate)); err != nil {
				return nil, err
			}
			if t == 0 || trial.total < best.total {
				best, trial, chosen = trial, best, candidate
			}
		}
		near, best = best, near
	}
}

// A cover holds the squared distance from each point of a sample to its nearest
// centre, with their sums by tile and overall. It is 0 past the last point.
type cover struct {
	squares scratch.Buffer[[width]float64]
	sums    scratch.Buffer[float64]
	total   float64
}

func (s *sample) newCover() *cover {
	c := &cover{squares: scratch.Get[[width]float64](s.count), sums: scratch.Get[float64](s.count)}
	for t := range c.squares.S {
		c.squares.S[t] = far
	}
	clear(c.squares.S[s.count-1][lanes(s.chosen.Rows, s.count-1):])
	return c
}

func (c *cover) release() {
	c.squares.Release()
	c.sums.Release()
}

// extend sets to to the cover that from becomes with one more centre.
func (s *sample) extend(to, from *cover, centre []float64) error {
	var err error
	if parts := partsFor(s.count, len(centre)); parts == 1 {
		// Most samples are so small that a pass would cost more than its work.
		kernel.Lower(s.tiles.S, centre, from.squares.S, to.squares.S, to.sums.S)
		err = s.ctx.Err()
	} else {
		err = s.pass(s.count, parts, func(_, lo, hi int) {
			kernel.Lower(s.tiles.S[lo*len(centre):], centre, from.squares.S[lo:], to.squares.S[lo:], to.sums.S[lo:hi])
		})
	}
	total := 0.0
	for _, x := range to.sums.S {
		total += x
	}
	to.total = total
	if err == nil && !(total < mostDistance*mostDistance) {
		return errRange
	}
	return err
}

// distance returns the sum of the distances.
func (c *cover) distance() (total float64) {
	for t := range c.squares.S {
		total += kernel.SumOfRoots(&c.squares.S[t])
	}
	return total
}

// pick returns the point at a share of the total, which is above 0.
func (c *cover) pick(share float64) int {
	t, rest := locate(c.sums.S, share*c.total)
	i, _ := locate(c.squares.S[t][:], rest)
	return t*width + i
}

// locate returns the weight above 0 in which a running sum passes x, or else the
// last such, and how far into it that is.
func locate(weights []float64, x float64) (at int, rest float64) {
	for i, w := range weights {
		if w > 0 {
			at, rest = i, x
			if x < w {
				break
			}
			x -= w
		}
	}
	return at, rest
}
