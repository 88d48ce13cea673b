package tune

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/attune/attune/db"
	"github.com/attune/attune/internal/measure/campaign"
	"github.com/attune/attune/internal/measure/worker"
	"github.com/attune/attune/internal/table/verdict"
	"github.com/attune/attune/model"
)

const (
	// Where predictors are raced, measuring ends at the first share of the budget,
	// and the races at the second.
	racedMeasuringShare = 0.62
	racesShare          = 0.88
	// decidingShare is the part of a race that decides. The rest measures the gain.
	decidingShare = 0.65
	// A gain needs leastGainInputs, and a race with less than leastRace is not begun.
	leastGainInputs = 8
	leastRace       = 200 * time.Millisecond
	// raceInputs is how many inputs a race has for each that an input limit allows.
	raceInputs = 2
)

// measuringShareOf returns the share of an install's budget that goes to measuring.
func measuringShareOf(subjects []*subject) float64 {
	if slices.ContainsFunc(subjects, func(s *subject) bool { return s.before != nil && !isDictated(s.settings) }) {
		return racedMeasuringShare
	}
	return measuringShare
}

// challengeAll races each learned model against the predictor in use, and stores the verdicts.
func challengeAll(ctx context.Context, req *request, run *runner, models []*learned, log *log) error {
	models = slices.DeleteFunc(slices.Clone(models), func(l *learned) bool { return l.before == nil || l.Model == nil })
	turns := clock{end: req.limit(racesShare).until}
	for _, l := range models {
		turns.shares += weightOf(l.problem)
	}
	for _, l := range models {
		log.progress("comparing", l.name, 0)
		m, gain, err := challenge(ctx, run, l, limit{until: turns.turn(weightOf(l.problem)), budget: req.Budget})
		if err != nil {
			return fmt.Errorf("racing the predictors of %s: %w", l.name, err)
		}
		if gain == nil {
			gain = &db.Gain{Speedup: 1}
			log.noteOn(l.name, "the race against the predictor in use was cut short; give a larger budget, on an idle machine")
		}
		if err := l.pronounce(run.db, m, gain); err != nil {
			return err
		}
	}
	return nil
}

// challenge returns the predictor to use from now on, with its gain. That is nil if
// the race was too short to tell.
func challenge(ctx context.Context, run *runner, l *learned, end limit) (*model.Model, *db.Gain, error) {
	race := func(against *model.Model, until time.Time, decides bool) (pairs []verdict.Pair, complete bool, err error) {
		if time.Until(until) < leastRace {
			return nil, false, nil
		}
		err = limit{until: until, budget: end.budget}.within(ctx, func(ctx context.Context) (err error) {
			pairs, complete, err = run.campaign(l.subject, nil, l.settings.Seed).Challenge(ctx, campaign.Challenge{
				Old: l.before, New: against, Decides: decides,
				Limit: campaign.Limit{Until: until, Inputs: raceInputs * l.settings.InputLimit},
			})
			return err
		})
		if errors.Is(err, worker.ErrBusy) {
			err = nil // the pairs that there are count
		}
		return pairs, complete, err
	}
	next, forced := l.Model, isDictated(l.settings) || l.ranksFailure(l.before)
	if !forced {
		pairs, complete, err := race(l.Model, time.Now().Add(time.Duration(decidingShare*float64(time.Until(end.until)))), true)
		if err != nil || len(pairs) < leastGainInputs {
			return l.before, nil, err
		}
		next = verdict.Decide(l.before, l.Model, pairs, complete)
	}
	kept := &db.Gain{Speedup: 1}
	if next == l.before {
		return next, kept, nil
	}
	pairs, _, err := race(next, end.until, false)
	switch {
	case err != nil || len(pairs) < leastGainInputs && !forced:
		return l.before, nil, err
	case len(pairs) < leastGainInputs:
		return next, &db.Gain{Speedup: 1, Replaced: true}, nil
	}
	gain := verdict.GainOf(pairs)
	if !gain.BeyondNoise() && !forced {
		return l.before, kept, nil
	}
	return next, &db.Gain{Speedup: gain.Speedup, CI95: gain.CI95, Replaced: true, Inputs: len(pairs), Most: verdict.Most(l.problem, pairs)}, nil
}
