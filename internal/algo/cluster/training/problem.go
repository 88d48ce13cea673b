// Package training defines clustering as a problem for the tuner.
package training

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/attune/attune/internal/algo/cluster"
	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/problem"
)

// Problem returns the problem "cluster". The size of an input is its number of points.
func Problem() *problem.Problem {
	return problem.MustDefine(problem.Definition[*input]{
		Name:       cluster.Problem,
		Accuracy:   &problem.Accuracy{Name: "accuracy over target"},
		Attributes: attributes(),
		Parameters: parameters(),
		Traits: problem.Traits{
			Revision:   func(problem.Configuration) int { return 2 },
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
		Resolve: func(in *input, c problem.Configuration) (problem.Values, bool) {
			return problem.Values{}.WithEnum("schedule", in.task.Resolve(planOf(c), &in.options)), true
		},
		Prepare: func(c problem.Configuration) func(*input) {
			plan := planOf(c)
			return func(in *input) { in.run(plan) }
		},
		Check:    (*input).check,
		Quality:  (*input).quality,
		Adaptive: func(in *input) { in.run(nil) },
	})
}

func planOf(c problem.Configuration) *cluster.Plan { return &cluster.Slot.Choice(c.String()).Plan }

func attributes() []problem.AttributeOf[*input] {
	all := make([]problem.AttributeOf[*input], len(cluster.Attributes))
	for i, a := range cluster.Attributes {
		field := problem.Field{Name: a.Name, Kind: problem.Float}
		switch {
		case a.Name == "at_most":
			field.Kind = problem.Bool
		case a.Levels == 0 && a.Name != "target":
			field.Kind, field.Log = problem.Int, true
		}
		all[i].Field, all[i].Levels = field, a.Levels
		all[i].Of = func(in *input, level int) float64 { return in.task.Attribute(&in.options, i, level) }
	}
	return all
}

func parameters() []problem.Parameter {
	number := func(r cluster.Range, when []problem.Condition) problem.Parameter {
		return problem.Parameter{
			Field:   problem.Field{Name: r.Name, Kind: problem.Int, Min: float64(r.Min), Max: float64(r.Max), Log: r.Min > 0},
			Default: problem.IntValue(int64(r.Default)), When: when,
		}
	}
	return []problem.Parameter{
		{Field: problem.Field{Name: problem.AlgorithmParameter, Kind: problem.Enum, Values: cluster.Algorithms}, Primary: true},
		{Field: problem.Field{Name: "workers", Kind: problem.Enum, Values: cluster.Workers}, Primary: true},
		number(cluster.Grain, problem.Is("workers", "many")),
		number(cluster.Sample, nil), number(cluster.Iterations, nil), number(cluster.Trim, nil),
	}
}

type input struct {
	task    cluster.Task
	options call.Options
	// reference is the summed distance of the converged reference.
	reference float64
	result    cluster.Result
	err       error
}

func generate(in problem.Input, column *problem.Column) (*input, error) {
	p, err := points(in, column)
	if err != nil {
		return nil, err
	}
	task := cluster.Task{Points: p, K: min(in.Recipe.Int("k"), p.Rows), AtMost: in.Recipe.Bool("at_most")}
	reference, err := cluster.Run(context.Background(), task, &call.Options{Accuracy: 1, HasAccuracy: true}, nil)
	return &input{
		task: task, reference: reference.Distance,
		options: call.Options{Accuracy: in.Recipe.Float("target"), HasAccuracy: true},
	}, err
}

func (in *input) run(plan *cluster.Plan) {
	in.result, in.err = cluster.Run(context.Background(), in.task, &in.options, plan)
}

func (in *input) quality() float64 {
	accuracy := 1.0
	if in.result.Distance > in.reference {
		accuracy = in.reference / in.result.Distance
	}
	return accuracy - in.options.Accuracy
}

// check makes sure of the distance, on which the accuracy rests.
func (in *input) check() error {
	p, r := &in.task.Points, &in.result
	switch {
	case in.err != nil:
		return in.err
	case len(r.Labels) != p.Rows:
		return errors.New("not every point has a label")
	case r.Centres.Rows > in.task.K:
		return fmt.Errorf("there are %d clusters, where k is %d", r.Centres.Rows, in.task.K)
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
