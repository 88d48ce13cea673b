package cluster

import (
	"math"

	"github.com/attune/attune/internal/algo/cluster/kernel"
	"github.com/attune/attune/internal/run/parallel"
	"github.com/attune/attune/internal/run/scratch"
)

const width = kernel.Width

// far is a tile's squared distances before any centre was tried.
var far = func() (squares [width]float64) {
	for i := range squares {
		squares[i] = math.Inf(1)
	}
	return squares
}()

// A sample holds the points that the centres are fitted to, which may be all.
type sample struct {
	*job
	// chosen has the points as rows, and tiles has them for the kernel.
	chosen Points
	rows   scratch.Buffer[float64]
	tiles  scratch.Buffer[[width]float64]
	count  int // of tiles
}

// draw returns one point from each of n equal stretches of the input.
func (j *job) draw(n int) *sample {
	d := j.Points.Cols
	s := &sample{job: j, chosen: j.Points, count: tilesFor(n)}
	if n < j.Points.Rows {
		s.rows = scratch.Get[float64](n * d)
		s.chosen = Points{Rows: n, Cols: d, Data: s.rows.S, Stride: d}
		// Stretches that are one point longer are spread evenly among the others.
		length, longer := j.Points.Rows/n, j.Points.Rows%n
		for i, lo, debt := 0, 0, 0; i < n; i++ {
			count := length
			debt += longer
			if debt >= n {
				count, debt = count+1, debt-n
			}
			copy(s.chosen.row(i), j.Points.row(lo+j.rand.IntN(count)))
			lo += count
		}
	}
	s.tiles = scratch.Get[[width]float64](s.count * d)
	clear(s.tile(s.count - 1))
	for t := range s.count {
		s.chosen.load(s.tile(t), t*width)
	}
	return s
}

func (s *sample) release() {
	s.rows.Release()
	s.tiles.Release()
}

func (s *sample) tile(t int) kernel.Tile { return s.tiles.S[t*s.chosen.Cols:][:s.chosen.Cols] }

// tilesFor returns the number of tiles that hold so many points.
func tilesFor(points int) int { return (points + width - 1) / width }

// lanes returns the number of points in tile t of so many points.
func lanes(points, t int) int { return min(width, points-t*width) }

// mostParts bounds the parts of a pass.
const mostParts = 256

// partsFor returns the number of parts for a pass that compares so many tiles
// with so many coordinates. Sums are taken by part, so that a result does not
// depend on the workers.
func partsFor(tiles, coordinates int) int {
	const worthwhile = 1 << 13
	return int(max(1, min(int64(tiles)*int64(coordinates+32)/worthwhile, int64(tiles), mostParts)))
}

// pass calls body for each part of the tiles, until the context ends.
func (j *job) pass(tiles, parts int, body func(part, lo, hi int)) error {
	parallel.For(j.workers, parts, func(_, part int) {
		if j.ctx.Err() == nil {
			lo, hi := parallel.Span(tiles, parts, part)
			body(part, lo, hi)
		}
	})
	return j.ctx.Err()
}
