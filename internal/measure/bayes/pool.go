package bayes

import (
	"errors"
	"slices"

	"github.com/attune/attune/internal/measure/feasible"
	"github.com/attune/attune/problem"
)

// poolSize is the most points in the pool.
const poolSize = 512

// A pool is a sample of the points that the constraints on parameters allow.
type pool struct {
	points []feasible.Point
	all    bool // there are no others
}

func (s *Search) finder(limit int, allowed func(problem.Configuration) bool) *feasible.Finder {
	return &feasible.Finder{Space: s.space, Allowed: allowed, Rand: s.rng, Limit: limit}
}

func (s *Search) allowedAnywhere(c problem.Configuration) bool { return s.allowed(problem.Values{}, c) }

func (s *Search) allowedOn(in *context) func(problem.Configuration) bool {
	return func(c problem.Configuration) bool { return s.allowed(in.input.Attributes, c) }
}

// findAny makes sure that something is allowed on some input.
func (s *Search) findAny() error {
	allowed := func(c problem.Configuration) bool {
		return s.allowedAnywhere(c) && slices.ContainsFunc(s.open, func(in *context) bool { return s.allowed(in.input.Attributes, c) })
	}
	if allowed(s.spec.Complete(problem.Configuration{})) {
		return nil
	}
	// A check can cost one call for each input, so the calls are what is limited.
	calls, gaveUp := 0, false
	_, _, err := s.finder(feasible.Checks, func(c problem.Configuration) bool {
		if !s.allowedAnywhere(c) {
			return false
		}
		calls += len(s.open)
		gaveUp = calls > feasible.Checks
		return !gaveUp && allowed(c)
	}).Find(1)
	if gaveUp && errors.Is(err, feasible.ErrNone) {
		return feasible.ErrNotFound
	}
	return err
}

func (s *Search) filledPool() *pool {
	if s.pool == nil {
		// Finding none is possible here, where only the default is allowed.
		points, all, _ := s.finder(feasible.Checks, s.allowedAnywhere).Find(poolSize)
		s.pool = &pool{points, all}
	}
	return s.pool
}

// sample returns up to n points of the pool.
func (s *Search) sample(n int) []feasible.Point {
	points := s.filledPool().points
	n = min(n, len(points))
	for i := range n {
		j := i + s.rng.IntN(len(points)-i)
		points[i], points[j] = points[j], points[i]
	}
	return points[:n:n]
}

// untried returns up to n points that may run in a context and have not. It looks
// as hard as it must, and marks the context as exhausted if there are none.
func (s *Search) untried(in *context, n int) []feasible.Point {
	if in.exhausted {
		return nil
	}
	var points []feasible.Point
	for _, p := range s.sample(poolSize) {
		if len(points) < n && !in.tried(p) && s.allows(in, p) {
			points = append(points, p)
		}
	}
	if len(points) == 0 && !s.pool.all {
		points, _, _ = s.finder(max(feasible.Checks/len(s.open), 1<<16), func(c problem.Configuration) bool {
			if !s.allowed(in.input.Attributes, c) {
				return false
			}
			p := s.space.Point(c)
			return !in.tried(p) && !s.banned[p.Key()]
		}).Find(n)
		s.pool.points = append(s.pool.points, points...)
	}
	in.exhausted = len(points) == 0 && in.pending == 0
	return points
}
