package search

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/attune/attune/internal/measure/race"
	"github.com/attune/attune/problem"
)

// A landscape is a synthetic space whose least cost is known to be 1.
type landscape struct {
	name  string
	space Space
	cost  func(c problem.Configuration) float64
}

// simulated is a Trial with 3% noise, which charges each sample its cost. Each
// stage before the last is four times cheaper than the next.
type simulated struct {
	landscape
	t             *testing.T
	rng           *rand.Rand
	stages        int
	spent, budget float64
}

func (s *simulated) Stages() int    { return s.stages }
func (s *simulated) Spent() float64 { return s.spent / s.budget }

func (s *simulated) sample(stage int, c problem.Configuration) float64 {
	if err := s.space.Spec.Check(c); err != nil || !s.space.allows(c) || !s.space.Spec.Complete(c).Equal(c) {
		s.t.Fatalf("%v is outside the space (%v)", c, err)
	}
	cost := s.cost(c) * (1 + 0.03*s.rng.NormFloat64())
	s.spent += cost / math.Pow(4, float64(s.stages-1-stage))
	return cost
}

func (s *simulated) Race(stage int, field []problem.Configuration, rules race.Rules) ([]float64, error) {
	samples, err := race.Run(len(field), rules, s.rng, race.OneByOne(func(i int) (float64, error) { return s.sample(stage, field[i]), nil }))
	costs := make([]float64, len(field))
	for i := range costs {
		costs[i] = race.Typical(samples[i])
	}
	return costs, err
}

func number(name string, kind problem.Kind, least, most float64, log bool, when []problem.Condition) problem.Parameter {
	return problem.Parameter{Field: problem.Field{Name: name, Kind: kind, Min: least, Max: most, Log: log}, When: when}
}

func enum(name string, values ...string) problem.Parameter {
	return problem.Parameter{Field: problem.Field{Name: name, Kind: problem.Enum, Values: values}}
}

func spaceOf(parameters ...problem.Parameter) Space {
	return Space{Spec: &problem.Spec{Parameters: parameters}}
}

func bowl() landscape {
	var parameters []problem.Parameter
	for i := range 6 {
		parameters = append(parameters, number(fmt.Sprint("x", i), problem.Float, 0, 1, false, nil))
	}
	return landscape{"bowl", spaceOf(parameters...), func(c problem.Configuration) float64 {
		cost := 1.0
		for i := range 6 {
			cost += 3 * math.Pow(c.Float(fmt.Sprint("x", i))-float64(i)/6-0.1, 2)
		}
		return cost
	}}
}

func blocks() landscape {
	tiled := problem.Is("algorithm", "tiled")
	space := spaceOf(enum("algorithm", "plain", "tiled", "other"),
		number("rows", problem.Int, 1, 4096, true, tiled), number("columns", problem.Int, 1, 4096, true, tiled),
		number("unroll", problem.Int, 1, 16, false, tiled), problem.Parameter{Field: problem.Field{Name: "prefetch", Kind: problem.Bool}})
	space.Allowed = func(c problem.Configuration) bool { return c.Int("rows")*c.Int("columns") <= 1<<16 }
	return landscape{"conditional blocks", space, func(c problem.Configuration) float64 {
		cost := 2.5
		if c.Enum("algorithm") == "tiled" {
			cost = 1 + 0.15*math.Abs(math.Log2(c.Float("rows")/16)) + 0.15*math.Abs(math.Log2(c.Float("columns")/1024)) + 0.05*math.Abs(c.Float("unroll")-4)
		}
		if !c.Bool("prefetch") {
			cost *= 1.2
		}
		return cost
	}}
}

// polyalgorithm has the optimum insertion up to 32, quick up to 4096, then merge.
func polyalgorithm() landscape {
	selector := problem.Selector{
		Name: "sub", Algorithms: []string{"insertion", "quick", "merge", "radix", "bitonic"}, Min: 2, Max: 1 << 20,
		Default: []problem.Step{{UpTo: 1000, Algorithm: "radix"}, {UpTo: 1000, Algorithm: "radix"}, {Algorithm: "radix"}},
	}
	space := spaceOf(selector.Parameters()...)
	space.Allowed = selector.Ascending
	return landscape{"selector", space, func(c problem.Configuration) float64 {
		cost := 1.0
		for size := 2; size <= 1<<20; size *= 2 {
			best := "merge"
			if size <= 32 {
				best = "insertion"
			} else if size <= 4096 {
				best = "quick"
			}
			if selector.Pick(c, size) != best {
				cost += 0.1
			}
		}
		return cost
	}}
}

func TestBeatsRandomSearchAtEqualCost(t *testing.T) {
	for _, l := range []landscape{bowl(), blocks(), polyalgorithm()} {
		const repeats = 20
		var ours, random float64
		for seed := range uint64(repeats) {
			rng := rand.New(rand.NewPCG(seed, 7))
			trial := &simulated{landscape: l, t: t, rng: rng, stages: 1, budget: 500}
			found, ok, err := Run(l.space, []problem.Configuration{l.space.Spec.Complete(problem.Configuration{})}, trial, rng)
			if err != nil || !ok {
				t.Fatal(ok, err)
			}
			ours += l.cost(found) / repeats

			rival := &simulated{landscape: l, t: t, rng: rng, stages: 1, budget: trial.spent}
			best, bestSample := found, math.Inf(1)
			for rival.Spent() < 1 {
				c, _ := l.space.Random(rng)
				if cost := rival.sample(0, c); cost < bestSample {
					best, bestSample = c, cost
				}
			}
			random += l.cost(best) / repeats
		}
		t.Logf("%s: evolution %.3f, random search %.3f, optimum 1", l.name, ours, random)
		if ours-1 > (random-1)*0.75 {
			t.Errorf("%s: evolution reaches %.3f, random search %.3f", l.name, ours, random)
		}
	}
}

func TestGrowingTheInputBuysMoreGenerations(t *testing.T) {
	l := bowl()
	var reached [2]float64
	for i, stages := range []int{1, 3} {
		for seed := range uint64(20) {
			rng := rand.New(rand.NewPCG(seed, 9))
			found, _, _ := Run(l.space, nil, &simulated{landscape: l, t: t, rng: rng, stages: stages, budget: 100}, rng)
			reached[i] += l.cost(found) / 20
		}
	}
	if reached[1] >= reached[0] {
		t.Errorf("three stages reach %.3f, one reaches %.3f", reached[1], reached[0])
	}
}

func TestSmallSpaceIsTriedWhole(t *testing.T) {
	space := spaceOf(enum("a", "x", "y"), number("n", problem.Int, 1, 10, false, problem.Is("a", "y")))
	space.Allowed = func(c problem.Configuration) bool { return c.Int("n") != 3 }
	if all, ok := space.All(Whole); !ok || len(all) != 10 {
		t.Fatalf("All = %v, %v; want x and nine of y", all, ok)
	}
	needle := landscape{"needle", space, func(c problem.Configuration) float64 {
		if c.Int("n") == 7 {
			return 1
		}
		return 2
	}}
	rng := rand.New(rand.NewPCG(1, 1))
	found, _, _ := Run(space, nil, &simulated{landscape: needle, t: t, rng: rng, stages: 1, budget: 1}, rng)
	if found.String() != "a=y n=7" {
		t.Errorf("found %v", found)
	}
	if _, ok := bowl().space.All(Whole); ok {
		t.Error("a space of floats was listed whole")
	}
}
