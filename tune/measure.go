package tune

import (
	"context"
	"errors"
	"math"
	"slices"
	"time"

	train "github.com/attune/attune/internal/measure/campaign"
	measure "github.com/attune/attune/internal/measure/worker"
)

// overrun is the share of the budget by which the last input of a step may run
// over before it is abandoned.
const overrun = 0.04

// calmRounds is the number of rounds in a row that must leave the answer on listed
// inputs as it is, before the rest of the budget is given up.
const calmRounds = 2

// A phase is a part of the measuring. Every problem gets its turn in each, so
// that a run which is stopped early has something on all of them.
type phase struct {
	activity string
	share    float64 // of the time
	inputs   float64 // the share of an input limit that is reached by its end
	run      func(ctx context.Context, c *train.Campaign, j *job, limit train.Limit) error
}

var phases = []phase{
	{"measuring", 0.12, 0.2, explore},
	{"searching", 0.22, 0.2, func(ctx context.Context, c *train.Campaign, j *job, limit train.Limit) error {
		if j.settings.NoSearch {
			return nil
		}
		return c.Search(ctx, limit.Until)
	}},
	{"measuring", 0.38, 0.6, explore},
	{"refining", 0.14, 0.8, refine},
	{"refining", 0.14, 1, refine},
}

func explore(ctx context.Context, c *train.Campaign, _ *job, limit train.Limit) error {
	return c.Explore(ctx, limit)
}

func refine(ctx context.Context, c *train.Campaign, j *job, limit train.Limit) error {
	if err := c.Prune(); err != nil {
		return err
	}
	if j.settings.NoActive {
		return c.Explore(ctx, limit)
	}
	return c.Refine(ctx, limit)
}

// A sitting is a job's campaign, with the store that it writes to.
type sitting struct {
	*train.Campaign
	store *train.Store
}

func (s *session) sit(j *job) (sitting, error) {
	run, err := s.db.StartRun(j.problem.Name, s.host, j.settings)
	if err != nil {
		return sitting{}, err
	}
	store := &train.Store{DB: s.db, Run: run, Problem: j.problem}
	return sitting{s.campaign(j, store, j.settings.Seed), store}, nil
}

func (s *session) campaign(j *job, store *train.Store, seed uint64) *train.Campaign {
	env := s.env()
	env.Suite = j.settings.Suite
	return &train.Campaign{
		History: j.history, Worker: s.worker, Recorder: store, Env: env,
		Columns: j.columns, Seed: seed, Even: j.settings.InputLimit > 0,
	}
}

// follow reports progress and watches the load, now and after each input of a
// sitting. The work of processes that a problem keeps running cannot be told
// from that of other programs.
func (s *session) follow(sitting sitting, activity string, inputs func() int) {
	p := sitting.store.Problem
	watched := measure.Timed(p.Fitness) && p.Serve == nil
	if !watched {
		s.watch.Pause()
	}
	sitting.store.Notify = func() {
		if s.progress(activity, p.Name, inputs()); watched {
			s.watch.Look()
		}
	}
	sitting.store.Notify()
}

// noteLoad warns if other programs disturbed much of the measuring.
func (s *session) noteLoad() {
	const leastTime, leastShare = time.Second, 0.05
	if s.watch == nil {
		return
	}
	took, share := s.watch.Disturbed()
	if s.result.Disturbed = share; took >= leastTime && share >= leastShare {
		s.note("other programs loaded the processors for %.0f%% of the measuring, so the predictors may be poorer; "+
			"for the best ones, tune into a new database on an idle machine", 100*share)
	}
}

// A clock shares the time up to an end among turns. What a turn leaves over, or
// takes too much, is spread over those that follow.
type clock struct {
	end    time.Time
	shares float64 // of the turns still to come
}

func (c *clock) turn(share float64) time.Time {
	part := min(1, share/c.shares)
	c.shares = max(c.shares-share, math.SmallestNonzeroFloat64)
	return time.Now().Add(time.Duration(part * float64(time.Until(c.end))))
}

// bounded returns a context that ends soon after the end of a step, and a
// function that tells the step's errors from that.
func (s *session) bounded(ctx context.Context, end time.Time) (context.Context, context.CancelFunc, func(error) error) {
	limited, cancel := context.WithDeadline(ctx, end.Add(time.Duration(overrun*float64(s.Budget))))
	return limited, cancel, func(err error) error {
		if ctx.Err() == nil && errors.Is(err, context.DeadlineExceeded) {
			return nil
		}
		return err
	}
}

func (s *session) measure(ctx context.Context, end time.Time) error {
	ctx, cancel, excuse := s.bounded(ctx, end)
	defer cancel()
	turns := clock{end: end}
	sittings := make([]sitting, len(s.jobs))
	for i, j := range s.jobs {
		var err error
		if sittings[i], err = s.sit(j); err != nil {
			return err
		}
		turns.shares += j.weight()
	}
	play := func(i int, phase phase, until time.Time) error {
		j, sitting := s.jobs[i], sittings[i]
		s.follow(sitting, phase.activity, func() int { return len(j.history.Training) })
		limit := train.Limit{Until: until, Inputs: int(math.Ceil(phase.inputs * float64(j.settings.InputLimit)))}
		return errors.Join(excuse(phase.run(ctx, sitting.Campaign, j, limit)), sitting.store.Flush())
	}
	for _, phase := range phases {
		for i, j := range s.jobs {
			if err := play(i, phase, turns.turn(phase.share*j.weight())); err != nil {
				return err
			}
		}
	}
	for i, j := range s.jobs {
		if err := sittings[i].Barren(); err != nil {
			return err
		}
		if len(j.problem.Inputs) == 0 || j.settings.InputLimit > 0 {
			continue
		}
		// Listed inputs can be gone through before the time is up. What is left
		// goes to further rounds, for as long as those change the answer.
		until, calm := time.Now().Add(time.Until(end)/time.Duration(len(s.jobs)-i)), 0
		for round := uint64(1); calm < calmRounds && time.Now().Before(until); round++ {
			before := j.answer()
			sittings[i].Campaign = s.campaign(j, sittings[i].store, j.settings.Seed+round)
			if err := play(i, phases[len(phases)-1], until); err != nil {
				return err
			}
			if calm++; !slices.Equal(j.answer(), before) {
				calm = 0
			}
		}
		if time.Until(until) > s.Budget/10 {
			s.noteOn(j, "measuring ended before its time, since further rounds no longer changed which configuration is best on any input")
		}
	}
	return nil
}

// answer returns the best configuration on each training input.
func (j *job) answer() (configurations []string) {
	for _, best := range j.history.Bests() {
		configurations = append(configurations, best.Configuration)
	}
	return configurations
}
