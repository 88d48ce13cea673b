package campaign

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/attune/attune/internal/measure/pause"
	"github.com/attune/attune/internal/measure/race"
	"github.com/attune/attune/internal/table"
	"github.com/attune/attune/problem"
)

const (
	// A problem is slow if its smallest input takes longer than slowRun in so many
	// tries. Racing would then get through a few inputs a minute.
	slowRun   = 250 * time.Millisecond
	slowTries = 3
)

// NeedsModel reports whether races will not do for a problem: its runs turn out to be
// slow, or its constraints allow too little to come upon by chance. It finds out in
// about a second, and records nothing.
func (c *Campaign) NeedsModel(ctx context.Context) (bool, error) {
	c.begin()
	candidates, rng := c.Candidates(), c.stream(problem.Validation)
	if _, found := c.Space.Search.Random(rng); !found && !c.Space.Whole {
		return true, nil
	}
	if len(candidates) == 0 {
		return false, nil
	}
	var smallest problem.Input
	if c.Space.Draws {
		smallest = c.draw(c.schedule, table.ClassOf(c.schedule.least), problem.Training, rng)
	} else {
		smallest = slices.MinFunc(c.Space.Problem.Inputs, func(a, b problem.Input) int { return cmp.Compare(a.Size, b.Size) })
	}
	slow := false
	for try := range slowTries {
		opened, err := c.Worker.Open(ctx, c.Space.Problem, smallest, nil)
		if err != nil {
			return false, err
		}
		limited, cancel := pause.WithTimeout(ctx, slowRun)
		results, err := opened.Race(limited, configured([]*table.Configuration{candidates[try%len(candidates)]}), race.Rules{}, rng)
		late := limited.Err() != nil
		cancel()
		switch {
		case late && ctx.Err() == nil:
			slow = true
		case err != nil || results[0].Status == problem.OK:
			return false, err
		}
	}
	return slow, nil
}
