package campaign

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/attune/attune/internal/measure/race"
	"github.com/attune/attune/internal/measure/search"
	measure "github.com/attune/attune/internal/measure/worker"
	"github.com/attune/attune/internal/source/library"
	"github.com/attune/attune/problem"
	"github.com/attune/attune/validate"
)

// survey gives a user's program its first landmarks, from single runs on many
// inputs. An accuracy threshold makes cliffs that a survey would smooth over, so
// such a program is left to the search.
func (c *Campaign) survey(ctx context.Context, until time.Time) error {
	p := c.Space.Problem
	ran := slices.DeleteFunc(slices.Clone(c.Training), func(o *Observation) bool { return !c.Space.ran(o) })
	if !c.Space.program() || len(ran) == 0 || p.Accuracy != nil ||
		len(p.Attributes) == 0 || len(p.Readings()) > len(p.Attributes) {
		return nil
	}
	var examples [][]float64
	for _, o := range ran {
		examples = append(examples, o.Values)
	}
	listed, _ := c.Listed()
	survey := search.NewSurvey(c.Space.search, examples, c.rng)
	for turn := 0; !survey.Done() && time.Now().Before(until); turn++ {
		var in problem.Input
		if c.Space.listed() {
			in = listed[turn%len(listed)]
		} else {
			// The sizes so far are spread as the budget can afford.
			in = c.draw(c.schedule, classOf(ran[c.rng.IntN(len(ran))].Input.Size), problem.Training, c.rng)
		}
		if err := c.surveyOn(ctx, survey, in); err != nil {
			return err
		}
	}
	for _, found := range survey.Landmarks() {
		if text := found.String(); !slices.Contains(c.candidates(false), text) {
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
	bout, err := c.Worker.Open(ctx, c.Space.Problem, in, nil)
	if err != nil {
		return err
	}
	field := slices.DeleteFunc(survey.Field(bout.Values), func(configuration problem.Configuration) bool {
		_, failed := c.failed[configuration.String()]
		return failed
	})
	var texts []string
	for _, configuration := range field {
		texts = append(texts, configuration.String())
	}
	results, err := bout.Race(ctx, configured(texts), race.Rules{}, c.rng)
	if err != nil {
		return err
	}
	o := &Observation{Input: in, Attributes: bout.Attributes, Results: map[string]*measure.Result{}}
	for i, text := range texts {
		o.Results[text] = results[i]
	}
	shares, best := make([]float64, len(field)), c.Space.best(o)
	for i, r := range results {
		if cost := c.Space.cost(r); isFinite(cost) && !math.IsInf(best, 1) {
			shares[i] = validate.Share(best, cost)
		}
	}
	if survey.Add(bout.Values, field, shares); len(o.failures()) == 0 {
		return nil
	}
	return c.record(o)
}

// sinceLandmarks leaves out the inputs of a user's problem from before its first
// landmarks, once there are enough others. The best of the baselines would pass
// for the best there is on them, and teach the learners to choose it.
func (h *History) sinceLandmarks(entries []tableEntry) []tableEntry {
	if library.Has(h.Space.Problem) || h.Space.listed() {
		return entries
	}
	later := slices.DeleteFunc(slices.Clone(entries), func(e tableEntry) bool {
		return !slices.ContainsFunc(h.Landmarks, func(l Landmark) bool { return e.Results[l.Configuration] != nil })
	})
	if len(later) < LeastToLearn || !h.Space.program() && len(later) < len(entries)/3 {
		return entries
	}
	return later
}
