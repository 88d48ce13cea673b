package campaign

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/attune/attune/internal/measure/race"
	"github.com/attune/attune/internal/measure/worker"
	"github.com/attune/attune/internal/table"
	"github.com/attune/attune/model"
	"github.com/attune/attune/problem"
)

// The oracle is picked on the odd rounds and scored on the even ones, so every
// race runs all its rounds, of which there is an even number.
var (
	validationRules     = race.Rules{Margins: []float64{4, 1.6, 1.4, 1.2, 1.2, 1.15, 1.15, 1.1, 1.1}}
	longValidationRules = race.Rules{Margins: []float64{1.7, 1.3, 1.2, 1.1, 1.1}}
	// Where the best call on the smaller version takes more than longestSmallCall,
	// fewer rounds must do.
	longestValidationRules = race.Rules{Margins: []float64{1.3, 1.1, 1.1}}
	dearValidationRules    = race.Rules{Margins: []float64{2}}
)

const (
	longestSmallCall = 2 * time.Millisecond
	// Where runs are dear, the oracle is the best of the predictors' choices and so
	// many rivals. Each training input then asks for a new one, or under noise for dearRepeats.
	dearRivals  = 3
	dearRepeats = 3
)

// A validation is an exam in progress.
type validation struct {
	*Campaign
	table.Exam
	contenders []*table.Configuration
	// extras are the predictors and the peers, with their results on each input.
	extras       []worker.Contestant
	extraResults []map[*table.Observation]*worker.Result
	schedule     *schedule
	done         []table.Entry
	// seen says that the inputs were trained on, for want of others.
	seen bool
}

// Examine measures inputs that were never trained on: between the training
// sizes and half again beyond them, with the whole of each held-out column.
func (c *Campaign) Examine(ctx context.Context, exam table.Exam, limit Limit) (*table.Outcome, error) {
	if !c.Dear() {
		return c.examine(ctx, exam, limit)
	}
	// Dear runs are made as in training: by one job, however long they take.
	jobs, err := c.newJobs()
	if err != nil {
		return nil, err
	}
	unpin, err := jobs[0].pin()
	defer unpin()
	if err != nil {
		return nil, err
	}
	own := *c
	own.Worker = jobs[0].worker
	defer own.Worker.Close()
	own.Worker.Patience = max(c.Worker.Patience, time.Until(limit.Until))
	limit.Inputs = cmp.Or(limit.Inputs, c.dearValidationInputs())
	return own.examine(ctx, exam, limit)
}

func (c *Campaign) examine(ctx context.Context, exam table.Exam, limit Limit) (*table.Outcome, error) {
	p := c.Space.Problem
	v := &validation{Campaign: c, Exam: exam, contenders: c.Usable(slices.Concat(c.Contenders(), c.Space.Ranked(exam.Ours), exam.Rivals))}
	if !c.Space.Draws {
		training, heldOut := c.Listed()
		v.Inputs, v.seen = heldOut, len(heldOut) == 0
		if v.seen {
			v.Inputs = training
		}
	}
	if p.Adaptive {
		if err := c.Worker.UseModel(ctx, worker.Learned, exam.Ours); err != nil {
			return nil, err
		}
		v.addExtra(worker.Contestant{Kind: worker.Learned})
		if exam.Shipped {
			v.addExtra(worker.Contestant{Kind: worker.Shipped})
		}
	}
	for _, name := range p.Peers {
		v.addExtra(worker.Contestant{Kind: worker.Peer, Peer: name})
	}
	least, greatest := p.Sizes(c.Env)
	greatest = min(c.Largest(), greatest)
	if c.Space.Shrinks && !c.Dear() {
		greatest += greatest / 2
	}
	v.schedule = newSchedule(least, greatest, p.Scored, 0.6)
	v.schedule.climb = 0.5
	err := c.step(ctx, func() error { return v.run(ctx, limit) })

	outcome := c.Space.Outcome(exam, v.contenders, v.done)
	outcome.Trial.Seen = v.seen
	for i, who := range v.extras {
		c.Space.AddWholeCalls(outcome, who, v.extraResults[i])
	}
	return outcome, err
}

func (c *Campaign) dearValidationInputs() int {
	if c.Noise() == 0 {
		return c.InputCount()
	}
	return dearRepeats * c.InputCount()
}

func (v *validation) addExtra(who worker.Contestant) {
	v.extras, v.extraResults = append(v.extras, who), append(v.extraResults, map[*table.Observation]*worker.Result{})
}

func (v *validation) run(ctx context.Context, limit Limit) error {
	rng := v.stream(problem.Validation)
	// Inputs that are named in advance wait until their class has its turn.
	waiting := slices.Clone(v.Inputs)
	for _, column := range v.Columns {
		if column.Role == problem.Validation && v.Inputs == nil {
			if in, ok := v.cut(column, problem.Draw{Env: v.Env, Rand: rng, Size: v.schedule.greatest, Role: column.Role}); ok {
				waiting = append(waiting, in)
			}
		}
	}
	for {
		full, err := v.reached(ctx, limit.Inputs, func() int { return len(v.done) })
		class, fits := v.schedule.next(time.Until(limit.Until))
		i := slices.IndexFunc(waiting, func(in problem.Input) bool { return table.ClassOf(in.Size) == class })
		if v.Inputs != nil {
			i, fits = 0, len(waiting) > 0 && time.Now().Before(limit.Until)
		}
		if err != nil || full || !fits {
			return err
		}
		in := v.draw(v.schedule, max(class, 0), problem.Validation, rng)
		if i >= 0 {
			in = waiting[i]
			waiting = slices.Delete(waiting, i, i+1)
		}
		if _, err := v.observe(ctx, in); err != nil {
			return err
		}
	}
}

// observe measures a validation input, unless that has been done.
func (v *validation) observe(ctx context.Context, in problem.Input) (table.Entry, error) {
	if i := slices.IndexFunc(v.done, func(e table.Entry) bool { return e.Input.Seed == in.Seed && e.Input.Size == in.Size }); i >= 0 {
		return v.done[i], nil
	}
	start, class := v.now(), table.ClassOf(in.Size)
	v.contenders = v.Usable(v.contenders)
	candidates := v.wins.sorted(slices.Clone(v.contenders), class)
	if len(candidates) == 0 {
		return table.Entry{}, v.noCandidates()
	}
	plan := racePlan{candidates: candidates, field: v.wins.promising(candidates, class, v.rng), more: v.predicted, extras: v.extras, rules: validationRules, unrecorded: v.seen}
	var smaller table.Entry
	if v.Dear() {
		plan.field, plan.long, plan.rules = nil, true, dearValidationRules
	} else if small, ok := v.smallerVersion(in, v.schedule, len(candidates)); ok {
		var err error
		if smaller, err = v.observe(ctx, small); err != nil {
			return table.Entry{}, err
		}
		plan.field = v.shortlist(candidates, smaller.Slowdowns, class, validationShortlist)
		if call := v.bestCall(smaller.Observation); call > longestSmallCall {
			plan.long, plan.rules = true, longestValidationRules
		} else if call > longSmallCall {
			plan.long, plan.rules = true, longValidationRules
		}
	}
	plan.rules.Least = len(plan.rules.Margins) + 1
	o, extras, err := v.measure(ctx, in, problem.Validation, plan)
	if err != nil {
		return table.Entry{}, err
	}
	for i, r := range extras {
		v.extraResults[i][o] = r
	}
	v.schedule.note(in.Size, v.now().Sub(start), v.bestCall(o))
	entry := table.Entry{Observation: o, Slowdowns: v.Space.Slowdowns(o, smaller.Slowdowns)}
	v.hold(func() error { return v.keep(entry) })
	if len(o.Failed()) > 0 {
		err = v.settle(ctx) // what failed must not run again
	}
	return entry, err
}

// keep records an input. Of one that was trained on, only failures are kept, so
// that the model stays the one under test.
func (v *validation) keep(e table.Entry) error {
	v.done = append(v.done, e)
	if !v.seen {
		return v.record(e.Observation)
	}
	if len(e.Failed()) == 0 {
		return nil
	}
	failures := maps.Clone(e.Results)
	maps.DeleteFunc(failures, func(_ *table.Configuration, r *worker.Result) bool { return !r.Status.Failed() })
	return v.record(&table.Observation{Input: e.Input, Attributes: e.Attributes, Results: failures})
}

// predicted returns what the models under test choose, and the user's default,
// which must be measured however they did on a smaller version. Where runs are dear,
// only these and a few likely rivals run.
func (v *validation) predicted(o *table.Observation, applies func(*table.Configuration) bool) []*table.Configuration {
	var chosen []*table.Configuration
	for _, m := range []*model.Model{v.Ours, v.Single} {
		ranking := m.Choose(func(column int) float64 { return o.Values[column] })
		if ranking < 0 {
			continue
		}
		ranked := pick(v.Space.Ranked(m), m.Rankings[ranking])
		if i := slices.IndexFunc(ranked, applies); i >= 0 {
			chosen = append(chosen, ranked[i])
		}
	}
	if v.Dear() {
		chosen = append(chosen, v.Likeliest(o, slices.DeleteFunc(slices.Clone(v.contenders), func(c *table.Configuration) bool { return !applies(c) }), dearRivals)...)
	}
	if applies(v.Space.Default) {
		chosen = append(chosen, v.Space.Default)
	}
	return chosen
}
