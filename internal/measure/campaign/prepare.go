package campaign

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/attune/attune/internal/measure/worker"
	"github.com/attune/attune/internal/table"
	"github.com/attune/attune/problem"
)

// mostRetries is the number of faulty inputs that may fail again at the start.
const mostRetries = 3

// prepare finds the inputs, and starts the model from all that is known.
func (s *dearSearch) prepare(ctx context.Context) (err error) {
	until := time.Now().Add(min(s.Budget, time.Until(s.Latest)))
	if err := s.redescribe(ctx, until); err != nil {
		return err
	}
	if s.pool, err = s.fillPool(ctx, s.Inputs, time.Now().Add(time.Until(until)/poolShare)); err != nil {
		return err
	}
	s.pace.manyInputs = len(s.pool.inputs) >= table.LeastToLearn
	for _, o := range s.Training {
		s.noteStored(o)
	}
	if err := s.awaitQuiet(ctx); err != nil {
		return err
	}
	if err := s.retryFaulty(ctx); err != nil {
		return err
	}
	if s.Latest.After(until.Add(s.Budget)) {
		s.reach = math.Inf(1) // time is no object
	}
	return s.remodel()
}

// noteStored takes from earlier calls what tells how long a run may be.
func (s *dearSearch) noteStored(o *table.Observation) {
	for _, c := range o.Configurations() {
		if s.Space.Good(o.Results[c]) && c.Admitted && !s.RuledOut(c) {
			s.proven = c
			break
		}
	}
	in, call := s.pool.byKey[table.ModelKeyOf(s.Space.ModelInput(o))], s.bestCall(o)
	if in != nil && call > 0 && s.Space.Problem.Fitness == problem.Time && s.Space.Problem.External {
		in.quickest = min(cmp.Or(in.quickest, call), call)
	}
}

// awaitQuiet keeps runs from being spent on a machine that is busy already. A time
// that the problem reports itself may be looked up or worked out, and is not watched
// if it comes out the same twice under load.
func (s *dearSearch) awaitQuiet(ctx context.Context) error {
	if !s.watched() {
		return nil
	}
	ended, end := context.WithCancel(ctx)
	end()
	if verdict, _ := s.Watch.Look(ended, true); verdict != worker.Disturbed {
		return nil
	}
	if candidates := s.Candidates(); !s.Space.Timed && len(candidates) > 0 {
		first := s.runNow(ctx, s.pool.inputs[0].seeds[0], candidates[0])
		second := s.runNow(ctx, first.observation, first.configuration)
		if s.Space.Good(first.result) && s.Space.Good(second.result) && slices.Equal(first.result.Fitness, second.result.Fitness) {
			s.Watch = nil
			return errors.Join(s.record(first.observed()), s.record(second.observed()))
		}
	}
	_, err := s.Watch.Look(ctx, true)
	return err
}

// retryFaulty gives the inputs on which nothing ran in earlier calls another run, in
// case the fault has been mended. Those that are still faulty leave the pool.
func (s *dearSearch) retryFaulty(ctx context.Context) error {
	failed := 0
	for _, o := range s.Space.Available(s.Training) {
		if !s.Space.Faulty(o) {
			continue
		}
		if failed < mostRetries {
			t := s.runNow(ctx, o, o.Failed()[0])
			if t.err != nil || t.abandoned {
				return t.err
			}
			if err := s.record(t.observed()); err != nil {
				return err
			}
		}
		if s.Space.Faulty(o) {
			failed++
			if s.proven != nil && len(o.Failed()) > 1 && len(s.pool.inputs) > 1 {
				s.pool.remove(o.Input)
			}
		}
	}
	return nil
}
