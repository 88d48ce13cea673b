package worker

import (
	"bytes"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"slices"
	"strconv"
	"time"

	"github.com/attune/attune/internal/run/registry"
	"github.com/attune/attune/internal/source/columns"
	"github.com/attune/attune/model"
	"github.com/attune/attune/problem"
)

const (
	// A first run that allocates more than this is mostly the cost of fresh
	// memory, and is done again.
	warmUpAllocation = 256 << 10

	// attributeInputs is how many inputs of a batch an attribute is timed on.
	attributeInputs = 16
)

// Serve returns at once in an ordinary process. In a child it answers the
// parent until that goes away, and then exits.
func Serve(problems []*problem.Problem) {
	for _, p := range problems {
		if p.Serve != nil {
			p.Serve()
		}
	}
	text, isChild := os.LookupEnv(workerVariable)
	if !isChild {
		return
	}
	os.Unsetenv(workerVariable)
	limit, _ := strconv.ParseInt(text, 10, 64)
	in, out := gob.NewDecoder(os.Stdin), gob.NewEncoder(os.Stdout)
	os.Stdout = os.Stderr       // what a problem prints must not reach the protocol
	signal.Ignore(os.Interrupt) // Ctrl-C is the parent's to handle
	go watch(limit)

	c := child{problems: problems, models: map[modelKey]registry.Predictor{}}
	for {
		var req request
		if in.Decode(&req) != nil {
			os.Exit(0)
		}
		resp, err := c.answer(req)
		if err != nil {
			resp.Error = err.Error()
		}
		resp.Worked = processTime()
		if out.Encode(resp) != nil {
			os.Exit(0)
		}
	}
}

// watch ends the process when it is orphaned or outgrows its memory limit.
func watch(limit int64) {
	if limit > 0 {
		debug.SetMemoryLimit(min(debug.SetMemoryLimit(-1), limit/10*9))
	}
	parent := os.Getppid()
	for range time.Tick(100 * time.Millisecond) {
		if os.Getppid() != parent {
			os.Exit(1)
		}
		held := metric("/memory/classes/total:bytes") - metric("/memory/classes/heap/released:bytes")
		if limit > 0 && held > limit {
			os.Exit(exitOutOfMemory)
		}
	}
}

func metric(name string) int64 {
	s := [1]metrics.Sample{{Name: name}}
	metrics.Read(s[:])
	return int64(s[0].Value.Uint64())
}

func allocated() int64 { return metric("/gc/heap/allocs:bytes") }

type modelKey struct {
	problem string
	kind    Kind
}

type child struct {
	problems []*problem.Problem
	models   map[modelKey]registry.Predictor

	problem  *problem.Problem
	batch    problem.Batch
	fresh    bool // inputs were made since the last run
	warm     map[runRequest]bool
	column   *problem.Column
	columnID string
}

func (c *child) answer(req request) (resp response, err error) {
	switch {
	case req.Model != nil:
		err = c.useModel(req.Model)
	case req.Load != nil:
		c.fresh, err = true, c.load(req.Load)
	case req.Grow > 0:
		c.fresh, err = true, c.batch.Grow(req.Grow)
	case req.Describe:
		resp.Attributes = c.describe()
	case req.Turns != nil:
		resp.Turns, err = c.turns(req.Turns)
	case req.Run != nil:
		resp.Sample, err = c.run(*req.Run)
	default:
		resp.Resolved, err = c.resolve(req.Resolve)
	}
	return resp, err
}

func (c *child) useModel(req *modelRequest) error {
	models, err := model.Load(bytes.NewReader(req.File))
	for _, m := range models {
		p := registry.FromModel(m)
		p.Host = "" // it replaces the last one, whichever host that was of
		c.models[modelKey{m.Problem, req.Kind}] = p
	}
	return err
}

func (c *child) load(req *loadRequest) error {
	i := slices.IndexFunc(c.problems, func(p *problem.Problem) bool { return p.Name == req.Problem })
	if i < 0 {
		return fmt.Errorf("the measuring process has no problem %q", req.Problem)
	}
	recipe, err := problem.ParseValues(req.Recipe)
	if err != nil {
		return err
	}
	var column *problem.Column
	if req.Column != "" {
		if req.Column != c.columnID {
			loaded, err := columns.Load(req.Folder, req.Column)
			if err != nil {
				return err
			}
			c.column, c.columnID = loaded, req.Column
		}
		column = c.column
	}
	c.problem, c.batch, c.warm = c.problems[i], nil, map[runRequest]bool{}
	c.batch, err = c.problem.Load(problem.Input{Recipe: recipe, Size: req.Size, Seed: req.Seed, Name: req.Name, Column: req.Column}, column)
	if err != nil {
		return err
	}
	c.batch.Reset()
	return nil
}

// describe computes and times the attributes.
func (c *child) describe() Attributes {
	var a Attributes
	c.batch.Reset()
	clock := clockCost()
	for _, r := range c.problem.Readings() {
		var value, cost float64
		if r.Level == 0 {
			value, _ = c.batch.Attribute(r, 1)
		} else if stated, ok := c.batch.Cost(r); ok {
			value, _ = c.batch.Attribute(r, 1)
			cost = stated
		} else {
			var costs [3]float64
			for i := range costs {
				start := time.Now()
				v, inputs := c.batch.Attribute(r, attributeInputs)
				value, costs[i] = v, max(0, (time.Since(start)-clock).Seconds())/float64(inputs)
			}
			slices.Sort(costs[:])
			cost = costs[1]
		}
		a.Values, a.Costs = append(a.Values, value), append(a.Costs, cost)
	}
	return a
}

// clockCost returns what timing nothing takes.
func clockCost() time.Duration {
	least := time.Hour
	for range 8 {
		start := time.Now()
		least = min(least, time.Since(start))
	}
	return least
}

func (c *child) resolve(configurations []string) ([]string, error) {
	c.batch.Reset()
	resolved := make([]string, len(configurations))
	for i, text := range configurations {
		configuration, err := problem.ParseValues(text)
		if err != nil {
			return nil, err
		}
		if to, ok := c.batch.Resolve(configuration); ok {
			resolved[i] = "=" + to.String()
		}
	}
	return resolved, nil
}

// prepare returns the run of a contestant, or nil if it does not apply.
func (c *child) prepare(who runRequest) (problem.Run, error) {
	if who.Kind == Learned || who.Kind == InUse {
		p, ok := c.models[modelKey{c.problem.Name, who.Kind}]
		if !ok {
			return nil, errors.New("no model was given for " + c.problem.Name)
		}
		registry.Put(registry.Loaded, p)
		return c.batch.Adaptive(), nil
	}
	registry.Remove(registry.Loaded, c.problem.Name)
	switch who.Kind {
	case Shipped:
		return c.batch.Adaptive(), nil
	case Peer:
		return c.batch.Peer(who.Peer), nil
	}
	configuration, err := problem.ParseValues(who.Configuration)
	if err != nil {
		return nil, err
	}
	return c.batch.Configured(configuration), nil
}

func (c *child) run(who runRequest) (sample, error) {
	run, err := c.prepare(who)
	if err != nil || run == nil {
		return sample{Status: problem.NotApplicable}, err
	}
	timed := Timed(c.problem.Fitness)
	if timed && c.fresh {
		// A collection that the generator set off must not run beside a timing.
		runtime.GC()
		c.fresh = false
	}
	used := meterOf(c.problem.Fitness)
	before := allocated()
	fitness := c.meter(used, run)
	if timed && !c.warm[who] && allocated()-before > warmUpAllocation {
		fitness = c.meter(used, run)
	}
	c.warm[who] = true

	score, accuracy, err := c.batch.Check()
	if err != nil {
		return sample{Status: problem.Wrong, Message: err.Error()}, nil
	}
	s := sample{Fitness: score, Accuracy: accuracy}
	if used != nil {
		s.Fitness = fitness / float64(c.batch.Calls())
	}
	if timed || used == nil {
		s.Seconds = fitness
	}
	return s.checked(), nil
}

// meter warms up on inputs of its own, so that every contestant starts with its
// code in the caches, but has not seen the branches of the timed inputs. With no
// meter, it returns the time.
func (c *child) meter(used meter, run problem.Run) float64 {
	if used == nil {
		used = elapsed
	}
	c.batch.Reset()
	run(true)
	return used(func() { run(false) })
}
