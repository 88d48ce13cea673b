package worker

import (
	"context"
	"time"

	"github.com/attune/attune/internal/measure/race"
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

// Turns runs two contestants in turns, starting with the given one, and returns the
// typical run of each. The first turns are checked. Further ones follow in one request,
// so that nothing comes between them. After a run that is not OK, that is its
// contestant's result.
func (in *Input) Turns(ctx context.Context, two [2]Contestant, first int) (results [2]Result, err error) {
	order := [2]int{first, 1 - first}
	var req request
	for _, i := range order {
		s, err := in.run(ctx, two[i])
		if err != nil {
			return results, err
		}
		if s.Status != problem.OK {
			results[i].end(s)
			continue
		}
		results[i].Fitness, results[i].Accuracy = []float64{s.Fitness}, []float64{s.Accuracy}
		req.Turns = append(req.Turns, runRequest{two[i].Kind, two[i].Configuration.String(), two[i].Peer})
	}
	if len(req.Turns) < 2 || !Timed(in.problem.Fitness) || in.problem.External {
		return results, nil
	}
	resp, err := in.worker.ask(ctx, req, in.worker.Patience)
	if err != nil {
		// It cannot be told who failed, and doubt counts against the second.
		results[1] = Result{Status: problem.Crashed, Message: err.Error()}
		return results, ctx.Err()
	}
	for turn, i := range order {
		results[i].Fitness[0] = race.Typical(append(resp.Turns[turn], results[i].Fitness[0]))
	}
	return results, nil
}

// turns times contestants in turns, for mostTurns or about turnsTime.
func (c *child) turns(contestants []runRequest) ([][]float64, error) {
	const mostTurns, turnsTime = 8, 6 * time.Millisecond
	times := make([][]float64, len(contestants))
	used, start := meterOf(c.problem.Fitness), time.Now()
	for turn := 0; turn == 0 || turn < mostTurns && time.Since(start) < turnsTime; turn++ {
		for i, who := range contestants {
			run, err := c.prepare(who)
			if err != nil {
				return nil, err
			}
			times[i] = append(times[i], c.meter(used, run)/float64(c.batch.Calls()))
		}
	}
	return times, nil
}
