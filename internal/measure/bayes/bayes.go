// Package bayes chooses runs where each is costly. It keeps one model of all the
// runs so far, over parameters and attributes, and asks for the run that promises
// the greatest improvement. It reads no clock: the same seed and results give the
// same runs.
//
// The default runs first, and then a few configurations that are spread out. Two runs
// in five must differ from the best so far in a parameter drawn at random, so that an
// early impression does not settle the matter. Among whole numbers the model expects
// powers of two to do well, until runs show otherwise. A run that was cut off counts
// as at least that bad.
//
// After 20 runs, or sooner if few are planned, the best is repeated. If the result is
// the same, the metric is exact and nothing is repeated again; a value of up to three
// digits is checked twice, and a time four times. Otherwise four repeats measure the
// noise, and further ones go to close rivals.
package bayes

import (
	"math"
	"math/rand/v2"

	"github.com/attune/attune/internal/measure/feasible"
	"github.com/attune/attune/internal/run/finite"
	"github.com/attune/attune/problem"
)

// An Input is something to run on.
type Input struct {
	// ID tells inputs apart, even if their attributes are the same.
	ID string
	// Attributes may lack some.
	Attributes problem.Values
}

// Options describe what is to be searched.
type Options struct {
	Spec *problem.Spec
	// Allowed holds the constraints; nil allows all. A constraint on an attribute
	// that is missing must hold.
	Allowed func(attributes problem.Values, c problem.Configuration) bool
	// Inputs are those to run on, and to find answers for. If there are none,
	// the zero Input is the only one.
	Inputs []Input
	Seed   uint64
}

// A Run is one start of the program.
type Run struct {
	Input         Input
	Configuration problem.Configuration
}

// A Result says how a run ended.
type Result struct {
	Run
	Status problem.Status
	// Fitness is as measured. If the run was cut off, the truth is no better.
	Fitness  float64
	Accuracy float64
	// Source is empty for this host. Results from elsewhere inform the model, but
	// never count as measured.
	Source string
}

// A Search hands out runs and takes their results. It is not safe for concurrent use.
type Search struct {
	spec    *problem.Spec
	allowed func(attributes problem.Values, c problem.Configuration) bool
	space   *feasible.Space
	seed    uint64
	rng     *rand.Rand
	planned int
	effort  float64

	// starts are run before anything is chosen, and standard is the default, or nil.
	starts   []feasible.Point
	standard feasible.Point
	pool     *pool
	verdicts map[place]bool // a cache of allowed
	axes     []axis         // of the parameters

	record
	// open holds the contexts of Options.Inputs, in random order.
	open []*context

	summary *summary // nil when a result has come since
	models
}

// New starts a search. Its error is [feasible.ErrNone] if the constraints allow
// nothing on any input, and [feasible.ErrNotFound] if that is likely but unproved.
func New(o Options) (*Search, error) {
	s := &Search{
		spec: o.Spec, allowed: o.Allowed, space: feasible.NewSpace(o.Spec.Parameters),
		seed: o.Seed, rng: rand.New(rand.NewPCG(o.Seed, 0)), effort: askEffort, record: newRecord(o.Spec),
		verdicts: map[place]bool{},
	}
	if s.allowed == nil {
		s.allowed = func(problem.Values, problem.Configuration) bool { return true }
	}
	if len(o.Inputs) == 0 {
		o.Inputs = []Input{{}}
	}
	for _, in := range o.Inputs {
		if c := s.contextOf(in, ""); !c.open {
			c.open = true
			s.open = append(s.open, c)
		}
	}
	s.rng.Shuffle(len(s.open), func(i, j int) { s.open[i], s.open[j] = s.open[j], s.open[i] })
	hasDefault, hasPrimary := false, false
	for _, p := range o.Spec.Parameters {
		s.axes = append(s.axes, newAxis(p.Field))
		hasDefault = hasDefault || p.Default.Kind() != 0
		hasPrimary = hasPrimary || p.Primary
	}
	if hasDefault || hasPrimary {
		for _, c := range o.Spec.Baselines() {
			s.starts = append(s.starts, s.space.Point(c))
		}
	}
	if hasDefault {
		s.standard = s.starts[0]
	}
	if err := s.findAny(); err != nil {
		return nil, err
	}
	return s, nil
}

// SetRuns sets the number of runs that is planned, with those already made.
func (s *Search) SetRuns(n int) { s.planned = n }

// SetEffort sets the share of the usual work that goes into choosing a run, from
// 0.01 to 1.
func (s *Search) SetEffort(share float64) { s.effort = askEffort * min(max(share, 0.01), 1) }

// Tell records a result, whether or not its run was asked for. It ignores a
// configuration that is not in the space.
func (s *Search) Tell(r Result) {
	if s.spec.Check(r.Configuration) != nil {
		return
	}
	if r.Source == "" {
		s.Drop(r.Run)
	}
	if !finite.Is(r.Fitness) && (r.Status == problem.OK || r.Status == problem.CutOff) {
		r.Status = problem.NotApplicable
	}
	if math.IsNaN(r.Accuracy) {
		r.Accuracy = math.Inf(-1)
	}
	s.add(s.cellOf(s.contextOf(r.Input, r.Source), s.space.Point(s.spec.Complete(r.Configuration))), r)
	s.summary = nil
}

// Drop withdraws a run that was asked for and will not be told.
func (s *Search) Drop(run Run) {
	c := s.contextOf(run.Input, "").cells[s.space.Point(run.Configuration).Key()]
	if c != nil && c.pending > 0 {
		s.setPending(c, c.pending-1)
	}
}

func (s *Search) setPending(c *cell, n int) {
	c.context.pending += n - c.pending
	s.pending += n - c.pending
	c.pending = n
	s.guide.current = nil
}

// A place is a point, by its key, in a context.
type place struct {
	in  *context
	key string
}

// allows reports whether p may run in a context.
func (s *Search) allows(in *context, p feasible.Point) bool {
	key := p.Key()
	if c := in.cells[key]; s.banned[key] || c != nil && c.failures > 0 {
		return false
	}
	allowed, known := s.verdicts[place{in, key}]
	if !known {
		if len(s.verdicts) > 1<<16 {
			clear(s.verdicts)
		}
		allowed = s.allowed(in.input.Attributes, s.space.Configuration(p))
		s.verdicts[place{in, key}] = allowed
	}
	return allowed
}
