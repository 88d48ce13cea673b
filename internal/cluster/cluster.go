// Package cluster is k-means. Centres are started and moved on a sample, and one
// pass then labels every point. The dispatcher picks the start and the effort.
package cluster

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/attune/attune/internal/call"
	"github.com/attune/attune/internal/parallel"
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
	Centres          Points
	Labels           []int
	Distance, Target float64
	Iterations       int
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

// Run clusters by the given plan, or if that is nil by the predictor's.
func Run(ctx context.Context, t Task, o *call.Options, plan *Plan) (Result, error) {
	if target(o) < 0 || target(o) > 1 {
		return Result{}, fmt.Errorf("cluster: %w: %v is not from 0 to 1", ErrAccuracy, target(o))
	}
	magnitude, err := t.Points.check("point")
	if err != nil {
		return Result{}, err
	}
	if t.K < 1 || t.K > t.Points.Rows {
		return Result{}, fmt.Errorf("cluster: %w: k is %d, and must be from 1 to the number of points, %d", ErrK, t.K, t.Points.Rows)
	}
	exponent := exponentFor(magnitude)
	if exponent != 0 {
		t.Points = t.Points.scaled(-exponent)
	}
	if plan == nil {
		plan = t.choose(o)
	}
	s := t.schedule(plan, o)
	j := job{Task: t, ctx: ctx, workers: parallel.Acquire(s.workers), rand: rand.New(rand.NewPCG(1, 2))}
	defer parallel.Release(j.workers)
	r, err := j.run(&s, o)
	if err != nil {
		return Result{}, err
	}
	if o.Explain != nil {
		o.Explain.Algorithm, o.Explain.Workers = Algorithms[s.start], j.workers
	}
	if exponent != 0 {
		r.Centres, r.Distance = r.Centres.scaled(exponent), math.Ldexp(r.Distance, exponent)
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

// run follows the schedule. If the points turn out farther from the centres than
// the target allows, beside those of the sample, then the sample missed
// something. It then carries on with a larger one, and updates the schedule.
func (j *job) run(s *schedule, o *call.Options) (Result, error) {
	n, d := j.Points.Rows, j.Points.Cols
	r := Result{Labels: make([]int, n), Target: target(o)}
	for {
		f, err := j.fit(s)
		if err != nil {
			return r, err
		}
		if r.Distance, err = j.assign(f.centres, r.Labels); err != nil {
			return r, err
		}
		r.Iterations += f.iterations
		if s.points < n && f.distance*float64(n) < r.Target*r.Distance {
			s.points = int(min(4*int64(s.points), int64(n)))
			if o.Algorithm == "" {
				s.start = plusPlusIndex
			}
			continue
		}
		centres, distance, err := j.complete(f.centres, r.Labels, f.k, r.Distance)
		r.Centres, r.Distance = Points{Rows: len(centres) / d, Cols: d, Data: centres, Stride: d}, distance
		return r, err
	}
}

// A fit is centres that suit a sample.
type fit struct {
	centres []float64
	// k is the number of clusters to make. A sample may yield fewer centres.
	k, iterations int
	// distance is the mean distance that all K centres would give in the sample.
	distance float64
}

func (j *job) fit(s *schedule) (f fit, err error) {
	sample := j.draw(s.points)
	defer sample.release()
	var curve *[]float64
	if s.keep < 1 {
		curve = new([]float64)
	}
	if f.centres, err = starts[s.start](sample, j.K, curve); err != nil {
		return f, err
	}
	f.k = j.K
	kept := 1.0
	if curve != nil {
		if all := (*curve)[len(*curve)-1]; all > 0 {
			f.k = 1 + slices.IndexFunc(*curve, func(distance float64) bool { return distance*s.keep <= all })
			f.centres, kept = f.centres[:f.k*j.Points.Cols], all/(*curve)[f.k-1]
		}
	}
	f.iterations, f.distance, err = sample.lloyd(f.centres, s.iterations)
	f.distance *= kept
	return f, err
}
