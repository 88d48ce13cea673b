package campaign

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/attune/attune/internal/measure/race"
	"github.com/attune/attune/internal/measure/search"
	"github.com/attune/attune/internal/measure/worker"
	"github.com/attune/attune/internal/run/finite"
	"github.com/attune/attune/internal/table"
	"github.com/attune/attune/problem"
	"github.com/attune/attune/validate"
)

// survey gives a user's program its first landmarks, from single runs on many
// inputs. An accuracy threshold makes cliffs that a survey would smooth over, so
// such a program is left to the search.
func (c *Campaign) survey(ctx context.Context, until time.Time) error {
	p := c.Space.Problem
	ran := slices.DeleteFunc(slices.Clone(c.Training), func(o *table.Observation) bool { return !o.Ran() })
	if !c.Space.Dear || len(ran) == 0 || p.Accuracy != nil ||
		len(p.Attributes) == 0 || len(p.Readings()) > len(p.Attributes) {
		return nil
	}
	var examples [][]float64
	for _, o := range ran {
		examples = append(examples, o.Values)
	}
	listed, _ := c.Listed()
	survey := search.NewSurvey(c.Space.Search, examples, c.rng)
	for turn := 0; !survey.Done() && time.Now().Before(until); turn++ {
		var in problem.Input
		if !c.Space.Draws {
			in = listed[turn%len(listed)]
		} else {
			// The sizes so far are spread as the budget can afford.
			in = c.draw(c.schedule, table.ClassOf(ran[c.rng.IntN(len(ran))].Input.Size), problem.Training, c.rng)
		}
		if err := c.surveyOn(ctx, survey, in); err != nil {
			return err
		}
	}
	for _, found := range survey.Landmarks() {
		if text := c.Space.Configuration(found); !slices.Contains(c.Candidates(), text) {
			if err := c.adopt(text); err != nil {
				return err
			}
		}
	}
	return nil
}

// surveyOn runs the survey's field on an input. It records the input only if a
// run failed, since the others' configurations will hardly be met again.
func (c *Campaign) surveyOn(ctx context.Context, survey *search.Survey, in problem.Input) error {
	opened, err := c.Worker.Open(ctx, c.Space.Problem, in, nil)
	if err != nil {
		return err
	}
	field := slices.DeleteFunc(survey.Field(opened.Values), func(configuration problem.Configuration) bool {
		return c.RuledOut(c.Space.Configuration(configuration))
	})
	texts := c.Space.Configurations(field)
	results, err := opened.Race(ctx, configured(texts), race.Rules{}, c.rng)
	if err != nil {
		return err
	}
	o := &table.Observation{Input: in, Attributes: opened.Attributes, Results: map[*table.Configuration]*worker.Result{}}
	for i, text := range texts {
		o.Results[text] = results[i]
	}
	shares, best := make([]float64, len(field)), c.Space.Best(o)
	for i, r := range results {
		if cost := c.Space.Cost(r); finite.Is(cost) && !math.IsInf(best, 1) {
			shares[i] = validate.Share(best, cost)
		}
	}
	if survey.Add(opened.Values, field, shares); len(o.Failed()) == 0 {
		return nil
	}
	return c.record(o)
}
