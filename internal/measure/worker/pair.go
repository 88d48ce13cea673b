package worker

import (
	"context"

	"github.com/attune/attune/problem"
)

// Sibling returns a worker with the same limits, whose child is another process.
func (w *Worker) Sibling() *Worker {
	return &Worker{Memory: w.Memory, Processors: w.Processors, Columns: w.Columns, Patience: w.Patience, Runs: w.Runs}
}

// Make makes an input in the child, and neither runs nor describes it.
func (w *Worker) Make(ctx context.Context, p *problem.Problem, input problem.Input) (*Input, error) {
	return &Input{worker: w, problem: p}, w.load(ctx, p, input)
}

// Describe computes the input's attributes, and times them on the batch as it is now.
func (in *Input) Describe(ctx context.Context) (err error) {
	in.Attributes, err = in.worker.describe(ctx)
	return err
}

// Turns runs two contestants in turns, twice each, starting with the given one. It
// returns the better run of each, since a disturbance or a cold start only ever adds
// to a time. After a run that is not OK, that is its contestant's result.
func (in *Input) Turns(ctx context.Context, two [2]Contestant, first int) (results [2]Result, err error) {
	for turn := range 4 {
		i := (first + turn) % 2
		r := &results[i]
		if r.Status != problem.OK {
			continue
		}
		s, err := in.run(ctx, two[i])
		switch {
		case err != nil:
			return results, err
		case s.Status != problem.OK:
			r.end(s)
		case r.Fitness == nil || s.Fitness < r.Fitness[0]:
			r.Fitness, r.Accuracy = []float64{s.Fitness}, []float64{s.Accuracy}
		}
	}
	return results, nil
}
