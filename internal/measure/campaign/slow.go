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

// ProvesSlow reports whether the runs of a problem that has no shipped knowledge
// turn out to be dear. It finds out in a second at most, and records nothing.
func (c *Campaign) ProvesSlow(ctx context.Context) (bool, error) {
	candidates := c.Candidates()
	if c.Space.GoodBaselines || len(candidates) == 0 {
		return false, nil
	}
	c.begin()
	rng := c.stream(problem.Validation)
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
