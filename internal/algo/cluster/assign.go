package cluster

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"sync/atomic"

	"github.com/attune/attune/internal/algo/cluster/kernel"
	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/internal/run/parallel"
	"github.com/attune/attune/internal/run/scratch"
)

// Assign returns the index of the nearest centre for each point.
func Assign(ctx context.Context, points, centres Points, o *call.Options) ([]int, error) {
	if err := cmp.Or(points.checkShape("point"), centres.checkShape("centre")); err != nil {
		return nil, err
	}
	switch err := centres.checkFinite("centre"); {
	case err != nil:
		return nil, err
	case centres.Rows == 0:
		return nil, fmt.Errorf("cluster: %w: there are no centres", ErrK)
	case points.Rows == 0:
		return []int{}, nil
	case points.Cols != centres.Cols:
		return nil, fmt.Errorf("cluster: %w: the points have %d coordinates, and the centres %d", ErrShape, points.Cols, centres.Cols)
	}
	c := Call{Points: points, K: centres.Rows, Options: *o}
	j := job{Points: points, ctx: ctx, workers: parallel.Acquire(c.wanted(defaultGrain))}
	defer parallel.Release(j.workers)
	centres = centres.mapped(func(x float64) float64 { return x })
	labels := make([]int, points.Rows)
	var overflowed atomic.Bool
	err := j.assign(centres.Data, labels, func(tile int, squares *[width]float64) {
		for lane, square := range squares[:lanes(points.Rows, tile)] {
			if square >= leastDistance*leastDistance && square <= math.MaxFloat64 {
				continue
			}
			if !(square < 1) {
				overflowed.Store(true)
			}
			if i := tile*width + lane; !slices.Equal(points.row(i), centres.row(labels[i])) {
				labels[i] = nearestRescaled(points.row(i), &centres)
			}
		}
	})
	if err == nil && overflowed.Load() {
		err = points.checkFinite("point")
	}
	if err != nil {
		return nil, err
	}
	return labels, nil
}

// assign labels every point with its nearest centre, and then visits its tile's
// squared distances. Those of a point that is not finite are not finite.
func (j *job) assign(centres []float64, labels []int, visit func(tile int, squares *[width]float64)) error {
	p, tiles := &j.Points, tilesFor(j.Points.Rows)
	return j.pass(tiles, partsFor(tiles, len(centres)), func(_, lo, hi int) {
		room := scratch.Get[[width]float64](p.Cols + 1)
		defer room.Release()
		clear(room.S)
		tile, squares := room.S[:p.Cols], &room.S[p.Cols]
		for t := lo; t < hi; t++ {
			p.load(tile, t*width)
			*squares = far
			if n := lanes(p.Rows, t); n == width {
				kernel.Nearest(tile, centres, (*[width]int)(labels[t*width:]), squares)
			} else {
				var last [width]int
				clear(squares[n:])
				kernel.Nearest(tile, centres, &last, squares)
				copy(labels[t*width:], last[:])
			}
			visit(t, squares)
		}
	})
}

// label returns the k clusters that the centres make of all the points.
func (j *job) label(centres []float64, k int) (Result, error) {
	n, d := j.Points.Rows, j.Points.Cols
	labels, sums := make([]int, n), scratch.Get[float64](tilesFor(n))
	defer sums.Release()
	err := j.assign(centres, labels, func(tile int, squares *[width]float64) { sums.S[tile] = kernel.SumOfRoots(squares) })
	if err != nil {
		return Result{}, err
	}
	distance := 0.0
	for _, sum := range sums.S {
		distance += sum
	}
	if !(distance < mostDistance) {
		return Result{}, errRange
	}
	centres, distance, err = j.complete(centres, labels, k, distance)
	return Result{Centres: Points{Rows: len(centres) / d, Cols: d, Data: centres, Stride: d}, Labels: labels, Distance: distance}, err
}

// complete makes k clusters with points in each: a centre without any, or one
// that is missing, goes to the point that is farthest from its own. If there are
// fewer distinct points than k, each is a cluster. It returns the centres and
// the new summed distance.
func (j *job) complete(centres []float64, labels []int, k int, distance float64) ([]float64, float64, error) {
	counts, used := make([]int, k), 0
	for _, label := range labels {
		if counts[label] == 0 {
			used++
		}
		if used == k {
			return centres, distance, nil
		}
		counts[label]++
	}
	p, d := &j.Points, j.Points.Cols
	centres = append(centres, make([]float64, k*d-len(centres))...)
	buffer := scratch.Get[float64](p.Rows)
	defer buffer.Release()
	squares, farthest := buffer.S, 0
	for i, label := range labels {
		squares[i] = squaredDistance(p.row(i), centres[label*d:])
		if squares[i] > squares[farthest] {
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
		renumbered[label] = len(kept) / d
		if n > 0 {
			kept = append(kept, centres[label*d:][:d]...)
		}
	}
	distance = 0
	for i, label := range labels {
		labels[i], distance = renumbered[label], distance+math.Sqrt(squares[i])
	}
	return kept, distance, nil
}
