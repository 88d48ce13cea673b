package campaign

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/attune/attune/internal/measure/race"
	"github.com/attune/attune/internal/measure/worker"
)

// A Watch is what a campaign needs of a [worker.Watch].
type Watch interface {
	Begin(parallel bool)
	Look(ctx context.Context, final bool) (worker.Verdict, error)
}

// errDisturbed ends a race that has to be run again.
var errDisturbed = errors.New("disturbed by other load")

func (c *Campaign) watched() bool { return c.Watch != nil && worker.FeelsLoad(c.Space.Problem.Fitness) }

// now is the time, less what was spent on waiting for other load to end.
func (c *Campaign) now() time.Time { return time.Now().Add(-c.waited) }

// step does some measuring under the watch, and leaves nothing held.
func (c *Campaign) step(ctx context.Context, measure func() error) error {
	c.begin()
	c.Worker.Runs = c.Runs
	if c.watched() {
		c.Watch.Begin(!c.Dear())
	}
	err := measure()
	if errors.Is(err, worker.ErrRunsSpent) {
		err = nil
	}
	// A busy machine matters more than a deadline that it led to.
	if last := c.settle(ctx); err == nil || errors.Is(last, worker.ErrBusy) {
		return last
	}
	return err
}

// hold puts off what follows from a measurement until that is known to count.
func (c *Campaign) hold(keep func() error) { c.held = append(c.held, keep) }

// look keeps or drops what is held, if the watch has a verdict. It returns
// errDisturbed if the latest runs do not count.
func (c *Campaign) look(ctx context.Context, final bool) (worker.Verdict, error) {
	verdict, err := worker.Quiet, error(nil)
	if c.watched() {
		start := time.Now()
		verdict, err = c.Watch.Look(ctx, final)
		c.waited += time.Since(start)
	}
	if verdict == worker.Undecided {
		return verdict, err
	}
	held := c.held
	c.held = nil
	if verdict == worker.Disturbed {
		return verdict, cmp.Or(err, errDisturbed)
	}
	for _, keep := range held {
		if err := keep(); err != nil {
			return verdict, err
		}
	}
	return verdict, nil
}

// settle keeps or drops all that is held.
func (c *Campaign) settle(ctx context.Context) error {
	if len(c.held) == 0 {
		return nil
	}
	if _, err := c.look(ctx, true); !errors.Is(err, errDisturbed) {
		return err
	}
	return nil
}

// reached reports whether a count of inputs has reached a limit other than 0. It
// settles what is held where that may decide, or where nothing is watched.
func (c *Campaign) reached(ctx context.Context, limit int, count func() int) (bool, error) {
	var err error
	if !c.watched() || limit > 0 && count()+len(c.held) >= limit {
		err = c.settle(ctx)
	}
	return limit > 0 && count() >= limit, err
}

// race runs a race, and again for as long as other load disturbs it. Whenever the
// results so far are known to count, they are passed to counted, unless that is nil.
func (c *Campaign) race(ctx context.Context, in *worker.Input, field []worker.Contestant, rules race.Rules, counted func([]*worker.Result) error) ([]*worker.Result, error) {
	in.Ran = func(results []*worker.Result) error {
		verdict, err := c.look(ctx, false)
		if err != nil || verdict != worker.Quiet || counted == nil {
			return err
		}
		return counted(results)
	}
	for {
		results, err := in.Race(ctx, field, rules, c.rng)
		if !errors.Is(err, errDisturbed) {
			return results, err
		}
	}
}
