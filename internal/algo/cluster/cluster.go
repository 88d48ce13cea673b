// Package cluster is k-means. Centres are started and moved on a sample, and one
// pass then labels every point. The dispatcher picks the start and the effort,
// and a call carries on while its estimate of the accuracy falls short.
package cluster

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/internal/run/parallel"
	"github.com/attune/attune/internal/run/scratch"
)

const (
	// DefaultAccuracy is the accuracy of a call that asks for none.
	DefaultAccuracy = 0.8
	// MostPredicted is the highest accuracy that is left to the predictor. Two
	// converged runs can differ by more, so past it the reference itself runs.
	MostPredicted = 0.95
)

// A Task is points to put in K clusters, or AtMost so many.
type Task struct {
	Points Points
	K      int
	AtMost bool
}

// A Result is a clustering, with the sum of the distances to the centres.
type Result struct {
	Centres    Points
	Labels     []int
	Distance   float64
	Iterations int
	// Accuracy is an estimate, unless the reference ran.
	Accuracy, Target float64
}

func target(o *call.Options) float64 {
	if o.HasAccuracy {
		return o.Accuracy
	}
	return DefaultAccuracy
}

// A job is the state of one call.
type job struct {
	Task
	ctx     context.Context
	workers int
	rand    *rand.Rand
}

// mostDistance is more than the distances of scaled points can add up to.
const mostDistance = 0x1p400

// errWild ends a job that met a coordinate that is not finite, or needs scaling.
var errWild = errors.New("cluster: a distance is out of range")

// Run clusters by the given plan, or if that is nil by the predictor's.
func Run(ctx context.Context, t Task, o *call.Options, plan *Plan) (Result, error) {
	if target(o) < 0 || target(o) > 1 {
		return Result{}, fmt.Errorf("cluster: %w: %v is not from 0 to 1", ErrAccuracy, target(o))
	}
	if err := t.Points.checkShape("point"); err != nil {
		return Result{}, err
	}
	if t.K < 1 || t.K > t.Points.Rows {
		return Result{}, fmt.Errorf("cluster: %w: k is %d, and must be from 1 to the number of points, %d", ErrK, t.K, t.Points.Rows)
	}
	// A scan of the coordinates can cost as much as labelling them, so it waits
	// for a sign of trouble. The reference takes too long to try first.
	if target(o) <= MostPredicted && t.Points.tame() {
		if r, err := t.run(ctx, o, plan); !errors.Is(err, errWild) {
			return r, err
		}
	}
	magnitude, err := t.Points.magnitude("point")
	if err != nil {
		return Result{}, err
	}
	exponent := exponentFor(magnitude)
	if exponent == 0 {
		return t.run(ctx, o, plan)
	}
	t.Points = t.Points.scaled(-exponent)
	r, err := t.run(ctx, o, plan)
	if err == nil {
		r.Centres, r.Distance = r.Centres.scaled(exponent), math.Ldexp(r.Distance, exponent)
	}
	return r, err
}

func (t *Task) run(ctx context.Context, o *call.Options, plan *Plan) (Result, error) {
	if plan == nil {
		plan = t.choose(o)
	}
	s := t.schedule(plan, o)
	j := job{Task: *t, ctx: ctx, workers: parallel.Acquire(s.workers), rand: rand.New(rand.NewPCG(1, 2))}
	defer parallel.Release(j.workers)
	r, start, err := j.follow(s)
	if err != nil {
		return Result{}, err
	}
	if o.Explain != nil {
		o.Explain.Algorithm, o.Explain.Workers = Algorithms[start], j.workers
	}
	return r, nil
}

func (t *Task) choose(o *call.Options) *Plan {
	if target(o) <= MostPredicted {
		return &Slot.Choose(o,
			func(index, level int) float64 { return t.Attribute(o, index, level) },
			func(*Plan) bool { return true }).Plan
	}
	if o.Explain != nil {
		*o.Explain = call.Decision{Problem: Problem}
	}
	return &Plan{start: max(slices.Index(Algorithms, o.Algorithm), plusPlusIndex), grain: defaultGrain}
}

// follow fits centres and labels the points. While the sample may have cost the
// target, it carries on with a larger one. It also returns the start that the
// centres came from.
func (j *job) follow(s schedule) (r Result, start int, err error) {
	const growth = 3
	n, d := j.Points.Rows, j.Points.Cols
	r = Result{Labels: make([]int, n), Target: s.target}
	sums := scratch.Get[float64](tilesFor(n))
	defer sums.Release()
	for ; ; s.points = int(min(growth*int64(s.points), int64(n))) {
		f, err := j.fit(&s)
		if err != nil {
			return r, 0, err
		}
		r.Iterations += f.iterations
		sampled := s.points < n
		if sampled && f.accuracy < s.target {
			continue
		}
		if r.Distance, err = j.assign(f.centres, r.Labels, sums.S); err != nil {
			return r, 0, err
		}
		if sampled {
			if f.accuracy = j.review(&f, &r, sums.S); f.accuracy < s.target {
				continue
			}
		}
		centres, distance, err := j.complete(f.centres, r.Labels, f.k, r.Distance)
		r.Centres, r.Distance = Points{Rows: len(centres) / d, Cols: d, Data: centres, Stride: d}, distance
		if r.Accuracy = f.accuracy * f.handicap; distance == 0 {
			r.Accuracy = 1
		}
		return r, f.start, err
	}
}
