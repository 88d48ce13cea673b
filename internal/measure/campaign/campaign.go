// Package campaign decides what to measure next for one problem. Quick runs are
// raced side by side on many inputs. Dear ones are picked one by one, by a model.
//
// Where runs are quick, the parameters that act in one step are swept first. Package
// tune then gives every problem a turn in each of these phases:
//
//  1. Explore: the baselines and the known landmarks race on random inputs.
//  2. Search: a configuration is tuned for each cluster of inputs, and becomes a
//     landmark if it wins on fresh ones.
//  3. Explore again with all candidates, and drop the landmarks that add nothing.
//  4. Refine: new inputs go where the predictor is unsure or loses time.
//
// On a large input, only the configurations run that did well at an eighth of its size.
package campaign

import (
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/attune/attune/internal/measure/race"
	"github.com/attune/attune/internal/measure/worker"
	"github.com/attune/attune/internal/table"
	"github.com/attune/attune/problem"
)

// columnShare is the share of inputs cut from users' columns, among those of a
// size that some column can give.
const columnShare = 0.25

// A Column is a user's data, stored under an identifier.
type Column struct {
	ID   string
	Data *problem.Column
	Role problem.Role
}

// A Campaign measures one problem.
type Campaign struct {
	*table.History
	Worker   *worker.Worker
	Recorder Recorder
	// Watch, if set, keeps times that were taken under other load from counting.
	Watch   Watch
	Env     problem.Env
	Columns []Column
	Seed    uint64
	// Runs counts the problem's, and may bound them. It can be nil.
	Runs *worker.Counter
	// Even gives every size class as many inputs, whatever they cost.
	Even bool

	rng      *rand.Rand
	schedule *schedule
	wins     winCounts
	visits   map[table.InputKey]visit
	// held is what waits for the watch's verdict, and waited how long that has taken.
	held   []func() error
	waited time.Duration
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
	trainingRules = race.Rules{Margins: []float64{2.5, 1.6, 1.25, 1.12}}
	// A long run averages out more of the disturbances.
	longTrainingRules = race.Rules{Margins: []float64{1.8, 1.3, 1.1}}

	// Whoever leaves a race through bad luck keeps that luck as a result, and such results
	// are most of a table's noise. Levelled rounds cost little beside the first, so there
	// losers get more chances.
	levelledRules      = race.Rules{Margins: []float64{12, 4, 2.5, 1.8, 1.5, 1.3, 1.2, 1.15}}
	longLevelledRules  = race.Rules{Margins: []float64{5, 2.5, 1.6, 1.3, 1.15}}
	briefLevelledRules = race.Rules{Margins: []float64{5, 1.7, 1.3, 1.12}}
)

// Until a size class has coveredClass inputs, another one teaches more than exact times do.
const coveredClass = 50

// trainingRules returns those of a race on a training input, whose calls may be long.
func (c *Campaign) trainingRules(class int, long bool) race.Rules {
	levels := worker.Levels(c.Space.Problem)
	switch covered := c.schedule.count[class] >= coveredClass; {
	case levels && covered && long:
		return longLevelledRules
	case levels && covered:
		return levelledRules
	case levels && !long:
		return briefLevelledRules
	case long:
		return longTrainingRules
	}
	return trainingRules
}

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
	c.visits, c.wins = map[table.InputKey]visit{}, winCounts{}
	for _, o := range c.Training {
		c.schedule.count[table.ClassOf(o.Input.Size)]++
		c.wins.add(c.Space, o)
	}
}

// Explore measures the candidates on inputs drawn at random, or on the listed ones.
func (c *Campaign) Explore(ctx context.Context, limit Limit) error {
	return c.step(ctx, func() error { return c.explore(ctx, limit) })
}

func (c *Campaign) explore(ctx context.Context, limit Limit) error {
	if !c.Space.Draws {
		return c.visit(ctx, limit)
	}
	return c.sample(ctx, limit, func(class int) (problem.Input, error) {
		return c.draw(c.schedule, class, problem.Training, c.rng), nil
	})
}

// sample measures the inputs that draw gives for the classes whose turn it is.
func (c *Campaign) sample(ctx context.Context, limit Limit, draw func(class int) (problem.Input, error)) error {
	for {
		full, err := c.reached(ctx, limit.Inputs, func() int { return len(c.Training) })
		class, fits := c.schedule.next(time.Until(limit.Until))
		if err != nil || full || !fits {
			return err
		}
		in, err := draw(class)
		if err != nil {
			return err
		}
		if _, err := c.observe(ctx, in); err != nil {
			return err
		}
	}
}

// draw returns a new input of a size class.
func (c *Campaign) draw(s *schedule, class int, role problem.Role, rng *rand.Rand) problem.Input {
	return c.drawFor(problem.Draw{Env: c.Env, Rand: rng, Size: s.size(class, rng), Role: role}, role)
}

// drawFor returns a new input, which may be cut from one of the columns of a role.
func (c *Campaign) drawFor(d problem.Draw, role problem.Role) problem.Input {
	class, rng := table.ClassOf(d.Size), d.Rand
	fitting := slices.DeleteFunc(slices.Clone(c.Columns), func(column Column) bool {
		return column.Role != role || table.ClassOf(int64(column.Data.Len())) < class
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

// observe measures a training input and records it.
func (c *Campaign) observe(ctx context.Context, in problem.Input) (table.Entry, error) {
	start, class := c.now(), table.ClassOf(in.Size)
	substitutes, err := c.substitutes()
	if err != nil {
		return table.Entry{}, err
	}
	candidates := append(c.wins.sorted(c.Candidates(), class), substitutes...)
	if len(candidates) == 0 {
		return table.Entry{}, c.noCandidates()
	}
	plan := racePlan{candidates: candidates, field: c.wins.promising(candidates, class, c.rng)}
	if !c.Space.Draws {
		plan.field = c.unsettled(in, candidates)
	}
	var smaller table.Entry
	if small, ok := c.smallerVersion(in, c.schedule, len(candidates)); ok {
		if smaller, err = c.observe(ctx, small); err != nil {
			return table.Entry{}, err
		}
		plan.field = c.shortlist(candidates, smaller.Slowdowns, class, trainingShortlist)
		plan.long = c.bestCall(smaller.Observation) > longSmallCall
	}
	plan.rules = c.trainingRules(class, plan.long)
	o, _, err := c.measure(ctx, in, problem.Training, plan)
	if err != nil {
		return table.Entry{}, err
	}
	c.schedule.note(in.Size, c.now().Sub(start), c.bestCall(o))
	c.hold(func() error {
		c.wins.add(c.Space, o)
		return errors.Join(c.record(o), c.judgeSubstitutes(o, substitutes))
	})
	if len(o.Failed()) > 0 {
		err = c.settle(ctx) // what failed must not run again
	}
	return table.Entry{Observation: o, Slowdowns: c.Space.Slowdowns(o, smaller.Slowdowns)}, err
}

func (c *Campaign) record(o *table.Observation) error {
	c.Add(o)
	return c.Recorder.Observed(o)
}
