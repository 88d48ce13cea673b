package campaign

import (
	"context"
	"fmt"
	"hash/fnv"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/attune/attune/internal/measure/race"
	measure "github.com/attune/attune/internal/measure/worker"
	"github.com/attune/attune/problem"
)

// columnShare is the share of inputs cut from users' columns, among those of a
// size that some column can give.
const columnShare = 0.25

// A Recorder keeps what a campaign finds.
type Recorder interface {
	// Racing is called after each run of a race, so that a long one can be kept
	// in parts. soFar returns the observation, the same one each time.
	Racing(soFar func() *Observation) error
	Observed(o *Observation) error
	Landmarked(landmarks []Landmark) error
}

// A Column is a user's data, stored under an identifier.
type Column struct {
	ID   string
	Data *problem.Column
	Role problem.Role
}

// A Campaign measures one problem.
type Campaign struct {
	*History
	Worker   *measure.Worker
	Recorder Recorder
	Env      problem.Env
	Columns  []Column
	Seed     uint64
	// Even gives every size class as many inputs, whatever they cost.
	Even bool

	rng      *rand.Rand
	schedule *schedule
	form     formBook
	visits   map[inputKey]visit
	// lost counts the inputs in a row on which everything failed.
	lost int
}

// A Limit says when a step of a campaign ends.
type Limit struct {
	Until time.Time
	// Inputs, unless 0, ends it once there are that many inputs of its role.
	Inputs int
}

var (
	trainingRules = race.Rules{Margins: []float64{2.5, 1.35, 1.2, 1.15}}
	// A long run averages out more of the disturbances.
	longTrainingRules = race.Rules{Margins: []float64{1.35, 1.15}}
)

// stream returns a generator for one role that differs from run to run as long
// as inputs are added, so that a second run draws new ones.
func (c *Campaign) stream(role problem.Role) *rand.Rand {
	h := fnv.New64a()
	fmt.Fprint(h, c.Space.Problem.Name, role, len(c.Training), len(c.Validation))
	return rand.New(rand.NewPCG(c.Seed, h.Sum64()))
}

func (c *Campaign) begin() {
	if c.schedule != nil {
		return
	}
	p := c.Space.Problem
	least, greatest := p.Sizes(c.Env)
	thrift := 0.7
	if c.Even {
		thrift = 0
	}
	c.rng, c.schedule = c.stream(problem.Training), newSchedule(least, greatest, p.Scored, thrift)
	c.visits = map[inputKey]visit{}
	for _, o := range c.Training {
		c.schedule.count[classOf(o.Input.Size)]++
		c.form.add(c.Space, o)
	}
}

// Explore measures the candidates on inputs drawn at random, or on the listed ones.
func (c *Campaign) Explore(ctx context.Context, limit Limit) error {
	c.begin()
	if err := c.redescribe(ctx, limit.Until); err != nil {
		return err
	}
	if c.Space.listed() {
		return c.visit(ctx, limit)
	}
	return c.sample(ctx, limit, func(class int) (problem.Input, error) {
		return c.draw(c.schedule, class, problem.Training, c.rng), nil
	})
}

// sample measures the inputs that draw gives for the classes whose turn it is.
func (c *Campaign) sample(ctx context.Context, limit Limit, draw func(class int) (problem.Input, error)) error {
	for limit.Inputs == 0 || len(c.Training) < limit.Inputs {
		class, ok := c.schedule.next(time.Until(limit.Until))
		if !ok {
			break
		}
		in, err := draw(class)
		if err != nil {
			return err
		}
		if _, _, err := c.observe(ctx, in); err != nil {
			return err
		}
	}
	return nil
}

// draw returns a new input of a size class.
func (c *Campaign) draw(s *schedule, class int, role problem.Role, rng *rand.Rand) problem.Input {
	d := problem.Draw{Env: c.Env, Rand: rng, Size: s.size(class, rng), Role: role}
	fitting := slices.DeleteFunc(slices.Clone(c.Columns), func(column Column) bool {
		return column.Role != role || classOf(int64(column.Data.Len())) < class
	})
	if len(fitting) > 0 && rng.Float64() < columnShare {
		if in, ok := c.cut(fitting[rng.IntN(len(fitting))], d); ok {
			return in
		}
	}
	return problem.Input{Recipe: c.Space.Problem.Draw(d), Size: d.Size, Seed: rng.Uint64()}
}

// cut returns an input that is cut from a column.
func (c *Campaign) cut(column Column, d problem.Draw) (problem.Input, bool) {
	d.Size = min(d.Size, int64(column.Data.Len()))
	recipe, ok := c.Space.Problem.FromColumn(column.Data, d)
	return problem.Input{Recipe: recipe, Size: d.Size, Seed: d.Rand.Uint64(), Column: column.ID, Source: "column " + column.ID}, ok
}

// observe measures a training input and records it. It also returns the
// slowdown of each candidate that was run, or estimated from a scout.
func (c *Campaign) observe(ctx context.Context, in problem.Input) (*Observation, slowdowns, error) {
	start := time.Now()
	gambled := c.gamble()
	candidates := append(c.form.byForm(c.candidates(false), classOf(in.Size)), gambled...)
	if len(candidates) == 0 {
		return nil, nil, c.allFailed(c.Failures())
	}
	var scouted slowdowns
	entry := entry{field: c.form.stillInForm(candidates, classOf(in.Size), c.rng), rules: trainingRules}
	if c.Space.program() {
		entry.rules = longTrainingRules // runs are few, and more inputs teach more than repeats
	}
	if c.Space.listed() {
		entry.field = c.unsettled(in, candidates)
	}
	if scout, ok := c.scoutOf(in, c.schedule, len(candidates)); ok {
		seen, slowdowns, err := c.observe(ctx, scout)
		if err != nil {
			return nil, nil, err
		}
		scouted, entry.long = slowdowns, c.Space.bestCall(seen) > longScout
		if entry.field = c.shortlist(candidates, scouted, in.Size, trainingShortlist); entry.long {
			entry.rules = longTrainingRules
		}
	}
	o, _, err := c.measure(ctx, in, problem.Training, candidates, entry)
	if err != nil {
		return nil, nil, err
	}
	c.form.add(c.Space, o)
	if c.Space.program() && len(c.schedule.spent) == 0 {
		start = time.Now() // the first input bore the builds, which the next will not
	}
	c.schedule.note(in.Size, time.Since(start), c.Space.bestCall(o))
	if err := c.record(o); err != nil {
		return nil, nil, err
	}
	return o, c.Space.slowdowns(o, scouted), c.reckon(o, gambled)
}

func (c *Campaign) record(o *Observation) error {
	c.Add(o)
	return c.Recorder.Observed(o)
}

// An entry says who races on an input, and how.
type entry struct {
	field []string
	// more returns configurations to add, once the attributes are known. They
	// stay in the race to its end, so that each is timed as often as the others.
	more   func(values []float64, applies func(string) bool) []string
	extras []measure.Contestant
	rules  race.Rules
	// long says that one call is known to need neither a batch nor a warm-up.
	long bool
	// unrecorded says that its results are not to be kept.
	unrecorded bool
}

// measure races an entry on an input. Of the other candidates it notes which do
// not apply, and which amount to one that ran. It returns the results of the
// extras apart.
func (c *Campaign) measure(ctx context.Context, in problem.Input, role problem.Role, candidates []string, e entry) (*Observation, []*measure.Result, error) {
	pilots := candidates
	if e.long {
		pilots = nil
	}
	bout, err := c.Worker.Open(ctx, c.Space.Problem, in, pilots)
	if err != nil {
		return nil, nil, err
	}
	if role == problem.Validation || c.Space.listed() {
		bout.Spared = c.Space.standard
	}
	keys, err := bout.Resolve(ctx, candidates)
	if err != nil {
		return nil, nil, err
	}
	resolved := map[string]string{}
	for i, text := range candidates {
		resolved[text] = keys[i]
	}
	field := e.field
	if e.more != nil {
		field = slices.Concat(field, e.more(bout.Values, func(text string) bool { return resolved[text] != "" }))
		entered := len(field)
		e.rules.Kept = func(i int) bool { return i >= len(e.field) && i < entered }
	}
	wanted := map[string]bool{"": true}
	for _, text := range field {
		wanted[resolved[text]] = true
	}
	for _, text := range candidates {
		// Where nothing that was entered applies, everything runs.
		if len(wanted) == 1 || wanted[resolved[text]] {
			field = append(slices.Clip(field), text)
		}
	}
	o := &Observation{Input: in, Role: role, Attributes: bout.Attributes, Results: map[string]*measure.Result{}}
	with := func(results []*measure.Result) *Observation {
		for i, text := range field {
			o.Results[text] = results[i]
		}
		maps.DeleteFunc(o.Results, func(_ string, r *measure.Result) bool { return r.Status == problem.OK && len(r.Fitness) == 0 })
		return o
	}
	if !e.unrecorded {
		bout.Ran = func(results []*measure.Result) error {
			return c.Recorder.Racing(func() *Observation { return with(results) })
		}
	}
	results, err := bout.Race(ctx, append(configured(field), e.extras...), e.rules, c.rng)
	if err != nil {
		return nil, nil, err
	}
	return with(results), results[len(field):], nil
}

func configured(texts []string) []measure.Contestant {
	field := make([]measure.Contestant, len(texts))
	for i, text := range texts {
		field[i].Name = text
	}
	return field
}
