// Package synthetic defines problems whose fitness is a known formula, so that
// tests of the tuner depend on no clock and know the right answer.
package synthetic

import (
	"errors"
	"fmt"
	"math"
	"os"
	"runtime"
	"slices"
	"time"

	"github.com/attune/attune/problem"
)

// The sizes of all inputs.
const (
	Least    = 10
	Greatest = 99_999
)

// A Job is an input, with the configuration that last ran on it.
type Job struct {
	Size, Order float64
	ran         problem.Configuration
}

// Cost is the fitness of the problem "crossover". Small inputs want "plain" and
// large ones "blocked" with a block of 512, unless they are nearly in order:
// there "adaptive" wins, the sooner the larger they are.
func Cost(size, order float64, c problem.Configuration) float64 {
	switch c.Enum("algorithm") {
	case "blocked":
		return (600 + size/4) * (1 + 0.2*math.Abs(math.Log2(c.Float("block")/512)))
	case "adaptive":
		if order > 1-0.06*math.Log10(size) {
			return size / 20
		}
		return 3 * size
	}
	return size
}

func definition(name string, algorithms ...string) problem.Definition[*Job] {
	return problem.Definition[*Job]{
		Name: name, Fitness: problem.Fitness{Name: "cost"},
		Attributes: []problem.AttributeOf[*Job]{
			{Attribute: problem.Attribute{Field: problem.Field{Name: "size", Kind: problem.Int, Log: true}}, Of: func(j *Job, _ int) float64 { return j.Size }},
			{Attribute: problem.Attribute{Field: problem.Field{Name: "order", Kind: problem.Float}, Levels: 1}, Of: func(j *Job, _ int) float64 { return j.Order }},
		},
		Parameters: []problem.Parameter{{Field: problem.Field{Name: "algorithm", Kind: problem.Enum, Values: algorithms}, Primary: true}},
		Traits: problem.Traits{
			Sizes: func(problem.Env) (int64, int64) { return Least, Greatest },
			Draw:  func(d problem.Draw) problem.Values { return problem.Values{}.WithFloat("order", d.Rand.Float64()) },
			FromColumn: func(c *problem.Column, _ problem.Draw) (problem.Values, bool) {
				return problem.Values{}, len(c.Ints) > 0
			},
		},
		Generate: func(in problem.Input, column *problem.Column) (*Job, error) {
			if in.Size < 1 {
				return nil, errors.New("the input has no size")
			}
			order := in.Recipe.Float("order") + 0.03*in.Rand().NormFloat64()
			if column != nil && slices.IsSorted(column.Ints) {
				order = 1
			}
			return &Job{Size: float64(in.Size), Order: order}, nil
		},
		Prepare: func(c problem.Configuration) func(*Job) { return func(j *Job) { j.ran = c } },
		Check: func(j *Job) error {
			if j.ran.Enum("algorithm") == "wrong" {
				return errors.New("off by one")
			}
			return nil
		},
		Score: func(j *Job) float64 { return Cost(j.Size, j.Order, j.ran) },
	}
}

// Crossover is the problem whose fitness is Cost. Its default block is poor.
func Crossover() *problem.Problem {
	d := definition("crossover", "plain", "blocked", "adaptive")
	d.Parameters = append(d.Parameters, problem.Parameter{
		Field:   problem.Field{Name: "block", Kind: problem.Int, Min: 1, Max: 1 << 16, Log: true},
		Default: problem.IntValue(16), When: problem.Is("algorithm", "blocked"),
	})
	return problem.MustDefine(d)
}

// Lossy is a problem in which "rough" is the cheapest, but only accurate on
// inputs that are more than half in order, and "exact" always is.
func Lossy(name string, threshold float64) *problem.Problem {
	d := definition(name, "rough", "exact")
	d.Accuracy = &problem.Accuracy{Name: "quality", Threshold: threshold}
	d.Score = func(j *Job) float64 {
		if j.ran.Enum("algorithm") == "rough" {
			return j.Size / 5
		}
		return j.Size
	}
	d.Quality = func(j *Job) float64 {
		if j.ran.Enum("algorithm") == "rough" && j.Order < 0.5 {
			return 0.2
		}
		return 1
	}
	return problem.MustDefine(d)
}

// Faulty is a timed problem with the given algorithms, each of which does what
// its name says: "sound", "prints", "wrong", "panics", "exits", "hangs", "eats".
func Faulty(name string, algorithms ...string) *problem.Problem {
	d := definition(name, algorithms...)
	d.Fitness, d.Score, d.Repeatable = problem.Time, nil, true
	d.Prepare = func(c problem.Configuration) func(*Job) {
		return func(j *Job) {
			j.ran = c
			misbehave(c.Enum("algorithm"))
		}
	}
	return problem.MustDefine(d)
}

func misbehave(how string) {
	switch how {
	case "prints":
		fmt.Println("chatter")
	case "panics":
		panic("out of luck")
	case "exits":
		os.Exit(3)
	case "hangs":
		time.Sleep(time.Hour)
	case "eats":
		held := make([]byte, 1<<30)
		time.Sleep(time.Minute)
		runtime.KeepAlive(held)
	}
}

// All returns every problem that a test may measure, for a TestMain to serve.
func All() []*problem.Problem {
	return []*problem.Problem{
		Crossover(), Lossy("lossy", 0.9), Lossy("unreachable", 2),
		Faulty("faulty", "wrong", "panics", "sound", "exits", "prints"),
		Faulty("hopeless", "wrong", "panics"),
		Faulty("greedy", "sound", "hangs", "eats"),
	}
}
