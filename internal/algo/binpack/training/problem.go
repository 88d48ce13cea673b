// Package training defines bin packing as a problem for the tuner.
package training

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/attune/attune/internal/algo/binpack"
	"github.com/attune/attune/internal/algo/define"
	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/problem"
)

// Problem returns the problem "binpack". The size of an input is its number of
// items. A configuration names the heuristic to start with, and its time
// includes carrying on.
func Problem() *problem.Problem {
	d := problem.Definition[*input]{
		Accuracy: &problem.Accuracy{Name: "fill over target"},
		Traits: problem.Traits{
			Revision:   define.Revision(2, nil),
			Optional:   true,
			Weight:     0.7,
			SizeUnit:   "items",
			Sizes:      func(env problem.Env) (int64, int64) { return 200, max(200, min(100_000, env.Memory/256)) },
			Scored:     1000,
			Draw:       draw,
			FromColumn: fromColumn,
		},
		Generate: generate,
		Reset:    func(in *input) { in.result, in.err = binpack.Result{}, nil },
		Check:    (*input).check,
		Quality:  func(in *input) float64 { return in.result.Accuracy - in.options.Accuracy },
	}
	return define.Problem(&binpack.Problem, define.Training[*input, binpack.Call, binpack.Heuristic]{
		Definition: d,
		Call:       func(in *input) *binpack.Call { return &in.call },
		Run:        (*input).run,
		Resolve: func(in *input, first *binpack.Heuristic) (string, bool) {
			if in.startIsMoot() {
				return "", true
			}
			return first.String(), true
		},
	})
}

type input struct {
	sizes   []int64
	call    binpack.Call // as the dispatcher has them when it asks for attributes
	options call.Options
	// startIsMoot reports whether the work is the same for every configuration:
	// that is, none of the heuristics gets its turn, or all do.
	startIsMoot func() bool
	result      binpack.Result
	err         error
}

func generate(in problem.Input, column *problem.Column) (*input, error) {
	x, err := fractions(in, column)
	if err != nil {
		return nil, err
	}
	sizes := make([]int64, len(x))
	for i := range x {
		sizes[i] = int64(x[i] * capacity)
	}
	items, err := binpack.NewItems(sizes, capacity)
	o := call.Options{Accuracy: in.Recipe.Float("target"), HasAccuracy: true}
	return &input{sizes: sizes, call: binpack.Call{Items: items, Target: o.Accuracy}, options: o, startIsMoot: sync.OnceValue(func() bool {
		r, err := binpack.Pack(context.Background(), sizes, capacity, &o, nil)
		return items.NextFitMeets(o.Accuracy) || err == nil && !r.Met && r.Bins > r.LowerBound
	})}, err
}

func (in *input) run(first *binpack.Heuristic) {
	in.result, in.err = binpack.Pack(context.Background(), in.sizes, capacity, &in.options, first)
}

func (in *input) check() error {
	if in.err != nil {
		return in.err
	}
	if len(in.result.Bin) != len(in.sizes) {
		return errors.New("not every item has a bin")
	}
	loads := make([]int64, in.result.Bins)
	for item, bin := range in.result.Bin {
		if bin < 0 || bin >= len(loads) {
			return fmt.Errorf("item %d is in bin %d of %d", item, bin, len(loads))
		}
		loads[bin] += in.sizes[item]
		if loads[bin] > capacity {
			return fmt.Errorf("bin %d overflows", bin)
		}
	}
	return nil
}
