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
	a, b := first, 1-first
	for _, i := range [2]int{a, b} {
		s, err := in.run(ctx, two[i])
		if err != nil {
			return results, err
		}
		if s.Status != problem.OK {
			results[i].end(s)
			continue
		}
		results[i].Fitness, results[i].Accuracy = []float64{s.Fitness}, []float64{s.Accuracy}
	}
	if results[a].Status != problem.OK || results[b].Status != problem.OK || !Timed(in.problem.Fitness) || in.problem.External {
		return results, nil
	}
	const mostRounds = 16
	rounds, err := in.takeTurns(ctx, []Contestant{two[a], two[b]}, mostRounds)
	if err != nil {
		// It cannot be told who failed, and doubt counts against the second.
		results[1] = Result{Status: problem.Crashed, Message: err.Error()}
		return results, ctx.Err()
	}
	// Neighbours in time meet the machine at the same speed.
	var times, ratios []float64
	for _, round := range append(rounds, []float64{results[a].Fitness[0], results[b].Fitness[0]}) {
		times, ratios = append(times, round[0]), append(ratios, round[1]/round[0])
	}
	results[a].Fitness[0] = race.Median(times)
	results[b].Fitness[0] = race.Median(times) * race.Middle(ratios)
	return results, nil
}

// takeTurns runs contestants in turns, unchecked, for so many rounds or about turnsTime.
// It returns the times of each round.
func (in *Input) takeTurns(ctx context.Context, order []Contestant, rounds int) ([][]float64, error) {
	req := turnsRequest{Rounds: rounds}
	for _, who := range order {
		req.Order = append(req.Order, who.request())
	}
	resp, err := in.worker.ask(ctx, request{Turns: &req}, in.worker.Patience)
	return resp.Turns, err
}

const turnsTime = 12 * time.Millisecond

func (c *child) turns(req *turnsRequest) (rounds [][]float64, err error) {
	used, start := meterOf(c.problem.Fitness), time.Now()
	for len(rounds) == 0 || len(rounds) < req.Rounds && time.Since(start) < turnsTime {
		var times []float64
		for _, who := range req.Order {
			run, err := c.prepare(who)
			if err != nil {
				return nil, err
			}
			times = append(times, c.meter(used, run)/float64(c.batch.Calls()))
		}
		rounds = append(rounds, times)
	}
	return rounds, nil
}
