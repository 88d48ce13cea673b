// Package search looks for the best configuration on one kind of input. A
// small space is tried whole. A large one is searched by evolution: the input
// grows in stages, and each generation is raced against its parents, so that
// only samples taken side by side are ever compared.
package search

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/attune/attune/internal/measure/race"
	"github.com/attune/attune/problem"
)

const (
	// Whole is the size up to which a space is tried whole.
	Whole = 32

	parents  = 3
	children = 6
	// stale is the number of generations without a new leader after which a
	// stage gives up the rest of its budget.
	stale = 25
	// mostRare is the most configurations that are sought under a tight constraint.
	mostRare = 256
)

// A Trial is what the search needs from the world.
type Trial interface {
	// Stages returns the number of input sizes, the last being the real one.
	Stages() int
	// Race races configurations on the input of a stage, and returns the
	// typical cost of each, lower being better; +Inf if it did not run.
	Race(stage int, configurations []problem.Configuration, rules race.Rules) ([]float64, error)
	// Spent returns the share of the budget that is used up.
	Spent() float64
}

var (
	generation = race.Rules{Margins: []float64{1.08, 1.04}}
	final      = race.Rules{Margins: []float64{1.3, 1.15, 1.1, 1.06, 1.04}}
)

// Run returns the best configuration that it finds, starting from the seeds,
// which are the most promising known ones. It returns false if none ran.
func Run(space Space, seeds []problem.Configuration, trial Trial, rng *rand.Rand) (problem.Configuration, bool, error) {
	last := trial.Stages() - 1
	finalists, whole := space.All(Whole)
	if !whole {
		e := evolution{space: space, trial: trial, rng: rng}
		for stage := 0; stage <= last; stage++ {
			// What is best on a small input need not be on a large one, so the
			// seeds get a new chance at each stage.
			if err := e.stage(stage, seeds, 0.9*float64(stage+1)/float64(last+1)); err != nil {
				return problem.Configuration{}, false, err
			}
		}
		finalists = union(e.leaders, seeds[:min(1, len(seeds))])
	}
	ranked, err := rank(trial, last, finalists, final)
	if err != nil || len(ranked) == 0 {
		return problem.Configuration{}, false, err
	}
	return ranked[0], true, nil
}

type evolution struct {
	space   Space
	trial   Trial
	rng     *rand.Rand
	leaders []problem.Configuration // best first
	seen    map[string]bool
	// rare is nil until drawing at random has failed.
	rare []problem.Configuration
}

// stage evolves the leaders on one input until a share of the budget is spent.
func (e *evolution) stage(stage int, seeds []problem.Configuration, until float64) error {
	e.seen = map[string]bool{}
	field := union(e.leaders, seeds)
	for idle := 0; ; idle++ {
		for _, c := range field {
			e.seen[c.String()] = true
		}
		ranked, err := rank(e.trial, stage, field, generation)
		if err != nil {
			return err
		}
		if len(ranked) > 0 && (len(e.leaders) == 0 || !ranked[0].Equal(e.leaders[0])) {
			idle = 0
		}
		e.leaders = ranked[:min(parents, len(ranked))]
		field = e.breed()
		if len(field) == len(e.leaders) || idle >= stale || e.trial.Spent() >= until {
			return nil
		}
	}
}

// breed returns the leaders and their children that are new to this stage.
func (e *evolution) breed() []problem.Configuration {
	field := slices.Clone(e.leaders)
	for range tries {
		if len(field) == len(e.leaders)+children {
			break
		}
		if c, ok := e.child(); ok && !e.seen[c.String()] {
			e.seen[c.String()] = true
			field = append(field, c)
		}
	}
	return field
}

func (e *evolution) child() (problem.Configuration, bool) {
	way := e.rng.IntN(10)
	if len(e.leaders) == 0 || way == 0 {
		return e.random()
	}
	parent := func() problem.Configuration {
		return e.leaders[min(e.rng.IntN(len(e.leaders)), e.rng.IntN(len(e.leaders)))]
	}
	var c problem.Configuration
	if way <= 2 {
		c = e.space.cross(parent(), parent(), e.rng)
	} else {
		c = e.space.mutate(parent(), e.rng)
	}
	return c, e.space.allows(c)
}

// random returns a random configuration. Where the constraint allows too few to
// meet by chance, it is one of those that were found for the purpose.
func (e *evolution) random() (problem.Configuration, bool) {
	if e.rare == nil {
		if c, ok := e.space.Random(e.rng); ok {
			return c, true
		}
		e.rare = e.space.find(mostRare, e.rng)
	}
	if len(e.rare) == 0 {
		return problem.Configuration{}, false
	}
	return e.rare[e.rng.IntN(len(e.rare))], true
}

// rank races configurations and returns those that ran, best first.
func rank(trial Trial, stage int, field []problem.Configuration, rules race.Rules) ([]problem.Configuration, error) {
	if len(field) == 0 {
		return nil, nil
	}
	costs, err := trial.Race(stage, field, rules)
	if err != nil {
		return nil, err
	}
	var order []int
	for i, cost := range costs {
		if math.Abs(cost) <= math.MaxFloat64 {
			order = append(order, i)
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(costs[a], costs[b]) })
	ranked := make([]problem.Configuration, len(order))
	for place, i := range order {
		ranked[place] = field[i]
	}
	return ranked, nil
}

func union(a, b []problem.Configuration) []problem.Configuration {
	all := slices.Clone(a)
	for _, c := range b {
		if !slices.ContainsFunc(all, c.Equal) {
			all = append(all, c)
		}
	}
	return all
}
