package tune

import (
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/attune/attune/internal/measure/campaign"
	"github.com/attune/attune/internal/table"
)

// overrun is the share of the budget by which the last input of a step may run
// over before it is abandoned.
const overrun = 0.04

// unchangedRounds is the number of rounds in a row that must leave the answer on listed
// inputs as it is, before the rest of the budget is given up.
const unchangedRounds = 2

const endedEarly = "measuring ended before its time, since further runs no longer changed which configuration is best"

// A phase is a part of the measuring. Every problem gets its turn in each, so
// that a run which is stopped early has something on all of them.
type phase struct {
	activity string
	share    float64 // of the time
	inputs   float64 // the share of an input limit that is reached by its end
	run      func(ctx context.Context, c *campaign.Campaign, s *subject, limit campaign.Limit) error
}

var phases = []phase{
	{"measuring", 0.12, 0.2, explore},
	{"searching", 0.22, 0.2, func(ctx context.Context, c *campaign.Campaign, s *subject, limit campaign.Limit) error {
		if s.settings.NoSearch {
			return nil
		}
		return c.Search(ctx, limit.Until)
	}},
	{"measuring", 0.38, 0.6, explore},
	{"refining", 0.14, 0.8, refine},
	{"refining", 0.14, 1, refine},
}

func explore(ctx context.Context, c *campaign.Campaign, _ *subject, limit campaign.Limit) error {
	return c.Explore(ctx, limit)
}

func refine(ctx context.Context, c *campaign.Campaign, s *subject, limit campaign.Limit) error {
	if err := c.Prune(); err != nil {
		return err
	}
	if s.settings.NoActive || s.history.Dear() {
		return c.Explore(ctx, limit)
	}
	return c.Refine(ctx, limit)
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

// A limit says when a step ends.
type limit struct {
	// latest is the end of measuring where nothing is worth validating after it.
	until, latest time.Time
	// budget is that of all steps together.
	budget time.Duration
	// runs, unless 0, is the most runs of each problem in all steps together.
	runs int
}

// within calls f with a context that ends soon after the limit. That end is no error.
func (l limit) within(ctx context.Context, f func(context.Context) error) error {
	limited, cancel := context.WithDeadline(ctx, l.until.Add(time.Duration(overrun*float64(l.budget))))
	defer cancel()
	err := f(limited)
	if ctx.Err() == nil && errors.Is(err, context.DeadlineExceeded) {
		return nil
	}
	return err
}

// measureAll adds to the database, and to the subjects' histories.
func measureAll(ctx context.Context, run *runner, subjects []*subject, end limit, log *log) error {
	turns := clock{end: end.until}
	for _, s := range subjects {
		turns.shares += weightOf(s.problem)
	}
	var quick []*subject
	for _, s := range subjects {
		if err := findPace(ctx, run, s, end); err != nil {
			return err
		}
		if !s.history.Dear() || s.settings.NoSearch {
			quick = append(quick, s)
			continue
		}
		own := end
		if len(subjects) > 1 {
			own.until = turns.turn(weightOf(s.problem))
			own.latest = own.until
		}
		if err := tuneDear(ctx, run, s, own, log); err != nil {
			return err
		}
	}
	if err := sweepAll(ctx, run, quick, end, log); err != nil {
		return err
	}
	return raceAll(ctx, run, quick, end, log)
}

// findPace finds out whether a model must pick the runs of a problem in Go, as it does
// where the user counts them.
func findPace(ctx context.Context, run *runner, s *subject, end limit) (err error) {
	h := s.history
	if h.Space.Dear || h.Space.GoodBaselines || s.settings.NoSearch {
		return nil
	}
	h.Slow = end.runs > 0 || run.env.Jobs > 1
	if !h.Slow {
		h.Slow, err = run.campaign(s, nil, s.settings.Seed).NeedsModel(ctx)
	}
	s.settings.Slow = h.Slow
	if err != nil || !h.Slow {
		return err
	}
	return h.LoadElsewhere(run.db, s.host)
}

// tuneDear lets the model pick the runs of a subject.
func tuneDear(ctx context.Context, run *runner, s *subject, end limit, log *log) error {
	store, err := run.startRun(s)
	if err != nil {
		return err
	}
	tuning := campaign.Tuning{
		DearLimit: campaign.DearLimit{Limit: campaign.Limit{Until: end.until, Inputs: s.settings.InputLimit}, Latest: end.latest, Budget: end.budget},
		Report:    func(p campaign.Progress) { log.search(s.name, p) },
		Claim:     run.claim,
	}
	if run.share != nil {
		tuning.Refresh = func() (*table.History, error) {
			if shared, err := run.share(store.Flush); err != nil || !shared {
				return nil, err
			}
			fresh, _, err := table.Load(run.db, s.history.Space, s.host)
			return fresh, err
		}
	}
	log.progress("searching", s.name, 0)
	end.until = end.latest
	err = end.within(ctx, func(ctx context.Context) error {
		validate, err := run.campaign(s, store, s.settings.Seed).Tune(ctx, tuning)
		s.unvalidated = !validate
		return err
	})
	if err == nil && end.runs == 0 && s.settings.InputLimit == 0 && time.Until(tuning.Until) > end.budget/10 {
		log.noteOn(s.name, endedEarly)
	}
	return errors.Join(err, store.Flush())
}

// raceAll measures subjects whose runs are quick, phase by phase.
func raceAll(ctx context.Context, run *runner, subjects []*subject, end limit, log *log) error {
	turns := clock{end: end.until}
	stores := make([]*campaign.Store, len(subjects))
	campaigns := make([]*campaign.Campaign, len(subjects))
	for i, s := range subjects {
		var err error
		if stores[i], err = run.startRun(s); err != nil {
			return err
		}
		campaigns[i] = run.campaign(s, stores[i], s.settings.Seed)
		turns.shares += weightOf(s.problem)
	}
	measure := func(i int, phase phase, until time.Time) error {
		s := subjects[i]
		stores[i].Notify = func() { log.progress(phase.activity, s.name, len(s.history.Training)) }
		stores[i].Notify()
		limit := campaign.Limit{Until: until, Inputs: int(math.Ceil(phase.inputs * float64(s.settings.InputLimit)))}
		err := end.within(ctx, func(ctx context.Context) error { return phase.run(ctx, campaigns[i], s, limit) })
		return errors.Join(err, stores[i].Flush())
	}
	for _, phase := range phases {
		for i, s := range subjects {
			if err := measure(i, phase, turns.turn(phase.share*weightOf(s.problem))); err != nil {
				return err
			}
		}
	}
	for i, s := range subjects {
		if err := campaigns[i].AllFailed(); err != nil {
			return err
		}
		if len(s.problem.Inputs) == 0 || s.settings.InputLimit > 0 {
			continue
		}
		// Listed inputs can be gone through before the time is up. What is left
		// goes to further rounds, for as long as those change the answer.
		until := time.Now().Add(time.Until(end.until) / time.Duration(len(subjects)-i))
		unchanged := 0
		for round := uint64(1); unchanged < unchangedRounds && time.Now().Before(until); round++ {
			before := answerOf(s.history)
			campaigns[i] = run.campaign(s, stores[i], s.settings.Seed+round)
			if err := measure(i, phases[len(phases)-1], until); err != nil {
				return err
			}
			unchanged++
			if !slices.Equal(answerOf(s.history), before) {
				unchanged = 0
			}
		}
		if time.Until(until) > end.budget/10 {
			log.noteOn(s.name, endedEarly)
		}
	}
	return nil
}

// answerOf returns the best configuration on each training input.
func answerOf(h *table.History) (configurations []string) {
	for _, best := range h.Bests() {
		configurations = append(configurations, best.Configuration)
	}
	return configurations
}
