package problem

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/attune/attune/internal/source/library"
	"github.com/attune/attune/model"
)

// A Batch is an input and its likes from other seeds, which are run together
// so that a quick call can be timed and its branches cannot be learned. The
// tuner measures through it, and a test of a definition can run it the same way:
// Reset, make the calls of a [Run], and Check.
//
// Only [Problem.Load] makes one, and later versions may add methods. Where the
// problem is External, Execute stands for Configured and Check. A Batch is not
// safe for concurrent use.
type Batch interface {
	// Grow extends the batch to the given number of timed calls, and adds a
	// third as many, at least one, to warm up on.
	Grow(calls int) error
	// Calls returns the number of timed calls.
	Calls() int
	// Reset makes every input fresh.
	Reset()
	// Attribute computes a reading on up to the given number of inputs, and
	// returns that of the first, and how many it took.
	Attribute(r Reading, most int) (value float64, inputs int)
	// Cost is [AttributeOf.Cost] on the first input, if the attribute has it.
	Cost(r Reading) (seconds float64, ok bool)
	// Execute is [Definition.Execute] on the first input.
	Execute(ctx context.Context, c Configuration, limit time.Duration) Outcome
	// Resolve is [Definition.Resolve] on the first input, where the constraints allow c.
	Resolve(c Configuration) (Values, bool)
	// Configured returns a run of the batch in a configuration.
	Configured(c Configuration) Run
	// Adaptive returns a run through the predictor, or nil.
	Adaptive() Run
	// Peer returns a run by the named rival, or nil if it does not apply.
	Peer(name string) Run
	// Check checks every result, and returns the mean score and accuracy where
	// the problem computes them. After Grow, that includes those of the warm-up.
	Check() (score, accuracy float64, err error)

	sealed()
}

// A Run makes a batch's calls: those to warm up on, or else the timed ones.
type Run func(warmUp bool)

type batch[In any] struct {
	d      *Definition[In]
	input  Input
	column *Column
	inputs []In
	// The calls take the inputs in turn: first the timed ones, then the others.
	timed, warm int
	// unique says that other seeds give inputs of another kind, or none, so the
	// batch holds copies.
	unique bool
}

func load[In any](d *Definition[In], in Input, column *Column) (Batch, error) {
	first, err := d.Generate(in, column)
	if err != nil {
		return nil, err
	}
	return &batch[In]{d: d, input: in, column: column, inputs: []In{first}, timed: 1, unique: len(d.Inputs) > 0}, nil
}

func (*batch[In]) sealed() {}

func (b *batch[In]) Grow(calls int) error {
	b.timed = max(b.timed, calls)
	b.warm = max(1, b.timed/3)
	for !b.d.Repeatable && len(b.inputs) < b.timed+b.warm {
		like := b.input
		if !b.unique {
			like.Seed += uint64(len(b.inputs)) * 0x9e3779b97f4a7c15
		}
		in, err := b.d.Generate(like, b.column)
		if err != nil {
			return err
		}
		if !b.unique && !b.alike(in) {
			b.unique = true
			continue
		}
		b.inputs = append(b.inputs, in)
	}
	return nil
}

// alike reports whether the free attributes of in are within a tenth of the
// first input's. Otherwise its time would be put down to the wrong attributes.
func (b *batch[In]) alike(in In) bool {
	if library.Has(b.d) {
		return true
	}
	if b.d.Reset != nil {
		b.d.Reset(b.inputs[0])
		b.d.Reset(in)
	}
	return !slices.ContainsFunc(b.d.Attributes, func(a AttributeOf[In]) bool {
		if a.Levels > 0 {
			return false
		}
		x, y := a.Of(b.inputs[0], 0), a.Of(in, 0)
		if math.IsNaN(x) || math.IsNaN(y) {
			return math.IsNaN(x) != math.IsNaN(y)
		}
		return math.Abs(x-y) > 0.1*math.Abs(x) || a.Kind == Enum && x != y
	})
}

func (b *batch[In]) Calls() int { return b.timed }

func (b *batch[In]) Reset() {
	if b.d.Reset == nil {
		return
	}
	for _, in := range b.inputs {
		b.d.Reset(in)
	}
}

func (b *batch[In]) Attribute(r Reading, most int) (float64, int) {
	of := b.d.Attributes[r.Attribute].Of
	n := max(1, min(most, len(b.inputs)))
	for _, in := range b.inputs[1:n] {
		of(in, r.Level)
	}
	return of(b.inputs[0], r.Level), n
}

func (b *batch[In]) Cost(r Reading) (float64, bool) {
	if cost := b.d.Attributes[r.Attribute].Cost; cost != nil {
		return cost(b.inputs[0], r.Level), true
	}
	return 0, false
}

func (b *batch[In]) Execute(ctx context.Context, c Configuration, limit time.Duration) Outcome {
	return b.d.Execute(ctx, b.inputs[0], c, limit)
}

func (b *batch[In]) Resolve(c Configuration) (Values, bool) {
	switch {
	case b.d.Constraints != nil && model.Forbids(b.d.Constraints(c), b.freeAttributes()):
		return c, false
	case b.d.Resolve == nil:
		return c, true
	}
	return b.d.Resolve(b.inputs[0], c)
}

// freeAttributes returns the first input's readings, with NaN for the sampled ones.
func (b *batch[In]) freeAttributes() (values []float64) {
	for _, a := range b.d.Attributes {
		if a.Levels == 0 {
			values = append(values, a.Of(b.inputs[0], 0))
		}
		for range a.Levels {
			values = append(values, math.NaN())
		}
	}
	return values
}

func (b *batch[In]) over(run func(In)) Run {
	if run == nil {
		return nil
	}
	return func(warmUp bool) {
		from, to := 0, b.timed
		if warmUp {
			from, to = b.timed, b.timed+b.warm
		}
		if b.d.Repeatable {
			for range to - from {
				run(b.inputs[0])
			}
			return
		}
		for _, in := range b.inputs[from:to] {
			run(in)
		}
	}
}

func (b *batch[In]) Configured(c Configuration) Run { return b.over(b.d.Prepare(c)) }

func (b *batch[In]) Adaptive() Run { return b.over(b.d.Adaptive) }

func (b *batch[In]) Peer(name string) Run {
	for _, p := range b.d.Peers {
		if p.Name == name && (p.Applies == nil || p.Applies(b.inputs[0])) {
			return b.over(p.Run)
		}
	}
	return nil
}

func (b *batch[In]) Check() (score, accuracy float64, err error) {
	for _, in := range b.inputs {
		if err := b.d.Check(in); err != nil {
			return 0, 0, err
		}
		if b.d.Score != nil {
			score += b.d.Score(in)
		}
		if b.d.Quality != nil {
			accuracy += b.d.Quality(in)
		}
	}
	n := float64(len(b.inputs))
	return score / n, accuracy / n, nil
}
