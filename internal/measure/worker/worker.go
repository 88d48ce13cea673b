package worker

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"github.com/attune/attune/model"
	"github.com/attune/attune/problem"
)

// A Worker is the parent's handle on the child. It starts the child when it is
// needed, and again with the same input and models after it died.
type Worker struct {
	// Memory is the most bytes that the child may hold; 0 means no limit.
	Memory int64
	// Processors is the child's GOMAXPROCS.
	Processors int
	// Columns is the folder that holds users' columns.
	Columns string
	// Patience is how long one request may take. A run that twice takes longer has hung.
	Patience time.Duration
	// Runs counts the runs, and may bound them. It can be nil.
	Runs *Counter

	process *process
	// here stands in for the child while the input is an external problem's.
	here   *child
	models []request
	input  []request // what makes the loaded input again
	calls  int
}

// ErrRunsSpent is the error of a run beyond a [Counter]'s bound.
var ErrRunsSpent = errors.New("all runs that were allowed are spent")

// A Counter counts the runs that workers start, retaken ones too.
type Counter struct {
	// Most bounds them, unless it is 0.
	Most    int
	started atomic.Int64
}

// Started returns the number of runs so far.
func (c *Counter) Started() int { return int(c.started.Load()) }

// Add counts runs that were made earlier.
func (c *Counter) Add(runs int) { c.started.Add(int64(runs)) }

func (c *Counter) take() error {
	if c == nil || c.started.Add(1) <= int64(c.Most) || c.Most == 0 {
		return nil
	}
	c.started.Add(-1)
	return ErrRunsSpent
}

// Close ends the child.
func (w *Worker) Close() {
	if w.process != nil {
		w.process.stop()
		w.process = nil
	}
}

func (w *Worker) ask(ctx context.Context, req request, limit time.Duration) (response, error) {
	if err := ctx.Err(); err != nil {
		return response{}, err
	}
	if w.here != nil {
		return w.here.answer(req)
	}
	if w.process == nil {
		p, err := start(w.Memory, w.Processors)
		if err != nil {
			return response{}, err
		}
		w.process = p
		for _, list := range [][]request{w.models, w.input} {
			for _, again := range list {
				if _, err := w.ask(ctx, again, w.Patience); err != nil {
					// Not %w: the fault is not that of the request in hand.
					return response{}, errors.Join(ctx.Err(), errors.New("restarting the measuring process: "+err.Error()))
				}
			}
		}
	}
	resp, err := w.process.ask(ctx, req, limit)
	if err != nil {
		w.process = nil
	} else if resp.Error != "" {
		err = errors.New(resp.Error)
	}
	return resp, err
}

// UseModel makes m the predictor of the contestant Learned or InUse, for its problem.
func (w *Worker) UseModel(ctx context.Context, kind Kind, m *model.Model) error {
	var file bytes.Buffer
	if err := model.Save(&file, m); err != nil {
		return err
	}
	req := request{Model: &modelRequest{kind, file.Bytes()}}
	w.here, w.input = nil, nil
	if _, err := w.ask(ctx, req, w.Patience); err != nil {
		return err
	}
	w.models = append(w.models, req)
	return nil
}

// load makes an input in the child, as a batch of one.
func (w *Worker) load(ctx context.Context, p *problem.Problem, in problem.Input) error {
	w.here = nil
	if p.External {
		w.here = &child{problems: []*problem.Problem{p}}
	}
	req := request{Load: &loadRequest{
		Problem: p.Name, Recipe: in.Recipe.String(), Size: in.Size, Seed: in.Seed, Name: in.Name, Column: in.Column, Folder: w.Columns,
	}}
	w.input, w.calls = nil, 1
	if _, err := w.ask(ctx, req, w.Patience); err != nil {
		return fmt.Errorf("making an input of %s (%s): %w", p.Name, Label(in), err)
	}
	w.input = []request{req}
	return nil
}

// grow extends the batch to a number of calls.
func (w *Worker) grow(ctx context.Context, calls int) error {
	req := request{Grow: calls}
	if _, err := w.ask(ctx, req, w.Patience); err != nil {
		return fmt.Errorf("making a batch of %d inputs: %w", calls, err)
	}
	w.input, w.calls = append(w.input, req), calls
	return nil
}

func (w *Worker) describe(ctx context.Context) (Attributes, error) {
	resp, err := w.ask(ctx, request{Describe: true}, w.Patience)
	if err != nil {
		return Attributes{}, fmt.Errorf("computing attributes: %w", err)
	}
	return resp.Attributes, nil
}

// run runs and checks a contestant on the input. One that is not done within
// the limit is cut off, or has hung if the limit is Patience or more.
// Whatever the contestant does is a status, and not an error.
func (w *Worker) run(ctx context.Context, who Contestant, limit time.Duration) (sample, error) {
	run := who.request()
	resp, err := w.ask(ctx, request{Run: &run}, min(limit, w.Patience))
	var death *deathError
	switch {
	case errors.As(err, &death):
		return sample{Status: death.status, Message: death.message}, nil
	case errors.Is(err, errTimeout) && limit >= w.Patience:
		return sample{Status: problem.Hung, Message: fmt.Sprintf("no answer in %v", w.Patience)}, nil
	case errors.Is(err, errTimeout):
		// The limit also covered resetting, checking and perhaps a warm-up, so
		// only a part of it is sure to have gone into one run.
		bound := limit.Seconds() / 4
		return sample{Status: problem.CutOff, Fitness: bound / float64(w.calls), Seconds: bound}, nil
	}
	return resp.Sample, err
}

// execute runs a configuration of an external problem on the input.
func (w *Worker) execute(ctx context.Context, who Contestant, limit time.Duration) (sample, error) {
	start := time.Now()
	o := w.here.batch.Execute(ctx, who.Configuration, limit)
	s := sample{Status: o.Status, Fitness: o.Fitness, Accuracy: o.Accuracy, Message: o.Message, Seconds: time.Since(start).Seconds()}
	return s.checked(), ctx.Err()
}

// Label describes an input for people.
func Label(in problem.Input) string {
	if in.Name != "" {
		return in.Name
	}
	if in.Size <= 1 && in.Recipe.Len() > 0 {
		return in.Recipe.String()
	}
	return strings.TrimSpace(fmt.Sprintf("size %d %v", in.Size, in.Recipe))
}
