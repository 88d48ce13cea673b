// Package cluster is k-means. A call fits centres to a sample and labels all points.
// It keeps that result only if a lower bound on every clustering's distance shows it
// to be accurate enough. Otherwise it runs the reference.
package cluster

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/internal/run/parallel"
)

const (
	// DefaultAccuracy is the accuracy of a call that asks for none.
	DefaultAccuracy = 0.8
	// MostPredicted is the highest accuracy for which a sample is tried. The margins
	// of the lower bound leave no room for more.
	MostPredicted = 0.9
	// growth is the ratio of one sample to the last, and the least of all points to one.
	growth = 4
)

// A Call is points to put in K clusters, or AtMost so many.
type Call struct {
	Points  Points
	K       int
	AtMost  bool
	Options call.Options
}

// A Result is a clustering, with the sum of the distances to the centres.
type Result struct {
	Centres    Points
	Labels     []int
	Distance   float64
	Iterations int
	// Accuracy is a lower bound, and exact if the reference ran.
	Accuracy float64
}

// Target returns the accuracy asked for.
func (c *Call) Target() float64 { return c.Options.Target(DefaultAccuracy) }

// A job is the state of one call.
type job struct {
	Points  Points
	K       int
	ctx     context.Context
	workers int
	rand    *rand.Rand
	// iterations counts those of Lloyd.
	iterations int
}

// Run clusters by the given plan, or if that is nil by the predictor's.
func (c *Call) Run(ctx context.Context, plan *Plan) (Result, error) {
	if c.Target() < 0 || c.Target() > 1 {
		return Result{}, fmt.Errorf("cluster: %w: %v is not from 0 to 1", ErrAccuracy, c.Target())
	}
	if err := c.Points.checkShape("point"); err != nil {
		return Result{}, err
	}
	if c.K < 1 || c.K > c.Points.Rows {
		return Result{}, fmt.Errorf("cluster: %w: k is %d, and must be from 1 to the number of points, %d", ErrK, c.K, c.Points.Rows)
	}
	if plan == nil {
		plan = c.choose()
	}
	s := c.schedule(plan)
	j := job{Points: c.Points, K: c.K, ctx: ctx, workers: parallel.Acquire(s.workers)}
	defer parallel.Release(j.workers)
	// A scan of the coordinates can cost as much as labelling them, so it waits for a
	// sign of trouble.
	r, err := j.follow(&s)
	if errors.Is(err, errRange) || err == nil && j.underflowed(&r) {
		r, err = j.followRescaled(&s)
	}
	if err != nil {
		return Result{}, err
	}
	if d := c.Options.Explain; d != nil {
		d.Algorithm, d.Workers = Algorithms[s.start], j.workers
	}
	r.Iterations = j.iterations
	return r, nil
}

func (c *Call) choose() *Plan {
	o := &c.Options
	if c.Target() <= MostPredicted {
		return Problem.Choose(c, o, nil)
	}
	o.Exit(Name, "") // Run names the start and the workers
	return &Plan{start: max(slices.Index(Algorithms, o.Algorithm), plusPlusIndex), grain: defaultGrain}
}

// follow tries ever larger samples, and then all the points. It leaves the start
// that the result came from in s.
func (j *job) follow(s *schedule) (Result, error) {
	n := j.Points.Rows
	j.rand = newRand()
	for points, trim := s.points, s.trim; points <= n/growth; points, trim = growth*points, 0 {
		f, err := j.fitSample(points, s, trim)
		if err != nil {
			return Result{}, err
		}
		if f.bound < s.target*f.distance {
			if f.trimmed || searchAllowance*f.least >= s.target*f.distance {
				continue
			}
			break // not even a sample free of chance would do
		}
		r, err := j.label(f.centres, f.k)
		r.Accuracy = accuracy(f.bound*float64(n), r.Distance)
		if err != nil || r.Accuracy >= s.target {
			return r, err
		}
	}
	if !s.insisted {
		s.start = plusPlusIndex
	}
	reference, err := j.converge(plusPlusIndex)
	if err != nil || s.start == plusPlusIndex {
		reference.Accuracy = 1
		return reference, err
	}
	r, err := j.converge(s.start)
	r.Accuracy = accuracy(reference.Distance, r.Distance)
	return r, err
}

// converge iterates on all the points until nothing is gained. From k-means++, that
// is the reference, whatever the job did before.
func (j *job) converge(start int) (Result, error) {
	j.rand = newRand()
	all := j.draw(j.Points.Rows)
	defer all.release()
	centres, err := starts[start].Code(all)
	if err != nil {
		return Result{}, err
	}
	if _, err := all.lloyd(centres, 0, 0); err != nil {
		return Result{}, err
	}
	return j.label(centres, j.K)
}

func newRand() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

func accuracy(reference, distance float64) float64 {
	if distance <= reference {
		return 1
	}
	return reference / distance
}
