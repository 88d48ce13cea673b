package cluster

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/attune/attune/internal/algo/cluster/kernel"
	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/internal/run/parallel"
	"github.com/attune/attune/internal/run/scratch"
)

// Assign returns the index of the nearest centre for each point.
func Assign(ctx context.Context, points, centres Points, o *call.Options) ([]int, error) {
	magnitude, err := points.check("point")
	if err != nil {
		return nil, err
	}
	other, err := centres.check("centre")
	switch {
	case err != nil:
		return nil, err
	case centres.Rows == 0:
		return nil, fmt.Errorf("cluster: %w: there are no centres", ErrK)
	case points.Rows == 0:
		return []int{}, nil
	case points.Cols != centres.Cols:
		return nil, fmt.Errorf("cluster: %w: the points have %d coordinates, and the centres %d", ErrShape, points.Cols, centres.Cols)
	}
	j := job{Task: Task{Points: points, K: centres.Rows}, ctx: ctx}
	exponent := exponentFor(max(magnitude, other))
	if exponent != 0 {
		j.Points = points.scaled(-exponent)
	}
	j.workers = parallel.Acquire(j.wanted(defaultGrain, o))
	defer parallel.Release(j.workers)
	labels := make([]int, points.Rows)
	sums := scratch.Get[float64](tilesFor(points.Rows))
	defer sums.Release()
	if _, err := j.assign(centres.scaled(-exponent).Data, labels, sums.S); err != nil {
		return nil, err
	}
	return labels, nil
}

// assign labels every point with its nearest centre. It sets sums to the summed
// distance of each tile, and returns their total.
func (j *job) assign(centres []float64, labels []int, sums []float64) (total float64, err error) {
	p := &j.Points
	err = j.pass(len(sums), partsFor(len(sums), len(centres)), func(_, lo, hi int) {
		tile := scratch.Get[[width]float64](p.Cols)
		defer tile.Release()
		clear(tile.S)
		for t := lo; t < hi; t++ {
			p.load(tile.S, t*width)
			squares := far
			if n := lanes(p.Rows, t); n == width {
				kernel.Nearest(tile.S, centres, (*[width]int)(labels[t*width:]), &squares)
			} else {
				var last [width]int
				clear(squares[n:])
				kernel.Nearest(tile.S, centres, &last, &squares)
				copy(labels[t*width:], last[:])
			}
			sums[t] = kernel.SumOfRoots(&squares)
		}
	})
	for _, distance := range sums {
		total += distance
	}
	if err == nil && !(total < mostDistance) {
		err = errWild
	}
	return total, err
}

// complete makes k clusters with points in each: a centre without any, or one
// that is missing, goes to the point that is farthest from its own. If there are
// fewer distinct points than k, each is a cluster. It returns the centres and
// the new summed distance.
func (j *job) complete(centres []float64, labels []int, k int, distance float64) ([]float64, float64, error) {
	counts, used := make([]int, k), 0
	for _, label := range labels {
		if counts[label]++; counts[label] == 1 {
			if used++; used == k {
				return centres, distance, nil
			}
		}
	}
	p, d := &j.Points, j.Points.Cols
	centres = append(centres, make([]float64, k*d-len(centres))...)
	buffer := scratch.Get[float64](p.Rows)
	defer buffer.Release()
	squares, farthest := buffer.S, 0
	for i, label := range labels {
		if squares[i] = squaredDistance(p.row(i), centres[label*d:]); squares[i] > squares[farthest] {
			farthest = i
		}
	}
	for empty := slices.Index(counts, 0); empty >= 0 && squares[farthest] > 0; empty = slices.Index(counts, 0) {
		if err := j.ctx.Err(); err != nil {
			return nil, 0, err
		}
		centre := centres[empty*d:][:d]
		copy(centre, p.row(farthest))
		farthest = 0
		for i, label := range labels {
			if q := squaredDistance(p.row(i), centre); q < squares[i] {
				counts[label]--
				counts[empty]++
				squares[i], labels[i] = q, empty
			}
			if squares[i] > squares[farthest] {
				farthest = i
			}
		}
	}

	renumbered, kept := make([]int, k), centres[:0]
	for label, n := range counts {
		if renumbered[label] = len(kept) / d; n > 0 {
			kept = append(kept, centres[label*d:][:d]...)
		}
	}
	distance = 0
	for i, label := range labels {
		labels[i], distance = renumbered[label], distance+math.Sqrt(squares[i])
	}
	return kept, distance, nil
}
