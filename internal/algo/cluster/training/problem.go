// Package training defines clustering as a problem for the tuner.
package training

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/attune/attune/internal/algo/cluster"
	"github.com/attune/attune/internal/algo/define"
	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/problem"
)

// Problem returns the problem "cluster". The size of an input is its number of points.
func Problem() *problem.Problem {
	d := problem.Definition[*input]{
		Accuracy: &problem.Accuracy{Name: "accuracy over target"},
		Traits: problem.Traits{
			Revision:   define.Revision(3, nil),
			SizeUnit:   "points",
			Optional:   true,
			Weight:     0.7,
			Rows:       true,
			Sizes:      problem.Between(100, 250_000),
			Draw:       draw,
			FromColumn: fromColumn,
		},
		Generate:   generate,
		Reset:      func(in *input) { in.result, in.err = cluster.Result{}, nil },
		Repeatable: true,
		Check:      (*input).check,
		Quality:    (*input).quality,
	}
	return define.Problem(&cluster.Problem, define.Training[*input, cluster.Call, cluster.Plan]{
		Definition: d,
		Call:       func(in *input) *cluster.Call { return &in.Call },
		Run:        (*input).run,
		Resolve:    func(in *input, plan *cluster.Plan) (string, bool) { return in.Resolve(plan), true },
	})
}

type input struct {
	cluster.Call
	result cluster.Result
	err    error
}

func generate(in problem.Input, column *problem.Column) (*input, error) {
	p, err := points(in, column)
	return &input{Call: cluster.Call{
		Points: p, K: min(in.Recipe.Int("k"), p.Rows), AtMost: in.Recipe.Bool("at_most"),
		Options: call.Options{Accuracy: in.Recipe.Float("target"), HasAccuracy: true},
	}}, err
}

func (in *input) run(plan *cluster.Plan) { in.result, in.err = in.Run(context.Background(), plan) }

func (in *input) quality() float64 { return in.result.Accuracy - in.Target() }

// check makes sure of the distance, on which the accuracy rests.
func (in *input) check() error {
	p, r := &in.Points, &in.result
	switch {
	case in.err != nil:
		return in.err
	case len(r.Labels) != p.Rows:
		return errors.New("not every point has a label")
	case r.Centres.Rows > in.K:
		return fmt.Errorf("there are %d clusters, where k is %d", r.Centres.Rows, in.K)
	}
	total := 0.0
	for i, label := range r.Labels {
		if label < 0 || label >= r.Centres.Rows {
			return fmt.Errorf("point %d is in cluster %d of %d", i, label, r.Centres.Rows)
		}
		square, centre := 0.0, r.Centres.Data[label*p.Cols:][:p.Cols]
		for c, x := range p.Data[i*p.Stride:][:p.Cols] {
			square += (x - centre[c]) * (x - centre[c])
		}
		total += math.Sqrt(square)
	}
	if !(math.Abs(total-r.Distance) <= 1e-9*total) {
		return fmt.Errorf("the distances add up to %v, not to %v", total, r.Distance)
	}
	return nil
}
