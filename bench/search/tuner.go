package main

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/attune/attune/internal/measure/bayes"
	"github.com/attune/attune/internal/measure/feasible"
	"github.com/attune/attune/problem"
)

// A program gives the cost that a run measures, or NaN if it fails.
type program func(input int, c problem.Configuration) float64

// A search is one tuner at work on one space.
type search interface {
	// step makes one run, unless none is left to make.
	step(run program) error
	recommend(input int) (problem.Configuration, bool)
}

// A tuner starts searches.
type tuner struct {
	name  string
	start func(s *space, seed uint64) (search, error)
}

var (
	attune = tuner{"Attune", startAttune}
	random = tuner{"Random search", startRandom}
)

type attuneSearch struct {
	*bayes.Search
	inputs []bayes.Input
}

func startAttune(s *space, seed uint64) (search, error) { return newAttuneSearch(s, seed) }

func newAttuneSearch(s *space, seed uint64) (attuneSearch, error) {
	allowed := func(_ problem.Values, c problem.Configuration) bool { return s.allows(c) }
	inputs := s.inputs
	if inputs == nil {
		inputs = []bayes.Input{{}}
	}
	b, err := bayes.New(bayes.Options{Spec: &s.spec, Allowed: allowed, Inputs: inputs, Seed: seed})
	return attuneSearch{b, inputs}, err
}

func (a attuneSearch) step(run program) error {
	asked, ok := a.Ask()
	if !ok {
		return nil
	}
	input := slices.IndexFunc(a.inputs, func(in bayes.Input) bool { return in.Attributes.Equal(asked.Input.Attributes) })
	result := bayes.Result{Run: asked, Fitness: run(input, asked.Configuration)}
	if math.IsNaN(result.Fitness) {
		result.Status = problem.NotApplicable
	}
	a.Tell(result)
	return nil
}

func (a attuneSearch) recommend(input int) (problem.Configuration, bool) {
	c, _, ok := a.Best(a.inputs[input])
	return c, ok
}

// leastSeen is how the peers recommend: they take the inputs in turn, and keep
// the least cost that they saw on each.
type leastSeen struct {
	runs           int
	costs          []float64
	configurations []problem.Configuration
}

func newLeastSeen(s *space) leastSeen {
	return leastSeen{costs: slices.Repeat([]float64{math.Inf(1)}, len(s.least)), configurations: make([]problem.Configuration, len(s.least))}
}

func (l *leastSeen) input() int { return l.runs % len(l.costs) }

func (l *leastSeen) run(run program, c problem.Configuration) float64 {
	input := l.input()
	cost := run(input, c)
	if cost < l.costs[input] {
		l.costs[input], l.configurations[input] = cost, c
	}
	l.runs++
	return cost
}

func (l *leastSeen) recommend(input int) (problem.Configuration, bool) {
	return l.configurations[input], !math.IsInf(l.costs[input], 1)
}

// A randomSearch draws allowed configurations evenly, and none twice.
type randomSearch struct {
	leastSeen
	space  *space
	points *feasible.Space
	rng    *rand.Rand
	drawn  map[string]bool
}

func startRandom(s *space, seed uint64) (search, error) {
	return &randomSearch{newLeastSeen(s), s, feasible.NewSpace(s.spec.Parameters), rand.New(rand.NewPCG(seed, 2)), map[string]bool{}}, nil
}

func (r *randomSearch) step(run program) error {
	for range 1 << 16 {
		p := r.points.Random(r.rng)
		key := append(p, float64(r.input())).Key()
		if c := r.points.Configuration(p); !r.drawn[key] && r.space.allows(c) {
			r.drawn[key] = true
			r.run(run, c)
			break
		}
	}
	return nil
}
