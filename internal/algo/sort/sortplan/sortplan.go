// Package sortplan is the dispatcher that the sorts of strings and records
// share. Each of them describes a call as a [Job], and declares a [Slot].
package sortplan

import (
	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/internal/run/parallel"
	"github.com/attune/attune/internal/run/registry"
	"github.com/attune/attune/internal/run/scratch"
)

// The range and the default of the parameter "grain": the least work that is
// worth a worker, in units of one element of a full sort.
const (
	MinGrain     = 256
	DefaultGrain = 2048
	MaxGrain     = 1 << 16
)

// The attributes that every slot starts with.
const (
	attrSize = iota
	attrProcessors
	attrSortedness
	attrDuplication
	attrTurns
	// Own is the index of the first of a slot's own attributes.
	Own
)

// Levels is the number of levels of a sampled attribute.
const Levels = 3

// Attributes returns all the attributes of a slot, given its own.
func Attributes(own []registry.Attribute) []registry.Attribute {
	return append([]registry.Attribute{
		attrSize:        {Name: "size"},
		attrProcessors:  {Name: "processors"},
		attrSortedness:  {Name: "sortedness", Levels: Levels},
		attrDuplication: {Name: "duplication", Levels: Levels},
		attrTurns:       {Name: "turns", Levels: Levels},
	}, own...)
}

// A Plan is a configuration without its algorithm.
type Plan struct {
	algorithm int // index into the slot's Algorithms
	grain     int // 0 for one worker
}

// A Slot holds the predictor of one of these problems.
type Slot = registry.Slot[Plan]

// A Job is one call, ready to be run by any of its problem's algorithms.
type Job interface {
	// Len returns the number of elements.
	Len() int
	// Work returns the length of a full sort that takes about as long.
	Work() int
	// Compare compares two elements of the input by their indices.
	Compare(i, j int) int
	// Attribute computes one of the slot's own attributes.
	Attribute(index, level int) float64
	// Applies reports whether an algorithm can do the job.
	Applies(algorithm string) bool
	// Run does the job with an algorithm that applies.
	Run(algorithm string, workers int)
}

// Parse is the Parse of every slot.
func Parse(algorithm int, s *registry.Settings) Plan {
	const many = 1
	p := Plan{algorithm: algorithm}
	if s.Enum("workers", many, "one", "many") == many {
		p.grain = s.Int("grain", DefaultGrain, MinGrain, MaxGrain)
	}
	return p
}

// Fix returns a choice in the form of [call.Options.Fixed].
func Fix(c *registry.Choice[Plan]) *call.Configuration {
	return &call.Configuration{Algorithm: c.Algorithm, Grain: c.Plan.grain}
}

// Dispatch does a job with the first predicted configuration that applies, or
// with o.Fixed.
func Dispatch(slot *Slot, job Job, o *call.Options) {
	if c := o.Fixed; c != nil {
		run(c.Algorithm, Plan{grain: c.Grain}, job, o)
		return
	}
	c := slot.Choose(o,
		func(index, level int) float64 { return Attribute(job, o, index, level) },
		func(p *Plan) bool { return job.Applies(slot.Algorithms[p.algorithm]) },
	)
	run(c.Algorithm, c.Plan, job, o)
}

func run(algorithm string, p Plan, job Job, o *call.Options) {
	workers := parallel.Acquire(p.Workers(job.Work(), o))
	defer parallel.Release(workers)
	if o.Explain != nil {
		o.Explain.Workers = workers
	}
	parallel.Summon(workers)
	job.Run(algorithm, workers)
}

// Workers returns how many workers the plan asks for.
func (p Plan) Workers(work int, o *call.Options) int {
	if p.grain == 0 || work < 2*p.grain {
		return 1
	}
	return min(work/p.grain, parallel.Allot(o.Workers, parallel.ExactProcs()))
}

// Share acquires workers for a step that runs before any plan is chosen. The
// caller releases them.
func Share(work int, o *call.Options) int {
	return parallel.Acquire(Plan{grain: DefaultGrain}.Workers(work, o))
}

// Exit explains a call that ended before the predictor was asked.
func Exit(slot *Slot, o *call.Options, algorithm string, workers int) {
	if o.Explain != nil {
		*o.Explain = call.Decision{Problem: slot.Problem, Algorithm: algorithm, Workers: workers}
	}
}

// Fits reports whether a call may borrow so many bytes.
func Fits(bytes int, o *call.Options) bool {
	return bytes <= o.MaxScratch && scratch.Affordable(bytes)
}
