// Package training defines the problem "find" for the tuner.
package training

import (
	"fmt"

	"github.com/attune/attune/internal/algo/define"
	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/internal/testing/example"
	"github.com/attune/attune/problem"
)

type input struct {
	example.Call
	found, want bool
}

// Problem returns the problem "find". The size of an input is its number of values.
func Problem() *problem.Problem {
	return define.Problem(&example.Problem, define.Training[*input, example.Call, example.Plan]{
		Definition: problem.Definition[*input]{
			Traits:   problem.Traits{Optional: true, Sizes: problem.Between(1, 10_000)},
			Generate: generate,
			Reset:    func(in *input) { in.found = !in.want },
			Check:    check,
		},
		Call: func(in *input) *example.Call { return &in.Call },
		Run:  func(in *input, plan *example.Plan) { in.found = example.Find(&in.Call, &call.Options{}, plan) },
	})
}

// generate looks for any number among the even ones.
func generate(from problem.Input, _ *problem.Column) (*input, error) {
	evens := make([]int, from.Size)
	for i := range evens {
		evens[i] = 2 * i
	}
	value := from.Rand().IntN(2 * len(evens))
	return &input{Call: example.Call{Sorted: evens, Value: value}, want: value%2 == 0}, nil
}

func check(in *input) error {
	if in.found != in.want {
		return fmt.Errorf("the search for %d says %v", in.Value, in.found)
	}
	return nil
}
