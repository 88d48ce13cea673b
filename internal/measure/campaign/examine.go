package campaign

import (
	"context"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/attune/attune/internal/measure/race"
	measure "github.com/attune/attune/internal/measure/worker"
	"github.com/attune/attune/model"
	"github.com/attune/attune/problem"
)

// The oracle is picked on the odd rounds and scored on the even ones, so every
// race runs all its rounds, of which there is an even number.
var (
	validationRules     = race.Rules{Margins: []float64{6, 1.6, 1.4, 1.2, 1.2, 1.15, 1.15, 1.1, 1.1, 1.1, 1.1}}
	longValidationRules = race.Rules{Margins: []float64{1.7, 1.3, 1.2, 1.1, 1.1}}
	// Where the best call on the scout takes more than longestScout, fewer
	// rounds must do.
	longestValidationRules = race.Rules{Margins: []float64{1.3, 1.1, 1.1}}
)

const longestScout = 2 * time.Millisecond

// An Exam says what to validate.
type Exam struct {
	// Ours is the predictor under test. Single and OneLevel are baselines
	// learned from the same table.
	Ours, Single, OneLevel *model.Model
	// Shipped says that the library has a predictor of its own to compare with.
	Shipped bool
	// Inputs, if set, are used instead of new ones.
	Inputs []problem.Input
	// Rivals are further configurations for the oracle.
	Rivals []string
}

// A sitting is an exam in progress.
type sitting struct {
	*Campaign
	Exam
	candidates []string
	extras     []measure.Contestant
	schedule   *schedule
	done       []tableEntry
	// seen says that the inputs were trained on, for want of others.
	seen bool
	// extraResults holds, for each observation, the results of the extras.
	extraResults map[*Observation][]*measure.Result
}

// Examine measures inputs that were never trained on: between the training
// sizes and half again beyond them, with the whole of each held-out column.
func (c *Campaign) Examine(ctx context.Context, exam Exam, limit Limit) (*Outcome, error) {
	c.begin()
	p := c.Space.Problem
	s := &sitting{Campaign: c, Exam: exam, candidates: c.candidates(true), extraResults: map[*Observation][]*measure.Result{}}
	for _, text := range exam.Rivals {
		if c.Space.admits(text) && !slices.Contains(s.candidates, text) {
			s.candidates = append(s.candidates, text)
		}
	}
	if c.Space.listed() {
		training, validation := c.Listed()
		if s.Inputs, s.seen = validation, len(validation) == 0; s.seen {
			s.Inputs = training
		}
	}
	if p.Adaptive {
		if err := c.Worker.UseModel(ctx, exam.Ours); err != nil {
			return nil, err
		}
		s.extras = append(s.extras, measure.Contestant{Kind: measure.Learned})
		if exam.Shipped {
			s.extras = append(s.extras, measure.Contestant{Kind: measure.Shipped})
		}
	}
	for _, name := range p.Peers {
		s.extras = append(s.extras, measure.Contestant{Kind: measure.Peer, Name: name})
	}
	least, greatest := p.Sizes(c.Env)
	var trained int64
	for _, e := range c.entries() {
		trained = max(trained, e.Input.Size)
	}
	if greatest = min(trained, greatest); !c.Space.asTheyStand() {
		greatest += greatest / 2
	}
	s.schedule = newSchedule(least, greatest, p.Scored, 0.6)
	err := s.sit(ctx, limit)
	return s.outcome(), err
}

func (s *sitting) sit(ctx context.Context, limit Limit) error {
	rng := s.stream(problem.Validation)
	// Inputs that are named in advance wait until their class has its turn.
	waiting := slices.Clone(s.Inputs)
	for _, column := range s.Columns {
		if column.Role == problem.Validation && s.Inputs == nil {
			if in, ok := s.cut(column, problem.Draw{Env: s.Env, Rand: rng, Size: s.schedule.greatest, Role: column.Role}); ok {
				waiting = append(waiting, in)
			}
		}
	}
	for limit.Inputs == 0 || len(s.done) < limit.Inputs {
		class, ok := s.schedule.next(time.Until(limit.Until))
		i := slices.IndexFunc(waiting, func(in problem.Input) bool { return classOf(in.Size) == class })
		if s.Inputs != nil {
			i, ok = 0, len(waiting) > 0 && time.Now().Before(limit.Until)
		}
		if !ok {
			break
		}
		in := s.draw(s.schedule, max(class, 0), problem.Validation, rng)
		if i >= 0 {
			in = waiting[i]
			waiting = slices.Delete(waiting, i, i+1)
		}
		if _, err := s.observe(ctx, in); err != nil {
			return err
		}
	}
	return nil
}

// observe measures a validation input.
func (s *sitting) observe(ctx context.Context, in problem.Input) (tableEntry, error) {
	start := time.Now()
	s.candidates = slices.DeleteFunc(s.candidates, func(text string) bool { _, failed := s.failed[text]; return failed })
	candidates := s.form.byForm(slices.Clone(s.candidates), classOf(in.Size))
	if len(candidates) == 0 {
		return tableEntry{}, s.allFailed(s.Failures())
	}
	var scouted slowdowns
	e := entry{field: candidates, more: s.predicted, extras: s.extras, rules: validationRules, unrecorded: s.seen}
	if scout, ok := s.scoutOf(in, s.schedule, len(candidates)); ok {
		seen, err := s.scout(ctx, scout)
		if err != nil {
			return tableEntry{}, err
		}
		scouted, e.field = seen.slowdowns, s.shortlist(candidates, seen.slowdowns, in.Size, validationShortlist)
		if call := s.Space.bestCall(seen.Observation); call > longestScout {
			e.long, e.rules = true, longestValidationRules
		} else if call > longScout {
			e.long, e.rules = true, longValidationRules
		}
	}
	e.rules.Least = len(e.rules.Margins) + 1
	o, extras, err := s.measure(ctx, in, problem.Validation, candidates, e)
	if err != nil {
		return tableEntry{}, err
	}
	entry := tableEntry{Observation: o, slowdowns: s.Space.slowdowns(o, scouted)}
	s.done, s.extraResults[o] = append(s.done, entry), extras
	s.schedule.note(in.Size, time.Since(start), s.Space.bestCall(o))
	if s.seen {
		// Only failures are kept, so that the model stays the one under test.
		o = &Observation{Input: in, Attributes: o.Attributes, Results: maps.Clone(o.Results)}
		if maps.DeleteFunc(o.Results, func(_ string, r *measure.Result) bool { return !r.Status.Failed() }); len(o.Results) == 0 {
			return entry, nil
		}
	}
	return entry, s.record(o)
}

// scout is observe, unless the input was measured in this sitting.
func (s *sitting) scout(ctx context.Context, in problem.Input) (tableEntry, error) {
	if i := slices.IndexFunc(s.done, func(e tableEntry) bool { return e.Input.Seed == in.Seed && e.Input.Size == in.Size }); i >= 0 {
		return s.done[i], nil
	}
	return s.observe(ctx, in)
}

// predicted returns what the models under test choose, and the user's default,
// which must be measured whatever a scout says.
func (s *sitting) predicted(values []float64, applies func(string) bool) []string {
	var chosen []string
	for _, m := range []*model.Model{s.Ours, s.Single} {
		for _, i := range m.Rankings[m.Choose(func(column int) float64 { return values[column] })] {
			if text := m.Configurations[i].Text; applies(text) {
				chosen = append(chosen, text)
				break
			}
		}
	}
	if applies(s.Space.standard) {
		chosen = append(chosen, s.Space.standard)
	}
	return chosen
}

// halves returns the typical costs of a result's odd and even rounds. One that
// lost its first round clearly has only that, and cannot be picked.
func (s *Space) halves(r *measure.Result) (pick, score float64) {
	if r.Status != problem.OK || len(r.Fitness) < 2 {
		return math.Inf(1), s.cost(r)
	}
	var rounds [2][]float64
	for i, x := range r.Fitness {
		rounds[i%2] = append(rounds[i%2], x)
	}
	return s.typical(rounds[0]), s.typical(rounds[1])
}
