package tune

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/attune/attune/db"
	"github.com/attune/attune/internal/source/library"
	"github.com/attune/attune/internal/table"
	"github.com/attune/attune/problem"
)

// sweepShare is the most of a problem's measuring time that its sweeps take.
const sweepShare = 0.15

// defaultsOf returns the values that stand for a problem's defaults: those of the
// last run on the host, or else those that a first run starts from.
func defaultsOf(p *problem.Problem, runs []db.Run, settings db.Settings, a access) (problem.Values, error) {
	if i := slices.IndexFunc(runs, func(r db.Run) bool { return a != measuring || r.Settings.FromScratch == settings.FromScratch }); i >= 0 {
		if defaults := runs[i].Settings.Defaults; defaults.Len() > 0 {
			return defaults, nil
		}
	}
	if settings.FromScratch {
		return table.Middles(p), nil
	}
	if a != measuring || settings.NoShipped || len(p.Sweeps) == 0 {
		return problem.Values{}, nil
	}
	shipped := modelIn(library.Model(p))
	space, err := table.NewSpace(p, nil, problem.Values{})
	if err != nil || shipped == nil {
		return problem.Values{}, err
	}
	// What was tuned for kernels that do not run here is no guide.
	here := slices.DeleteFunc(space.Ranked(shipped), func(c *table.Configuration) bool { return !c.Admitted })
	return space.HeldIn(here), nil
}

// sweepAll tunes the parameters that act in one step, and reads each history again
// with what was found.
func sweepAll(ctx context.Context, run *runner, subjects []*subject, end limit, log *log) error {
	total, left := 0.0, float64(time.Until(end.until))
	for _, s := range subjects {
		total += weightOf(s.problem)
	}
	for _, s := range subjects {
		if len(s.problem.Sweeps) == 0 || s.settings.NoSearch {
			continue
		}
		log.progress("sweeping", s.name, len(s.history.Training))
		store, err := run.startRun(s)
		if err != nil {
			return err
		}
		own := limit{until: time.Now().Add(time.Duration(sweepShare * left * weightOf(s.problem) / total)), budget: end.budget}
		err = own.within(ctx, func(ctx context.Context) (err error) {
			s.settings.Defaults, err = run.campaign(s, store, s.settings.Seed).Sweep(ctx, own.until)
			return err
		})
		if err := errors.Join(err, store.Flush()); err != nil {
			return err
		}
		if _, err := s.read(run.db, measuring); err != nil {
			return err
		}
	}
	return nil
}
